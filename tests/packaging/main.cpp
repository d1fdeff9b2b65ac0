// The consumer on every route: prints the version, and the frequencies of a loop and its two exits.
#include <blockfreq/blockfreq.hpp>
#include <cstdio>

static_assert(BLOCKFREQ_VERSION / 10000 == BLOCKFREQ_VERSION_MAJOR);
static_assert(BLOCKFREQ_VERSION / 100 % 100 == BLOCKFREQ_VERSION_MINOR);
static_assert(BLOCKFREQ_VERSION % 100 == BLOCKFREQ_VERSION_PATCH);

int main() {
  blockfreq::Graph graph;
  const auto entry = graph.add_block(), loop = graph.add_block();
  const auto rare = graph.add_block(), usual = graph.add_block();
  graph.add_edge(entry, loop, 1);
  graph.add_edge(loop, loop, 36);
  graph.add_edge(loop, rare, 1);
  graph.add_edge(loop, usual, 3);

  const auto profile = blockfreq::propagate(graph);
  std::printf("%d.%d.%d", BLOCKFREQ_VERSION_MAJOR, BLOCKFREQ_VERSION_MINOR,
              BLOCKFREQ_VERSION_PATCH);
  for (const auto block : {entry, loop, rare, usual}) {
    std::printf(" %s", blockfreq::to_text(profile.frequency(block)).c_str());
  }
  std::printf("\n");
}
