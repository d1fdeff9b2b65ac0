// Dispatches to the subcommands. They share one translation unit, since each includes the JSON
// library.
#include "subcommands/check.hpp"
#include "subcommands/diff.hpp"
#include "subcommands/dot.hpp"
#include "subcommands/top.hpp"
#include "subcommands/transform.hpp"

namespace command {

ExitStatus run_subcommand(const Arguments& arguments) try {
  Context context(arguments);
  ExitStatus status = ExitStatus::success;
  switch (arguments.subcommand) {
    case Subcommand::top:
      run_top(context);
      break;
    case Subcommand::dot:
      run_dot(context);
      break;
    case Subcommand::check:
      status = Checker(context).run_checks();
      break;
    case Subcommand::diff:
      ProfileComparison(context).run_comparison();
      break;
    case Subcommand::merge:
      run_merge(context);
      break;
    case Subcommand::infer:
      run_infer(context);
      break;
    case Subcommand::estimate:
      run_estimate(context);
      break;
    case Subcommand::layout:
      run_layout(context);
      break;
  }
  context.finish();
  return status;
} catch (const std::exception& error) {
  std::println(stderr, "blockfreq: error: {}", escape_text(error.what()));
  return ExitStatus::error;
}

}  // namespace command
