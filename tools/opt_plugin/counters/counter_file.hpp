// The layout of counters, in an instrumented module and in the file that the runtime writes.
//
// Everything is a 64-bit word in the target's byte order. A record is a RecordHeader followed by
// its counters. A module's counters are a sequence of records. A file is `file_magic`, the number
// of words that follow that number, and a sequence of records.
#pragma once

#include <cstddef>
#include <cstdint>

namespace opt_plugin {

/// "bfcount" and the version of the format.
inline constexpr std::uint64_t file_magic = 0x6266'636F'756E'7401;
inline constexpr std::size_t file_header_size = 2;

/// The indices of the words that start a record.
struct RecordHeader {
  static constexpr std::size_t name_hash = 0;
  static constexpr std::size_t placement_hash = 1;
  static constexpr std::size_t counter_count = 2;
  static constexpr std::size_t size = 3;
};

/// Calls `visit(record)` with the first word of each record. Returns false if the last is
/// truncated.
template <class Visit>
bool for_each_record(const std::uint64_t* words, std::size_t word_count, Visit visit) {
  while (word_count >= RecordHeader::size &&
         words[RecordHeader::counter_count] <= word_count - RecordHeader::size) {
    const std::size_t record_size = RecordHeader::size + words[RecordHeader::counter_count];
    visit(words);
    words += record_size;
    word_count -= record_size;
  }
  return word_count == 0;
}

/// Returns null if the `byte_count` bytes at `words` are a whole counter file, or else the reason.
inline const char* find_file_error(const std::uint64_t* words, std::size_t byte_count) {
  const std::size_t word_count = byte_count / sizeof *words;
  if (word_count == 0 || words[0] != file_magic) {
    return "it is not a counter file of this version and byte order";
  }
  const bool is_whole = byte_count % sizeof *words == 0 && word_count >= file_header_size &&
                        words[1] == word_count - file_header_size &&
                        for_each_record(words + file_header_size, words[1], [](auto) {});
  return is_whole ? nullptr : "the counter file is truncated or corrupt";
}

}  // namespace opt_plugin
