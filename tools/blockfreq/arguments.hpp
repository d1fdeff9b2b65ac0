// The parsed command line, which is all that main.cpp and the subcommands share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace command {

enum class Subcommand : std::uint8_t { top, dot, check, diff, merge, infer, estimate, layout };

/// The exit statuses follow `diff` and `grep`.
enum class ExitStatus : std::uint8_t { success = 0, check_failed = 1, error = 2 };

/// The value of every option. docs/command.md describes them.
struct Arguments {
  Subcommand subcommand = Subcommand::top;
  std::vector<std::string> input_paths;
  std::string output_path = "-";
  std::vector<std::string> function_patterns;
  std::string color_mode = "auto";
  bool use_json = false;
  bool is_quiet = false;
  bool force_progress = false;

  std::size_t row_limit = 10;
  std::size_t max_block_count = 30;
  bool show_all_blocks = false;
  double tolerance_percent = 0;
  bool weights_are_counts = false;
  std::vector<std::string> ignored_kinds;
  std::vector<std::uint64_t> input_weights;
  bool keep_mismatched = false;
  std::uint64_t sampling_period = 1;
  double max_cold_frequency = 0;
};

/// Runs `arguments.subcommand`. An error is printed to standard error, not thrown.
ExitStatus run_subcommand(const Arguments& arguments);

}  // namespace command
