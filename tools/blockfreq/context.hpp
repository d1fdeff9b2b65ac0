// What every subcommand shares: its input functions, its output, notes and progress.
#pragma once

#include <blockfreq/io/read_text.hpp>
#include <blockfreq/options.hpp>
#include <chrono>
#include <print>

#include "arguments.hpp"
#include "files.hpp"
#include "formatting.hpp"

namespace command {

/// Decides by the extension or the bitcode magic number, and for other names by the first token.
inline bool is_llvm_input(std::string_view path, std::string_view contents) {
  if (path.ends_with(".ll") || path.ends_with(".bc") || contents.starts_with("BC\xC0\xDE") ||
      contents.starts_with("\xDE\xC0\x17\x0B")) {
    return true;
  }
  contents.remove_prefix(std::min(contents.find_first_not_of(" \t\r\n"), contents.size()));
  constexpr std::array prefixes{";", "@", "%", "source_filename", "target ", "define ", "declare "};
  return !path.ends_with(".cfg") && std::ranges::any_of(prefixes, [&](const char* prefix) {
    return contents.starts_with(prefix);
  });
}

/// Shows on standard error how much of one file has been processed.
class ProgressMeter {
 public:
  ProgressMeter(const Arguments& arguments, const std::string& file_name)
      : file_name_(escape_text(file_name)),
        is_enabled_(!arguments.is_quiet && (arguments.force_progress || is_terminal_)),
        next_time_(Clock::now() + std::chrono::seconds(arguments.force_progress ? 0 : 1)) {}
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter() {
    if (has_printed_ && is_terminal_) std::fputs("\r\x1B[K", stderr);
  }

  void set_position(std::size_t position, std::size_t end_position) {
    if (!is_enabled_ || Clock::now() < next_time_) return;
    next_time_ = Clock::now() + std::chrono::milliseconds(is_terminal_ ? 200 : 1000);
    has_printed_ = true;
    std::print(stderr, "blockfreq: {}: {}%{}", file_name_,
               100 * position / std::max(position + 1, end_position), is_terminal_ ? '\r' : '\n');
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::string file_name_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_enabled_;
  bool has_printed_ = false;
  Clock::time_point next_time_;
};

/// One run of a subcommand. Its output is buffered, so that an error leaves nothing half written.
class Context {
 public:
  using Visitor = std::function<void(Function&)>;

  explicit Context(const Arguments& arguments)
      : arguments_(arguments), filter_(arguments.function_patterns) {}

  const Arguments& get_arguments() const { return arguments_; }

  bool should_use_color() const {
    if (arguments_.color_mode != "auto") return arguments_.color_mode == "always";
    const auto get_variable = [](const char* name) {
      const char* const value = std::getenv(name);
      return std::string_view(value == nullptr ? "" : value);
    };
    return arguments_.output_path == "-" && isatty(STDOUT_FILENO) != 0 &&
           get_variable("NO_COLOR").empty() && get_variable("TERM") != "dumb";
  }

  /// Visits the functions of `path` that `--function` selects. `visit_unselected` gets the others.
  void read_functions(const std::string& path, const Visitor& visit,
                      const Visitor& visit_unselected = {}) {
    file_name_ = get_input_name(path);
    ProgressMeter progress(arguments_, file_name_);
    const std::string contents = read_file(path);
    const auto dispatch = [&](Function& function) {
      has_function_ = true;
      visit_function(function,
                     filter_.select_function(function.text.name) ? visit : visit_unselected);
    };
    if (is_llvm_input(path, contents)) {
#ifdef BLOCKFREQ_COMMAND_HAS_LLVM
      std::vector<Function> functions = read_llvm_module(contents, file_name_);
      for (std::size_t index = 0; index < functions.size(); ++index) {
        progress.set_position(index, functions.size());
        dispatch(functions[index]);
      }
      return;
#else
      throw std::runtime_error(file_name_ +
                               ": this is LLVM IR, but blockfreq was built without "
                               "LLVM; install LLVM 22 and configure -Dllvm=enabled");
#endif
    }
    const auto line_count = static_cast<std::size_t>(std::ranges::count(contents, '\n'));
    blockfreq::TextReader reader(contents);
    while (std::optional<TextFunction> text = reader.read_function()) {
      progress.set_position(text->line, line_count);
      Function function{std::move(*text)};
      dispatch(function);
    }
    if (const auto& error = reader.get_error()) {
      throw std::runtime_error(std::format("{}:{}: {}", file_name_, error->line, error->cause));
    }
  }

  /// `read_functions` for every input file, and then `require_functions`.
  void read_all_functions(const Visitor& visit, const Visitor& visit_unselected = {}) {
    for (const std::string& path : arguments_.input_paths) {
      read_functions(path, visit, visit_unselected);
    }
    require_functions();
  }

  /// Throws if the input has no function, or none for a pattern of `--function`.
  void require_functions() const {
    if (!has_function_) throw std::runtime_error(file_name_ + ": the input has no functions");
    filter_.require_matches();
  }

  /// The file that is being read.
  const std::string& get_file_name() const { return file_name_; }

  /// `FILE:LINE` of `text` in the file that is being read, or `FILE` for LLVM IR.
  std::string get_location(const TextFunction& text) const {
    return text.line == 0 ? file_name_ : std::format("{}:{}", file_name_, text.line);
  }

  /// Records what `counts` owe to estimates, for the notes that `finish` prints.
  void record_estimates(const Counts& counts) {
    estimated_branch_count_ += counts.estimated_branches.size();
    endless_region_count_ += counts.endless_regions.size();
    ++function_counts_[counts.source];
  }

  void add_note(std::string note) { notes_.push_back(std::move(note)); }
  void append_output(std::string_view text) { output_ += text; }

  /// Writes the output, and then the notes.
  void finish() {
    write_file(arguments_.output_path, output_);
    if (arguments_.is_quiet) return;
    const auto add_count_note = [&](std::size_t count, const char* noun, std::string_view text) {
      if (count != 0) add_note(std::format("{} {}", text, format_quantity(count, noun)));
    };
    add_count_note(estimated_branch_count_, "branch", "estimated the missing weights of");
    add_count_note(function_counts_[CountSource::inferred], "function",
                   "inferred the partial or inconsistent counts of");
    add_count_note(function_counts_[CountSource::call_graph], "function",
                   "assuming one call of each externally visible function, estimated the calls of");
    add_count_note(function_counts_[CountSource::single_call], "function",
                   "no entry count: assumed one call each for");
    add_count_note(endless_region_count_, "endless region",
                   std::format("assumed {} iterations for",
                               format_count(blockfreq::Options().endless_visits)));
    for (const std::string& note : notes_) {
      std::println(stderr, "blockfreq: note: {}", escape_text(note));
    }
  }

 private:
  /// Adds the location and name of `function` to any error.
  void visit_function(Function& function, const Visitor& visit) const {
    if (!visit) return;
    const std::string location = get_location(function.text);
    const std::string name = function.text.name;
    try {
      const std::optional<std::uint64_t> stored_hash = function.text.cfg_hash;
      if (stored_hash && *stored_hash != compute_hash(function.text.graph)) {
        throw std::runtime_error(std::format(
            "the counts are for another CFG: the stored hash is {:016X}, expected {:016X}",
            *stored_hash, compute_hash(function.text.graph)));
      }
      visit(function);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          std::format("{}: {}: {}", location, escape_text(demangle_name(name)), error.what()));
    }
  }

  const Arguments& arguments_;
  FunctionFilter filter_;
  std::string file_name_;
  bool has_function_ = false;
  std::string output_;
  std::vector<std::string> notes_;
  std::size_t estimated_branch_count_ = 0;
  std::size_t endless_region_count_ = 0;
  std::map<CountSource, std::size_t> function_counts_;
};

}  // namespace command
