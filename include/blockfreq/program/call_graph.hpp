// The calls between functions, their frequencies, and the entries of the program.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <type_traits>

#include "../detail/call_graph/call_list.hpp"
#include "../detail/cfg/faults.hpp"
#include "../detail/cfg/host.hpp"
#include "../detail/support/key_index.hpp"
#include "../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

template <class Function>
class ProgramCounts;

namespace detail::fault {
[[noreturn]] inline void null_function(Parameter parameter) {
  fail_for(parameter, "%s", "a call graph cannot hold a null function");
}
[[noreturn]] inline void call_graph_too_large(const char* function, std::size_t function_count,
                                              std::size_t call_count) {
  fail_with(
      "%s: the call graph is too large with up to %llu functions and %llu calls: the limit is 2^28 "
      "functions, and 2^30 calls and targets",
      function, Printed{function_count}, Printed{call_count});
}
}  // namespace detail::fault

/// The input of `count_entries`. `Function` is the host's own name for a function: a pointer that
/// is not null, an integer or an enum. A function joins the graph when it is first named. A
/// frequency is in calls per entry of the caller, as `Profile::frequency` gives it for the call's
/// block; an empty one is unknown. A call that fails, or whose allocator throws, changes nothing.
template <class Function>
class CallGraph {
  static_assert(std::is_pointer_v<Function> || std::is_integral_v<Function> ||
                    std::is_enum_v<Function>,
                "a CallGraph names functions by pointers, integers or enums");

 public:
  /// A possible callee of an indirect call.
  struct Target {
    /// The callee.
    Function function;
    /// How often it is called, relative to the other targets.
    Weight weight;
  };

  /// An empty graph that allocates from `allocator`, or by default with `operator new`.
  explicit CallGraph(Allocator allocator) : index_(allocator), list_(allocator) {}
  CallGraph() : CallGraph(Allocator{}) {}

  /// Replaces the graph, and its allocator, by those of `other`.
  CallGraph& operator=(const CallGraph& other) { return *this = CallGraph(other); }

  CallGraph(const CallGraph&) = default;
  CallGraph(CallGraph&&) noexcept = default;
  CallGraph& operator=(CallGraph&&) noexcept = default;
  ~CallGraph() = default;

  /// `function` is called `count` times from outside the graph, in addition to its calls in it. An
  /// empty count is unknown; a count of 0 states that every caller is in the graph. Counts add up.
  void add_root(Function function, std::optional<Count> count) {
    CallList::Function& root = insert_function({"CallGraph::add_root", "function"}, function);
    (count ? root.is_known_root : root.is_unknown_root) = true;
    if (count) root.root_count += detail::NumberAccess::widen(*count);
  }

  /// `function` is entered `count` times in total, as measured. Calls to it then add nothing.
  void set_entry_count(Function function, Count count) {
    CallList::Function& fixed =
        insert_function({"CallGraph::set_entry_count", "function"}, function);
    fixed.is_fixed = true;
    fixed.fixed_count = count.value();
  }

  /// `caller` calls `callee` `frequency` times per entry. Calls between the same functions add up.
  void add_call(Function caller, Function callee, std::optional<BlockFrequency> frequency) {
    constexpr const char* name = "CallGraph::add_call";
    require_function({name, "caller"}, caller);
    require_function({name, "callee"}, callee);
    reserve_functions(name, 2, 1);
    list_.direct_calls.reserve(std::size_t{list_.direct_calls.size()} + 1);
    list_.direct_calls.push_back({CallList::encode(frequency), get_slot(caller), get_slot(callee)});
  }

  /// Adds a call that `targets`, a range of `Target`, share as the successors of a block would.
  /// `other_weight` is the weight of the targets that are not known.
  template <class Targets = std::initializer_list<Target>>
  void add_indirect_call(Function caller, const Targets& targets,
                         std::optional<BlockFrequency> frequency, Weight other_weight = 0) {
    constexpr const char* name = "CallGraph::add_indirect_call";
    require_function({name, "caller"}, caller);
    const std::size_t target_count = detail::size_of(targets);
    reserve_functions(name, target_count + 1, target_count);
    for (const auto& target : targets) require_function({name, "targets"}, target.function);
    list_.targets.reserve(list_.targets.size() + target_count);
    list_.indirect_calls.reserve(std::size_t{list_.indirect_calls.size()} + 1);

    const detail::Index caller_slot = get_slot(caller);
    for (const auto& target : targets) {
      list_.targets.push_back({Weight(target.weight).value(), get_slot(target.function)});
    }
    list_.indirect_calls.push_back(
        {CallList::encode(frequency), other_weight.value(), caller_slot, list_.targets.size()});
  }

  /// The number of distinct functions that have been named.
  [[nodiscard]] std::size_t function_count() const { return index_.size(); }

 private:
  friend class ProgramCounts<Function>;
  using CallList = detail::CallList;

  static void require_function([[maybe_unused]] detail::Parameter parameter,
                               [[maybe_unused]] Function function) {
    if constexpr (std::is_pointer_v<Function>) {
      if (function == nullptr) detail::fault::null_function(parameter);
    }
  }

  /// Checks the size limits. Afterwards `new_function_count` calls of `get_slot` do not allocate.
  void reserve_functions(const char* name, std::size_t new_function_count,
                         std::size_t new_call_count) {
    const std::size_t count = index_.size() + new_function_count;
    if (count > max_blocks || list_.get_call_count() + new_call_count > max_edges) {
      detail::fault::call_graph_too_large(name, count, list_.get_call_count() + new_call_count);
    }
    index_.reserve(count);
    list_.functions.reserve(count);
  }

  /// Inserts `function` if it is new.
  detail::Index get_slot(Function function) {
    const detail::Index slot = index_.insert(function);
    if (slot == list_.functions.size()) list_.functions.push_back({});
    return slot;
  }

  CallList::Function& insert_function(detail::Parameter parameter, Function function) {
    require_function(parameter, function);
    reserve_functions(parameter.function, 1, 0);
    return list_.functions[get_slot(function)];
  }

  detail::KeyIndex<Function> index_;
  CallList list_;
};

BLOCKFREQ_END_NAMESPACE
