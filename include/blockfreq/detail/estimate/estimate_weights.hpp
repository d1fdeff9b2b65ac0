// The entry point of static estimation.
#pragma once

#include "../../estimate/hints.hpp"
#include "estimator_interface.hpp"

#if !defined(BLOCKFREQ_COMPILED)
#include "estimator.hpp"
#endif

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

#if defined(BLOCKFREQ_COMPILED)
// Defined in estimator.hpp.
void run_estimator(Scratch& scratch, IndexGraph& graph, const HeuristicTable& table,
                   const HintSource& source, Buffer<EdgeGuess>& guesses);
#endif

/// The HintSource that calls `read_hints`.
template <class ReadHints>
struct CallbackHintSource : HintSource {
  static BLOCKFREQ_CONSTEXPR20 void call_reader(const HintSource& self, const LoopEdges& nest,
                                                HintTable& hints) {
    HintsAccess::fill_table(nest, hints, static_cast<const CallbackHintSource&>(self).read_hints);
  }

  ReadHints& read_hints;
};

/// Sets the weights of the branches of `graph` that have none. `read_hints(slot, Hints&)` is called
/// at most once for each reachable block. `guesses` gets one element for each edge.
template <class ReadHints>
BLOCKFREQ_CONSTEXPR20 void estimate_weights(Scratch& scratch, IndexGraph& graph,
                                            const HeuristicTable& table, ReadHints&& read_hints,
                                            Buffer<EdgeGuess>& guesses) {
  using Source = CallbackHintSource<ReadHints>;
  run_estimator(scratch, graph, table, Source{{&Source::call_reader}, read_hints}, guesses);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
