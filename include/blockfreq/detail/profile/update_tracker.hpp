// What has happened to a profile since it was propagated: whether it is stale, and where.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "../cfg/graph_fingerprint.hpp"
#include "../support/fingerprint.hpp"
#include "wide_block_cache.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A block with its slot in a profile.
template <class Block>
struct SlottedBlock {
  Index slot;
  Block block;
};

/// The update history of one profile.
///
/// A stale profile has frequencies that disagree with the weights. The tracker then logs each block
/// whose frequency may differ from its inflow, so that a local solve can start from those. If the
/// log is incomplete, only a full propagation makes the profile current.
template <class Block>
class UpdateTracker {
 public:
  /// Starts the history of a profile whose frequencies are stored at `address`.
  constexpr void set_origin(const void* address, std::uint64_t graph_fingerprint) {
    identity_ = revision_ = get_address_bits(address);
    graph_fingerprint_ = graph_fingerprint;
  }

  /// Call it when this profile is assigned to one that has `replaced`. The allocator may return to
  /// an earlier address, so without this a later profile could have the revision of an earlier one.
  constexpr void succeed(const UpdateTracker& replaced) {
    if (identity_ != replaced.identity_) advance_revision(replaced.revision_);
  }

  /// Equal only for a profile and its copies, after the same updates.
  constexpr std::uint64_t revision() const { return revision_; }
  constexpr void advance_revision(std::uint64_t update_fingerprint) {
    revision_ = extend_fingerprint(revision_, update_fingerprint);
  }

  /// The state of the graph after the last edit that the profile has followed.
  constexpr std::uint64_t graph_fingerprint() const { return graph_fingerprint_; }
  constexpr void set_graph_fingerprint(std::uint64_t value) { graph_fingerprint_ = value; }

  constexpr bool is_stale() const { return stale_cause_ != nullptr; }
  /// The name of the rule that made the profile stale.
  constexpr const char* get_stale_cause() const { return stale_cause_; }

  void mark_stale(const char* rule_name, bool is_flow_conserved) noexcept {
    if (!is_stale()) stale_cause_ = rule_name;
    is_flow_conserved_ = is_flow_conserved_ && is_flow_conserved;
  }

  /// Whether rules leave the profile stale instead of solving.
  bool is_deferred() const { return is_deferred_; }
  void set_deferred(bool is_deferred) noexcept { is_deferred_ = is_deferred; }

  /// Whether no update has erased an exit, or has given it successors, while the profile was stale.
  bool is_flow_conserved() const { return is_flow_conserved_; }

  bool is_log_complete() const { return is_log_complete_ && unplanned_erasure_count_ == 0; }

  /// Blocks may repeat.
  ArrayView<const SlottedBlock<Block>> get_unbalanced_blocks() const {
    if (!tables_) return {nullptr, nullptr};
    return tables_->unbalanced_blocks.span();
  }

  /// Lets `count` calls of `log_unbalanced_block` succeed without allocating.
  void reserve_log(Allocator allocator, std::size_t count) {
    Buffer<SlottedBlock<Block>>& log = get_tables(allocator).unbalanced_blocks;
    log.reserve(log.size() + count);
  }

  /// Abandons the log once it is so long that a full propagation of `slot_count` slots is faster.
  void log_unbalanced_block(SlottedBlock<Block> block, Index slot_count) noexcept {
    if (get_unbalanced_blocks().size() > short_log_size + slot_count / 4) abandon_log();
    if (is_log_complete_) tables_->unbalanced_blocks.push_back(block);
  }

  void abandon_log() noexcept {
    is_log_complete_ = false;
    if (tables_) tables_->unbalanced_blocks.clear();
  }

  /// Removes all references to `slot`, whose block may be destroyed.
  void forget_slot(Index slot) noexcept {
    if (!tables_) return;
    tables_->wide_blocks.erase(slot);
    Buffer<SlottedBlock<Block>>& log = tables_->unbalanced_blocks;
    // The limit keeps a series of erasures linear.
    if (log.size() > short_log_size) return abandon_log();
    const auto has_slot = [slot](const SlottedBlock<Block>& logged) { return logged.slot == slot; };
    log.truncate(
        static_cast<Index>(std::remove_if(log.begin(), log.end(), has_slot) - log.begin()));
  }

  /// Counts a call of `erase`, whose effect on other blocks is unknown until a plan confirms it.
  void add_unplanned_erasure() noexcept { ++unplanned_erasure_count_; }
  void confirm_erasure() noexcept { --unplanned_erasure_count_; }

  /// Each local solve adds one rounding to the frequencies that it changes. The limit bounds their
  /// relative error by 2^-35 in the worst case.
  bool may_solve_locally() const { return local_solve_count_ < 16384; }

  void record_local_solve() noexcept {
    ++local_solve_count_;
    mark_current();
  }

  void record_full_solve() noexcept {
    local_solve_count_ = 0;
    mark_current();
  }

  /// Null if no block has been wide.
  const WideBlockCache* find_wide_blocks() const {
    return tables_ ? &tables_->wide_blocks : nullptr;
  }
  WideBlockCache& get_wide_blocks(Allocator allocator) { return get_tables(allocator).wide_blocks; }
  void forget_summaries(Index slot) noexcept {
    if (tables_) tables_->wide_blocks.erase(slot);
  }

  /// Drops all that is indexed by slot.
  void forget_all_slots() noexcept {
    if (is_stale()) abandon_log();
    tables_.reset();
  }

 private:
  static constexpr Index short_log_size = 256;

  struct Tables {
    explicit constexpr Tables(Allocator allocator)
        : unbalanced_blocks(allocator), wide_blocks(allocator) {}

    Buffer<SlottedBlock<Block>> unbalanced_blocks;
    WideBlockCache wide_blocks;
  };

  Tables& get_tables(Allocator allocator) {
    if (!tables_) tables_.emplace(allocator);
    return *tables_;
  }

  void mark_current() noexcept {
    stale_cause_ = nullptr;
    is_log_complete_ = is_flow_conserved_ = true;
    if (tables_) tables_->unbalanced_blocks.clear();
  }

  const char* stale_cause_ = nullptr;
  std::uint64_t identity_ = 0;
  std::uint64_t revision_ = 0;
  std::uint64_t graph_fingerprint_ = 0;
  Index local_solve_count_ = 0;
  Index unplanned_erasure_count_ = 0;
  bool is_deferred_ = false;
  bool is_log_complete_ = true;
  bool is_flow_conserved_ = true;
  std::optional<Tables> tables_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
