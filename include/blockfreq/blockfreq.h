// The C11 interface. It needs the compiled library. See docs/c.md.
//
// Blocks are indices from 0, and edges are indices into `blockfreq_cfg.targets`. A function that
// returns a status other than BLOCKFREQ_OK has changed neither the graph nor its output arrays, and
// has written the cause to `error` unless that is null. No function aborts or throws. Different
// threads may use different graphs, or share one through the functions that take it as const.
#ifndef BLOCKFREQ_BLOCKFREQ_H
#define BLOCKFREQ_BLOCKFREQ_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The result of a call.
typedef enum blockfreq_status {
  BLOCKFREQ_OK,
  /// An argument is malformed, or the graph is not in the state that the function needs.
  BLOCKFREQ_INVALID_ARGUMENT,
  /// The allocator returned null.
  BLOCKFREQ_OUT_OF_MEMORY,
  /// The graph has too many blocks or edges, or solving it would exceed `work_limit`.
  BLOCKFREQ_LIMIT_EXCEEDED,
} blockfreq_status;

/// Receives a null-terminated message that names the function, the parameter and the value.
typedef struct blockfreq_error {
  char message[512];
} blockfreq_error;

/// The source of all memory of a graph. If both functions are null, it is the C++ heap.
typedef struct blockfreq_allocator {
  /// Returns memory that is aligned to 8 bytes, or null.
  void* (*allocate)(void* context, size_t byte_count);
  /// Frees a result of `allocate(context, byte_count)`.
  void (*deallocate)(void* context, void* memory, size_t byte_count);
  void* context;
} blockfreq_allocator;

/// The settings of a graph, as in the C++ `Options`. Start from `blockfreq_get_default_options`.
typedef struct blockfreq_options {
  blockfreq_allocator allocator;
  /// How often an endless loop runs per entry into it. At least 1.
  uint64_t endless_visits;
  /// How many operations may go into eliminating irreducible regions before iteration is tried.
  uint64_t work_budget;
  /// How many more may go into regions on which iteration proves no error bound below 1e-6.
  uint64_t work_limit;
  /// Counts a zero among positive weights as 2^-32 instead of never.
  bool zero_is_rare;
} blockfreq_options;

/// The bits of `blockfreq_cfg.block_flags`. Counters are exact only if such blocks are marked.
enum {
  /// A call in the block may exit or `longjmp`.
  BLOCKFREQ_MAY_NOT_RETURN = 1,
  /// The block calls `setjmp` or `fork`.
  BLOCKFREQ_MAY_RETURN_TWICE = 2,
};

/// A control-flow graph in compressed sparse row form.
typedef struct blockfreq_cfg {
  /// At least 1.
  uint32_t block_count;
  uint32_t entry;
  /// `block_count + 1` values that start at 0 and do not decrease. The edges of block `b` are those
  /// from `edge_offsets[b]` up to, but excluding, `edge_offsets[b + 1]`.
  const uint32_t* edge_offsets;
  /// The target block of each edge. It may be null if there are no edges.
  const uint32_t* targets;
  /// The weight of each edge, or null for all 0. A block whose weights are all 0 splits evenly.
  const uint64_t* weights;
  /// The flags of each block, or null for none.
  const uint8_t* block_flags;
} blockfreq_cfg;

/// A copy of a CFG, with its latest frequencies and counter placement.
typedef struct blockfreq_graph blockfreq_graph;

/// The value of `blockfreq_counter.successor_index` for a counter at the start of a block.
#define BLOCKFREQ_BLOCK_START UINT32_MAX

/// The location of one counter.
typedef struct blockfreq_counter {
  /// The block that is counted, or the source of the edge that is.
  uint32_t block;
  uint32_t successor_index;
  /// Whether the edge needs a new block for the increment. If not, it goes at the end of `block`.
  bool requires_split;
} blockfreq_counter;

/// The counters of a graph. The graph owns `counters` until its next placement or its destruction.
typedef struct blockfreq_placement {
  const blockfreq_counter* counters;
  size_t counter_count;
  /// Store it with the values: they mean the same under any placement with the same hash.
  uint64_t hash;
} blockfreq_placement;

/// The number of samples of a block or edge about which nothing is known, which differs from 0.
#define BLOCKFREQ_UNKNOWN_SAMPLES UINT64_MAX

/// How counts were obtained.
typedef enum blockfreq_count_origin {
  /// Counters determine every count exactly.
  BLOCKFREQ_MEASURED,
  /// Block counts are exact; edges that could not be split are inferred.
  BLOCKFREQ_MEASURED_BLOCKS,
  /// The counters contradicted each other or saturated; counts are inferred.
  BLOCKFREQ_REPAIRED,
  /// Counts are inferred from samples.
  BLOCKFREQ_SAMPLED,
} blockfreq_count_origin;

/// Receives execution counts. The caller sets the two pointers, each to an array or to null.
typedef struct blockfreq_counts {
  uint64_t* block_counts;
  uint64_t* edge_counts;
  uint64_t entry_count;
  blockfreq_count_origin origin;
  /// Whether the true counts may be higher, because they do not fit in 64 bits.
  bool is_saturated;
} blockfreq_counts;

/// The enumerator's name, or "unknown status".
const char* blockfreq_get_status_name(blockfreq_status status);

/// The options that a null `options` stands for.
blockfreq_options blockfreq_get_default_options(void);

/// Copies `cfg` and `options`, and sets `*graph` to the new graph, or to null on an error.
blockfreq_status blockfreq_create_graph(const blockfreq_cfg* cfg, const blockfreq_options* options,
                                        blockfreq_graph** graph, blockfreq_error* error);

/// Frees `graph`, unless it is null.
void blockfreq_destroy_graph(blockfreq_graph* graph);

/// Stores a guess from the graph's shape in each branch whose weights are all 0.
blockfreq_status blockfreq_estimate_weights(blockfreq_graph* graph, blockfreq_error* error);

/// Replaces the weights of `block`, which must have `weight_count` successors.
blockfreq_status blockfreq_set_weights(blockfreq_graph* graph, uint32_t block,
                                       const uint64_t* weights, size_t weight_count,
                                       blockfreq_error* error);

/// Writes the weight of every edge to `weights`.
blockfreq_status blockfreq_get_weights(const blockfreq_graph* graph, uint64_t* weights,
                                       blockfreq_error* error);

/// Computes the frequencies. Call it after each change of weights, before any function that reads
/// frequencies. After `blockfreq_set_weights` alone, it solves just the affected blocks.
blockfreq_status blockfreq_propagate(blockfreq_graph* graph, blockfreq_error* error);

/// Writes how often each of `block_count` blocks, from `first_block` on, runs per function entry.
blockfreq_status blockfreq_get_block_frequencies(const blockfreq_graph* graph, uint32_t first_block,
                                                 uint32_t block_count, double* frequencies,
                                                 blockfreq_error* error);

/// Places the fewest counters that determine all counts, where the weights predict the fewest
/// increments. Unless `may_split_edges`, no counter requires a split.
blockfreq_status blockfreq_place_counters(blockfreq_graph* graph, bool may_split_edges,
                                          blockfreq_placement* placement, blockfreq_error* error);

/// Computes all counts from one value for each counter of the latest placement, and makes them the
/// graph's weights.
blockfreq_status blockfreq_reconstruct_counts(blockfreq_graph* graph,
                                              const uint64_t* counter_values, size_t value_count,
                                              blockfreq_counts* counts, blockfreq_error* error);

/// Computes the most likely counts from the samples of each block and of each edge, and makes them
/// the graph's weights. A null array is all unknown. One sample stands for `sampling_period`
/// executions, which must be at least 1.
blockfreq_status blockfreq_infer_counts(blockfreq_graph* graph, const uint64_t* block_samples,
                                        const uint64_t* edge_samples, uint64_t sampling_period,
                                        blockfreq_counts* counts, blockfreq_error* error);

/// Writes all blocks to `order`, the entry first, so that hot edges fall through. It reads the
/// frequencies. `block_sizes` has each block's size in bytes, or is null for 16 each.
blockfreq_status blockfreq_compute_layout(const blockfreq_graph* graph, const uint32_t* block_sizes,
                                          uint32_t* order, blockfreq_error* error);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
