// The runtime of `blockfreq-instrument`. At exit it adds the program's counters to a file.
//
// It uses only the C library, so that C programs can link it.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "counters/counter_file.hpp"

namespace opt_plugin {
namespace {

/// The pass emits one for each module.
struct ModuleCounters {
  const ModuleCounters* next;
  const std::uint64_t* words;
  std::uint64_t word_count;
};

const ModuleCounters* first_module = nullptr;

/// Owns zeroed memory from the C library. `data` is null if the allocation has failed.
template <class T>
struct Array {
  explicit Array(std::size_t size) : data(static_cast<T*>(std::calloc(size + 1, sizeof(T)))) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { std::free(static_cast<void*>(data)); }

  T* data;
};

int compare_headers(const std::uint64_t* a, const std::uint64_t* b) {
  return std::memcmp(a, b, RecordHeader::size * sizeof *a);
}

/// Writes the records of `input` to `output`, with the counters of equal headers added up.
/// `records` has room for a pointer to each. Returns the number of words written.
std::size_t merge_records(const std::uint64_t* input, std::size_t word_count,
                          const std::uint64_t** records, std::uint64_t* output) {
  std::size_t record_count = 0;
  for_each_record(input, word_count, [&](auto record) { records[record_count++] = record; });
  std::qsort(static_cast<void*>(records), record_count, sizeof *records,
             [](const void* a, const void* b) {
               return compare_headers(*static_cast<const std::uint64_t* const*>(a),
                                      *static_cast<const std::uint64_t* const*>(b));
             });
  std::size_t output_size = 0;
  for (std::size_t i = 0; i < record_count; ++i) {
    const std::size_t record_size = RecordHeader::size + records[i][RecordHeader::counter_count];
    if (i == 0 || compare_headers(records[i - 1], records[i]) != 0) {
      std::memcpy(output + output_size, records[i], record_size * sizeof *output);
      output_size += record_size;
      continue;
    }
    std::uint64_t* const totals = output + output_size - record_size;
    for (std::size_t k = RecordHeader::size; k < record_size; ++k) {
      if (__builtin_add_overflow(totals[k], records[i][k], &totals[k])) totals[k] = UINT64_MAX;
    }
  }
  return output_size;
}

/// Returns null, or the reason why the counters were not added to `file`.
const char* add_counters(std::FILE* file) {
  // The lock serialises processes that exit at the same time. Closing the file releases it.
  struct stat status{};
  if (flock(fileno(file), LOCK_EX) != 0 || fstat(fileno(file), &status) != 0) {
    return std::strerror(errno);
  }
  const auto byte_count = static_cast<std::size_t>(status.st_size);
  std::size_t capacity = file_header_size + byte_count / sizeof(std::uint64_t);
  for (const ModuleCounters* module = first_module; module != nullptr; module = module->next) {
    capacity += module->word_count;
  }
  const Array<std::uint64_t> input(capacity);
  const Array<std::uint64_t> output(capacity);
  const Array<const std::uint64_t*> records(capacity / RecordHeader::size);
  if (input.data == nullptr || output.data == nullptr || records.data == nullptr) {
    return "out of memory";
  }

  if (std::fread(input.data, 1, byte_count, file) != byte_count) return "the file cannot be read";
  if (const char* error = byte_count == 0 ? nullptr : find_file_error(input.data, byte_count)) {
    return error;
  }
  std::uint64_t* const input_records = input.data + file_header_size;
  std::size_t word_count = input.data[1];
  for (const ModuleCounters* module = first_module; module != nullptr; module = module->next) {
    std::memcpy(input_records + word_count, module->words, module->word_count * sizeof *input.data);
    word_count += module->word_count;
  }

  output.data[0] = file_magic;
  output.data[1] =
      merge_records(input_records, word_count, records.data, output.data + file_header_size);
  // The file never shrinks, since merging keeps every record that it has.
  const std::size_t output_size = file_header_size + output.data[1];
  const bool is_written =
      std::fseek(file, 0, SEEK_SET) == 0 &&
      std::fwrite(output.data, sizeof *output.data, output_size, file) == output_size &&
      std::fflush(file) == 0;
  return is_written ? nullptr : std::strerror(errno);
}

/// The lowest priority that a program may use runs last: after `atexit` and static destructors.
[[gnu::destructor(101)]] void write_counters() {
  const char* path = std::getenv("BLOCKFREQ_COUNTERS");
  if (path == nullptr || *path == '\0') path = "default.counters";
  const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  std::FILE* const file = descriptor < 0 ? nullptr : fdopen(descriptor, "r+b");
  const char* const error = file == nullptr ? std::strerror(errno) : add_counters(file);
  if (error != nullptr) {
    std::fprintf(stderr, "blockfreq: cannot add the counters of this run to %s: %s\n", path, error);
  }
  if (file != nullptr) std::fclose(file);
}

}  // namespace
}  // namespace opt_plugin

/// Each instrumented module calls this from a constructor. It is hidden, so that a shared library
/// has a runtime of its own, which writes when the library is unloaded.
extern "C" [[gnu::visibility("hidden")]] void blockfreq_register_counters(void* counters) {
  auto* const module = static_cast<opt_plugin::ModuleCounters*>(counters);
  module->next = opt_plugin::first_module;
  opt_plugin::first_module = module;
}
