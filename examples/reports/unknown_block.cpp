// LLVM's check-bfi-unknown-block-queries. A block created after the analysis reads as frequency 0,
// like an unreachable one. The check for that is only in debug builds, and off by default.
//
// Here an unreachable block is 0, and an unknown one is a failure that names it, in every build.
#undef NDEBUG
#define BLOCKFREQ_CUSTOM_FAILURE
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace blockfreq;

// A compiler would stop with an internal error. This program expects one failure, and no other.
void blockfreq::fail(const char* message) {
  std::puts(message);
  const bool expected =
      std::strcmp(message,
                  "Profile::frequency: invalid `block`: the profile does not know block 2") == 0;
  std::exit(expected ? EXIT_SUCCESS : EXIT_FAILURE);
}

int main() {
  Graph graph;
  graph.add_block();
  const auto unreachable = graph.add_block();
  const auto profile = propagate(graph);
  const auto created_later = graph.add_block();

  assert(profile.frequency(unreachable).is_zero());
  assert(!profile.find(created_later));
  assert(verify(graph, profile).findings()[0].problem == Problem::unknown_block);

  std::puts(to_text(profile.frequency(created_later)).c_str());  // Does not return.
  return EXIT_FAILURE;
}
