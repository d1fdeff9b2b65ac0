// Parses the command line of `blockfreq`. See docs/command.md.
#include <CLI/CLI.hpp>
#include <blockfreq/version.hpp>
#include <charconv>
#include <exception>
#include <format>
#include <iostream>
#include <string>
#include <utility>

#include "arguments.hpp"

namespace command {
namespace {

#ifdef BLOCKFREQ_COMMAND_HAS_LLVM
constexpr const char* input_formats = ".cfg, .ll, .bc";
#else
constexpr const char* input_formats = ".cfg";
#endif

/// Accepts a decimal number from `min` to `max`. CLI11 alone accepts NaN and saturates on overflow.
template <class Number>
CLI::Validator make_range_validator(Number min, Number max) {
  const auto validate = [=](std::string& text) -> std::string {
    Number value{};
    const char* const end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    if (result.ec != std::errc() || result.ptr != end || !(min <= value && value <= max)) {
      return std::format("the value is '{}', expected a number from {} to {}", text, min, max);
    }
    // CLI11 reads a leading 0 as octal.
    text = std::format("{}", value);
    return {};
  };
  return {validate, ""};
}

/// Declares the subcommands and binds their options to an `Arguments`.
class Parser {
 public:
  Parser() {
    app_.set_version_flag(
        "--version", std::format("blockfreq {}.{}.{} (reads {})", BLOCKFREQ_VERSION_MAJOR,
                                 BLOCKFREQ_VERSION_MINOR, BLOCKFREQ_VERSION_PATCH, input_formats));
    app_.require_subcommand(0, 1);
    add_reports();
    add_transformations();
    app_.footer(
        "Examples:\n"
        "  blockfreq top program.cfg\n"
        "  blockfreq dot program.cfg -f main | dot -Tsvg > main.svg\n"
        "  blockfreq top --help\n\n"
        "Exit status: 0 on success, 1 if `check` finds a fault, 2 on an error.");
  }

  int parse_and_run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      std::cerr << "blockfreq: error: " << error.what() << "\nRun with --help for the usage.\n";
      return std::to_underlying(ExitStatus::error);
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return std::to_underlying(ExitStatus::error);
    }
    if (arguments_.input_paths.empty()) arguments_.input_paths = {"-"};
    return std::to_underlying(run_subcommand(arguments_));
  }

 private:
  CLI::App& add_subcommand(Subcommand subcommand, const char* name, const char* description,
                           const std::string& examples) {
    CLI::App& app = *app_.add_subcommand(name, description);
    app.footer("Examples:\n" + examples);
    app.callback([this, subcommand] { arguments_.subcommand = subcommand; });
    app.add_option("FILE", arguments_.input_paths,
                   std::format("Input files ({}); - or none is standard input", input_formats))
        ->type_name("");
    app.add_option("-o,--output", arguments_.output_path, "Replace FILE atomically with the output")
        ->type_name("FILE");
    app.add_option("-f,--function", arguments_.function_patterns,
                   "Select functions by mangled name, plain name or glob; repeatable")
        ->type_name("NAME")
        ->allow_extra_args(false);
    app.add_flag("--json", arguments_.use_json, "Write JSON");
    app.add_option("--color", arguments_.color_mode, "Use color; auto means on a terminal")
        ->check(CLI::IsMember({"auto", "always", "never"}))
        ->type_name("WHEN");
    app.add_flag("-q,--quiet", arguments_.is_quiet, "Print no notes and no progress");
    app.add_flag("--progress", arguments_.force_progress,
                 "Print progress even if standard error is not a terminal");
    return app;
  }

  template <class Number>
  static void add_number(CLI::App& app, const char* name, Number& value, const char* description,
                         Number min, Number max = std::numeric_limits<Number>::max()) {
    app.add_option(name, value, std::format("{} (default: {})", description, value))
        ->transform(make_range_validator(min, max))
        ->type_name("N");
  }

  void add_row_limit(CLI::App& app) {
    add_number(app, "-n,--limit", arguments_.row_limit, "Rows per table; 0 means all", 0UZ);
  }

  void add_reports() {
    add_row_limit(add_subcommand(Subcommand::top, "top", "List the hottest functions and blocks",
                                 "  blockfreq top program.cfg\n"
                                 "  blockfreq top *.cfg -f 'Parser::*' -n 20 --json"));

    CLI::App& dot = add_subcommand(Subcommand::dot, "dot",
                                   "Draw one function for Graphviz, by default the hottest",
                                   "  blockfreq dot program.cfg | dot -Tsvg > hottest.svg\n"
                                   "  blockfreq dot program.cfg -f main --all -o main.dot");
    add_number(dot, "--max-blocks", arguments_.max_block_count, "Hot blocks to draw at most", 1UZ);
    dot.add_flag("--all", arguments_.show_all_blocks, "Draw every block and edge")
        ->excludes("--max-blocks");

    CLI::App& check = add_subcommand(
        Subcommand::check, "check", "Find inconsistent counts, endless regions and missing weights",
        "  blockfreq check program.cfg\n"
        "  blockfreq check program.bc --tolerance 5 --ignore endless-region");
    add_number(check, "--tolerance", arguments_.tolerance_percent,
               "Percentage by which two counts may differ", 0.0, 100.0);
    check.add_flag("--weights-are-counts", arguments_.weights_are_counts,
                   "Also compare each branch's count with the sum of its weights");
    check.add_option("--ignore", arguments_.ignored_kinds, "Omit one kind of finding; repeatable")
        ->check(CLI::IsMember(
            {"unbalanced", "call-graph", "endless-region", "missing-weights", "abnormal-flow"}))
        ->type_name("KIND")
        ->allow_extra_args(false);

    add_row_limit(add_subcommand(Subcommand::diff, "diff",
                                 "Show the overlap of two profiles and their largest differences",
                                 "  blockfreq diff training.cfg production.cfg"));
  }

  void add_transformations() {
    CLI::App& merge =
        add_subcommand(Subcommand::merge, "merge", "Add up the counts of several runs",
                       "  blockfreq merge run1.cfg run2.cfg -o total.cfg\n"
                       "  blockfreq merge short.cfg long.cfg --weights 10,1");
    merge.add_option("--weights", arguments_.input_weights, "One factor for each input file")
        ->delimiter(',')
        ->transform(make_range_validator<std::uint64_t>(1, UINT64_MAX))
        ->type_name("N,N")
        ->allow_extra_args(false);
    merge.add_flag("--keep-mismatched", arguments_.keep_mismatched,
                   "Keep both functions if one name has two CFGs");

    CLI::App& infer = add_subcommand(Subcommand::infer, "infer",
                                     "Turn partial or sampled counts into consistent ones",
                                     "  blockfreq infer samples.cfg --period 1000 -o counts.cfg");
    add_number<std::uint64_t>(infer, "--period", arguments_.sampling_period,
                              "Executions per sample", 1);

    add_subcommand(Subcommand::estimate, "estimate", "Fill in missing branch weights",
                   "  blockfreq estimate unweighted.cfg -o weighted.cfg");

    CLI::App& layout = add_subcommand(Subcommand::layout, "layout",
                                      "Reorder blocks so that hot edges fall through",
                                      "  blockfreq layout program.cfg -o ordered.cfg\n"
                                      "  blockfreq layout program.cfg -f main --json");
    add_number(layout, "--cold", arguments_.max_cold_frequency,
               "Move blocks with at most N executions per call to the end", 0.0, 1.0);
  }

  CLI::App app_{"Inspects and transforms the block profiles of a program.", "blockfreq"};
  Arguments arguments_;
};

}  // namespace
}  // namespace command

int main(int argc, char** argv) {
  try {
    return command::Parser().parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "blockfreq: error: " << error.what() << '\n';
    return std::to_underlying(command::ExitStatus::error);
  }
}
