#include <doctest/doctest.h>

#include <blockfreq/io/text_counts.hpp>
#include <format>

#include "support/cfg.hpp"
#include "support/misuse.hpp"
#include "support/pointer_graph.hpp"

namespace text_counts_test {
namespace {

using namespace blockfreq;

/// A loop with a branch in it: the entry, the header, two arms and the exit.
Cfg make_loop() { return {{{1, 0}}, {{2, 0}, {3, 0}}, {{1, 0}}, {{1, 0}, {4, 0}}, {}}; }

/// Counts of `make_loop`, with blocks 1 to 4 listed in reverse.
const char* const reversed_loop =
    "version 2\nfunction f 5 10\n4:0\ncount=10 -\n4:0:20 1:0\n4:0\ncount=100 3:0:70 2:0\nend\n";

TEST_CASE("stored counts are matched to blocks in any order, and completed by inference") {
  const NumberedFunction function(make_loop(), 3);
  SampledCounts<NumberedFunction> samples(function);
  REQUIRE(!load_samples(function, read_text(reversed_loop).functions.at(0), samples));
  CHECK(samples.get_block_samples(function[0]) == 10U);
  CHECK(samples.get_block_samples(function[1]) == 100U);
  CHECK(samples.get_edge_samples(function[3], 0) == 20U);
  CHECK(!samples.get_block_samples(function[2]));
  CHECK(!samples.get_edge_samples(function[1], 1));

  // Flow conservation determines the other counts.
  const std::string text = write_text(function, "f", infer_counts(function, samples));
  CHECK(text == std::format("version 2\nfunction f 5 10 hash={:016X}\ncount=10 1:0:10\n"
                            "count=100 2:0:70 3:0:30\ncount=70 1:0:70\ncount=30 1:0:20 4:0:10\n"
                            "count=10 -\nend\n",
                            compute_cfg_hash(function)));

  SampledCounts<NumberedFunction> reloaded(function);
  REQUIRE(!load_samples(function, read_text(text).functions.at(0), reloaded));
  CHECK(write_text(function, "f", infer_counts(function, reloaded)) == text);
}

TEST_CASE("stored counts are divided by the sampling period") {
  const NumberedFunction function(make_loop());
  SampledCounts<NumberedFunction> samples(function, 8);
  REQUIRE(!load_samples(function, read_text(reversed_loop).functions.at(0), samples));
  CHECK(samples.get_block_samples(function[1]) == 13U);
  CHECK(samples.get_edge_samples(function[1], 0) == 9U);
}

TEST_CASE("the entry count is not the count of an entry block that has predecessors") {
  const NumberedFunction function({{{0, 0}, {1, 0}}, {}});
  SampledCounts<NumberedFunction> samples(function);
  REQUIRE(
      !load_samples(function, read_text("function f 2 5\n0:0 1:0\n-").functions.at(0), samples));
  CHECK(!samples.get_block_samples(function[0]));
}

TEST_CASE("counts for another CFG are rejected, whether the hash or the edges differ") {
  const NumberedFunction function(make_loop());
  const std::uint64_t hash = compute_cfg_hash(function);
  TextFunction wrong_hash = read_text(reversed_loop).functions.at(0);
  TextFunction wrong_edges = wrong_hash;
  wrong_hash.cfg_hash = 0xABC;
  wrong_edges.cfg_hash = hash;
  wrong_edges.graph.set_target(wrong_edges.graph.block(3), 0, wrong_edges.graph.block(1));

  for (const auto& [stored, stored_hash] :
       {std::pair{wrong_hash, std::uint64_t{0xABC}},
        std::pair{wrong_edges, compute_cfg_hash(wrong_edges.graph)}}) {
    SampledCounts<NumberedFunction> samples(function);
    const auto error = load_samples(function, stored, samples);
    REQUIRE(error);
    CHECK(error->get_message() ==
          std::format("load_samples: the counts are for another CFG: `function`, on line 2, has "
                      "the hash {:016X}, but `graph` has the hash {:016X}",
                      stored_hash, hash));
    CHECK(!samples.get_block_samples(function[0]));
  }

  const auto counts = infer_counts(function, SampledCounts<NumberedFunction>(function));
  function[2]->successors[0] = function[4];
  CHECK_MISUSE(write_text(function, "f", counts),
               "write_text: invalid `counts`: their CFG hash is");
}

}  // namespace
}  // namespace text_counts_test
