// The entry points of inference.
#pragma once

#include <cstdint>
#include <optional>

#include "../../options.hpp"
#include "inference_interface.hpp"

#if !defined(BLOCKFREQ_COMPILED)
#include "flow_inference.hpp"
#endif

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

#if defined(BLOCKFREQ_COMPILED)
// Defined in flow_inference.hpp.
NetworkFlow infer_flow_from_counters(Scratch& scratch, const InferenceGraph& input,
                                     ArrayView<const Observation> counters, const Options& options);
std::optional<NetworkFlow> infer_flow_from_samples(Scratch& scratch, const InferenceGraph& input,
                                                   ArrayView<const Observation> samples,
                                                   std::uint64_t period, bool requires_consistency,
                                                   const Options& options);
#endif

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
