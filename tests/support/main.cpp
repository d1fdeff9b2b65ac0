// The entry point of every doctest program, and a failure function that throws.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <blockfreq/failure.hpp>
#include <cstdio>
#include <cstdlib>

#include "misuse.hpp"

void blockfreq::fail(const char* message) { throw Misuse(message); }

namespace {

/// Fails a run whose filters select no test case. doctest passes it, which hides a renamed suite.
struct EmptySelectionListener : doctest::IReporter {
  explicit EmptySelectionListener(const doctest::ContextOptions& /*options*/) {}

  void test_run_end(const doctest::TestRunStats& statistics) override {
    if (statistics.numTestCasesPassingFilters > 0) return;
    std::fputs("The command line selects no test case.\n", stderr);
    std::exit(1);
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_start(const doctest::TestCaseData& /*test_case*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test_case*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*statistics*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test_case*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
};

}  // namespace

REGISTER_LISTENER("empty selection", 1, EmptySelectionListener);
