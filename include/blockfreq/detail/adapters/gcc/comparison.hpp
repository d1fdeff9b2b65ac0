// Describes the condition of a GIMPLE branch as a host-independent `Comparison`, and derives a
// constant trip count from it.
#pragma once

#include <cstdint>
#include <optional>

#include "../../../estimate/instruction_hints.hpp"
#include "host_headers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::gcc {

/// The value of an integer or null constant, sign-extended. True is 1. `value` may be null.
inline std::optional<std::int64_t> get_constant_value(tree value) {
  if (value == NULL_TREE || TREE_CODE(value) != INTEGER_CST) return std::nullopt;
  return integer_onep(value) ? 1 : wi::to_wide(value).to_shwi();
}

/// The statement that defines an SSA name, or null.
inline gimple* get_definition(tree value) {
  const bool is_defined = TREE_CODE(value) == SSA_NAME && !SSA_NAME_IS_DEFAULT_DEF(value);
  return is_defined ? SSA_NAME_DEF_STMT(value) : nullptr;
}

inline tree skip_conversions(tree value) {
  constexpr int max_conversion_count = 2;
  for (int i = 0; i < max_conversion_count; ++i) {
    const auto* const assignment = safe_dyn_cast<gassign*>(get_definition(value));
    if (assignment == nullptr ||
        (!gimple_assign_cast_p(assignment) && gimple_assign_rhs_code(assignment) != SSA_NAME)) {
      break;
    }
    value = gimple_assign_rhs1(assignment);
  }
  return value;
}

/// `phi = PHI <start, next>` with `next = phi + step`.
struct InductionVariable {
  const gphi* phi;
  tree start;
  tree step;
  /// The matched value is `next`.
  bool is_incremented;
};

inline const gassign* match_increment(tree value) {
  const auto* const assignment = safe_dyn_cast<gassign*>(get_definition(value));
  if (assignment == nullptr) return nullptr;
  const tree_code code = gimple_assign_rhs_code(assignment);
  return code == PLUS_EXPR || code == POINTER_PLUS_EXPR ? assignment : nullptr;
}

inline std::optional<InductionVariable> match_induction_variable(tree value) {
  const gassign* const increment = match_increment(value);
  const tree current = increment != nullptr ? gimple_assign_rhs1(increment) : value;
  const auto* const phi = safe_dyn_cast<gphi*>(get_definition(current));
  if (phi == nullptr || gimple_phi_num_args(phi) != 2) return std::nullopt;
  for (unsigned i = 0; i < 2; ++i) {
    const tree argument = gimple_phi_arg_def(phi, i);
    const gassign* const next = argument == NULL_TREE ? nullptr : match_increment(argument);
    if (next != nullptr && gimple_assign_rhs1(next) == current &&
        (increment == nullptr || increment == next)) {
      return InductionVariable{phi, gimple_phi_arg_def(phi, 1 - i), gimple_assign_rhs2(next),
                               increment != nullptr};
    }
  }
  return std::nullopt;
}

inline Comparison::Operand classify_operand(tree operand) {
  using Operand = Comparison::Operand;
  const tree value = skip_conversions(operand);
  if (CONSTANT_CLASS_P(value)) return Operand::constant;
  if (match_induction_variable(value)) return Operand::induction_variable;
  const gimple* const definition = get_definition(value);
  if (definition == nullptr) {
    const tree variable = TREE_CODE(value) == SSA_NAME ? SSA_NAME_VAR(value) : value;
    const bool is_parameter = variable != NULL_TREE && TREE_CODE(variable) == PARM_DECL;
    return is_parameter ? Operand::parameter : Operand::other;
  }
  if (is_gimple_call(definition)) return Operand::call_result;
  if (gimple_code(definition) == GIMPLE_PHI) return Operand::merge;
  if (!is_gimple_assign(definition)) return Operand::other;
  if (gimple_assign_load_p(definition)) {
    const tree source = gimple_assign_rhs1(definition);
    return VAR_P(source) && is_global_var(source) ? Operand::global : Operand::load;
  }
  const tree_code code = gimple_assign_rhs_code(definition);
  if (code == COND_EXPR) return Operand::merge;
  if (code == BIT_AND_EXPR) return Operand::bit_mask;
  return TREE_CODE_CLASS(code) == tcc_binary ? Operand::arithmetic : Operand::other;
}

inline Comparison::Type classify_type(tree type) {
  using Type = Comparison::Type;
  if (POINTER_TYPE_P(type)) return Type::pointer;
  const bool is_integral = INTEGRAL_TYPE_P(type);
  if (!is_integral) return Type::floating_point;
  const unsigned width = TYPE_PRECISION(type);
  if (width <= 8) return width == 1 ? Type::boolean : Type::byte;
  return width <= 32 ? Type::integer : Type::wide_integer;
}

/// Sets all fields but `predicate` and `combination`. `right` is null for a switch.
inline Comparison describe_operands(tree left, tree right) {
  Comparison result;
  result.type = classify_type(TREE_TYPE(left));
  result.is_signed = INTEGRAL_TYPE_P(TREE_TYPE(left)) && !TYPE_UNSIGNED(TREE_TYPE(left));
  result.left = classify_operand(left);
  result.right = right == NULL_TREE ? Comparison::Operand::constant : classify_operand(right);
  result.constant = get_constant_value(right).value_or(right && !real_zerop(right) ? 2 : 0);
  if (const auto variable = match_induction_variable(skip_conversions(left))) {
    result.step = get_constant_value(variable->step).value_or(0);
  }
  return result;
}

inline Comparison::Predicate convert_predicate(tree_code code) {
  using Predicate = Comparison::Predicate;
  switch (code) {
    case EQ_EXPR:
    case UNEQ_EXPR:
    case UNORDERED_EXPR:
      return Predicate::equal;
    case LT_EXPR:
    case UNLT_EXPR:
      return Predicate::less;
    case LE_EXPR:
    case UNLE_EXPR:
      return Predicate::less_or_equal;
    case GT_EXPR:
    case UNGT_EXPR:
      return Predicate::greater;
    case GE_EXPR:
    case UNGE_EXPR:
      return Predicate::greater_or_equal;
    default:
      return Predicate::not_equal;
  }
}

/// Describes the condition of `branch`, or its negation. An induction variable goes on the left.
inline Comparison describe_condition(const gcond& branch, bool is_negated) {
  tree left = gimple_cond_lhs(&branch);
  tree right = gimple_cond_rhs(&branch);
  tree_code code = gimple_cond_code(&branch);
  if (is_negated) code = invert_tree_comparison(code, /*honor_nans=*/false);
  if (match_induction_variable(skip_conversions(right))) {
    std::swap(left, right);
    code = swap_tree_comparison(code);
  }
  Comparison result = describe_operands(left, right);
  result.predicate = convert_predicate(code);
  // GIMPLE writes `x < 0` as `x <= -1` in places, which the models know only in the first form.
  if (result.is_signed && result.right == Comparison::Operand::constant && result.constant == -1 &&
      code == LE_EXPR) {
    result.predicate = Comparison::Predicate::less;
    result.constant = 0;
  }
  return result;
}

inline bool is_default_case(const ::function& body, const gswitch& choice, const edge_def& edge) {
  const int label = LABEL_DECL_UID(CASE_LABEL(gimple_switch_default_label(&choice)));
  const auto* const blocks = body.cfg->x_label_to_block_map;
  return label >= 0 && static_cast<unsigned>(label) < vec_safe_length(blocks) &&
         (*blocks)[static_cast<unsigned>(label)] == edge.dest;
}

/// How often the exit test `branch` runs, if it compares a counter of its own loop with a constant
/// and the counter reaches that without wrapping around.
inline std::optional<std::uint64_t> get_constant_trip_count(const gcond& branch,
                                                            bool exits_if_true) {
  const auto counter = match_induction_variable(gimple_cond_lhs(&branch));
  const tree limit = gimple_cond_rhs(&branch);
  if (!counter || !get_constant_value(limit) || !get_constant_value(counter->start) ||
      get_constant_value(counter->step).value_or(0) == 0 ||
      gimple_bb(counter->phi)->loop_father != gimple_bb(&branch)->loop_father) {
    return std::nullopt;
  }
  const tree_code code = gimple_cond_code(&branch);
  const tree_code continues = exits_if_true ? invert_tree_comparison(code, false) : code;
  const widest_int step = widest_int::from(wi::to_wide(counter->step), SIGNED);
  const bool ascends = !wi::neg_p(step);
  const widest_int first = wi::to_widest(counter->start) + (counter->is_incremented ? step : 0);
  widest_int distance = ascends ? wi::to_widest(limit) - first : first - wi::to_widest(limit);
  if (continues == (ascends ? LE_EXPR : GE_EXPR)) {
    distance += 1;
  } else if (continues == NE_EXPR) {
    if (wi::neg_p(distance) || !wi::multiple_of_p(distance, step, SIGNED)) return std::nullopt;
  } else if (continues != (ascends ? LT_EXPR : GT_EXPR)) {
    return std::nullopt;
  }
  const widest_int trips = wi::div_ceil(wi::smax(distance, 0), wi::abs(step), SIGNED) + 1;
  return wi::fits_uhwi_p(trips) ? trips.to_uhwi() : UINT64_MAX;
}

}  // namespace detail::gcc
BLOCKFREQ_END_NAMESPACE
