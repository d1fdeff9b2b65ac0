// A GCC plugin that prints each block's frequency beside GCC's own, or dumps the translation unit
// in the text format. See docs/gcc.md.
#include <blockfreq/propagate.hpp>
#include <optional>
#include <string_view>
#include <utility>

#include "dump.hpp"

// clang-format off: GCC's headers do not include what they need, so their order matters.
#include <plugin-version.h>
#include <diagnostic-core.h>
#include <tree-pass.h>
#include <toplev.h>
// clang-format on

// GCC loads no plugin without this symbol.
int plugin_is_GPL_compatible;  // NOLINT(readability-identifier-naming)

namespace {

const char* selected_pass = nullptr;
/// Present with the argument `dump`. A null `dump_path` stands for the default.
std::optional<blockfreq::TextWriter> dump_writer;
const char* dump_path = nullptr;
/// A pass may run several times on one function, which is dumped only the first time.
int last_dumped_number = -1;
bool saw_function = false;
bool saw_selected_pass = false;

void print_frequencies(function* body) {
  const auto profile = blockfreq::propagate(*body);
  profile_count entry_count = ENTRY_BLOCK_PTR_FOR_FN(body)->count;
  if (const auto call_count = blockfreq::read_entry_count(*body);
      call_count > blockfreq::Count::zero()) {
    entry_count = blockfreq::to_gcc(*call_count, entry_count.quality());
  }

  fprintf(stderr, "%s\n%7s %6s %12s %12s\n", function_name(body), "block", "line", "blockfreq",
          "GCC");
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, body) {
    const blockfreq::BlockFrequency frequency = profile.frequency(block);
    const std::optional<blockfreq::BlockFrequency> gcc_frequency =
        blockfreq::from_gcc(block->count, entry_count);
    fprintf(stderr, "%7d %6d %12s %12s%s%s\n", block->index,
            gcc_plugin::get_source_location(block).line, to_text(frequency).c_str(),
            gcc_frequency ? to_text(*gcc_frequency).c_str() : "-",
            profile.is_endless(block) ? "  endless" : "",
            profile.is_approximate(block) ? "  approximate" : "");
  }
}

void on_pass_execution(void* pass, void* /*unused*/) {
  if (cfun == nullptr || (cfun->curr_properties & PROP_cfg) == 0) return;
  saw_function = true;
  const char* const name = static_cast<opt_pass*>(pass)->name;
  if (name == nullptr || std::string_view(name) != selected_pass) return;
  saw_selected_pass = true;
  if (!dump_writer) {
    print_frequencies(cfun);
  } else if (std::exchange(last_dumped_number, cfun->funcdef_no) != cfun->funcdef_no) {
    dump_writer->add_function(gcc_plugin::convert_function(cfun));
  }
}

/// Replaces the dump file atomically.
void write_dump(const std::string& text) {
  const std::string path = dump_path != nullptr ? dump_path : std::string(aux_base_name) + ".cfg";
  struct stat status = {};
  const bool is_special = lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  const std::string written_path = is_special ? path : path + '.' + std::to_string(getpid());
  FILE* const file = fopen(written_path.c_str(), "wb");
  const bool is_written =
      file != nullptr && fwrite(text.data(), 1, text.size(), file) == text.size();
  const bool is_closed = file != nullptr && fclose(file) == 0;
  if (is_written && is_closed && (is_special || rename(written_path.c_str(), path.c_str()) == 0))
    return;
  error_at(UNKNOWN_LOCATION, "cannot write %qs: %m", path.c_str());
  if (!is_special) unlink(written_path.c_str());
}

void on_finish_unit(void* /*unused*/, void* /*unused*/) {
  if (dump_writer && !seen_error()) write_dump(std::move(*dump_writer).finish());
  if (!saw_function || saw_selected_pass || seen_error()) return;
  warning_at(UNKNOWN_LOCATION, 0, "no frequencies: no pass named %qs ran on a CFG", selected_pass);
}

/// `plugin_default_version_check` also compares the configure command. That contains the
/// installation prefix, which differs between a relocated GCC and its own headers.
bool is_same_release(const plugin_gcc_version& a, const plugin_gcc_version& b) {
  return std::string_view(a.basever) == b.basever && std::string_view(a.datestamp) == b.datestamp &&
         std::string_view(a.devphase) == b.devphase && std::string_view(a.revision) == b.revision;
}

}  // namespace

int plugin_init(plugin_name_args* plugin, plugin_gcc_version* version) {
  if (!is_same_release(*version, gcc_version)) {
    error("%qs was built for GCC %s (%s), but this is GCC %s (%s)", plugin->full_name, basever,
          datestamp, version->basever, version->datestamp);
    return 1;
  }
  for (int i = 0; i < plugin->argc; ++i) {
    const plugin_argument& argument = plugin->argv[i];
    const std::string_view key = argument.key;
    if (key == "before" && argument.value != nullptr) {
      selected_pass = argument.value;
    } else if (key == "dump") {
      dump_writer.emplace();
      dump_path = argument.value;
    } else {
      error("invalid argument %qs: %qs takes only %<before=PASS%> and %<dump[=FILE]%>",
            argument.key, plugin->base_name);
      return 1;
    }
  }
  // Measured counts are exact until the passes after `adjust_alignment` scale them.
  if (selected_pass == nullptr) selected_pass = dump_writer ? "adjust_alignment" : "optimized";
  register_callback(plugin->base_name, PLUGIN_PASS_EXECUTION, on_pass_execution, nullptr);
  register_callback(plugin->base_name, PLUGIN_FINISH_UNIT, on_finish_unit, nullptr);
  return 0;
}
