// Infers counts from samples of a loop, and lays out its blocks.
#include <blockfreq/blockfreq.h>
#include <stdio.h>
#include <stdlib.h>

static blockfreq_error error;

static void check_status(blockfreq_status status) {
  if (status == BLOCKFREQ_OK) return;
  fprintf(stderr, "%s\n", error.message);
  exit(EXIT_FAILURE);
}

int main(void) {
  // 0: entry, 1: loop header, 2: rare path, 3: latch, 4: exit
  const uint32_t edge_offsets[] = {0, 1, 3, 4, 6, 6};
  const uint32_t targets[] = {1, 2, 3, 3, 1, 4};
  const blockfreq_cfg cfg = {.block_count = 5, .edge_offsets = edge_offsets, .targets = targets};
  blockfreq_graph* graph;
  check_status(blockfreq_create_graph(&cfg, NULL, &graph, &error));

  const uint64_t samples[] = {10, 100, 2, BLOCKFREQ_UNKNOWN_SAMPLES, BLOCKFREQ_UNKNOWN_SAMPLES};
  blockfreq_counts counts = {0};
  check_status(blockfreq_infer_counts(graph, samples, NULL, 1, &counts, &error));

  double frequencies[5];
  uint32_t order[5];
  check_status(blockfreq_propagate(graph, &error));
  check_status(blockfreq_get_block_frequencies(graph, 0, 5, frequencies, &error));
  check_status(blockfreq_compute_layout(graph, NULL, order, &error));
  for (int i = 0; i < 5; ++i) printf("block %u: %g\n", (unsigned)order[i], frequencies[order[i]]);

  blockfreq_destroy_graph(graph);
  return EXIT_SUCCESS;
}
