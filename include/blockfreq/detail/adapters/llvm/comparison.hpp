// Describes the condition of an IR branch as a host-independent `Comparison`.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

#include <cstdint>
#include <optional>
#include <utility>

#include "../../../estimate/instruction_hints.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// Saturates a value that needs more than 64 bits.
inline std::int64_t get_signed_value(const llvm::APInt& value) {
  return value.trySExtValue().value_or(value.isNegative() ? INT64_MIN : INT64_MAX);
}

/// The value of an integer or null constant. True is 1.
inline std::optional<std::int64_t> get_constant_value(const llvm::Value* value) {
  if (const auto* const integer = llvm::dyn_cast<llvm::ConstantInt>(value)) {
    return integer->isOne() ? 1 : get_signed_value(integer->getValue());
  }
  if (llvm::isa<llvm::ConstantPointerNull>(value)) return 0;
  return std::nullopt;
}

inline Comparison::Type classify_type(const llvm::Type& type) {
  using Type = Comparison::Type;
  if (!type.isIntegerTy()) return type.isPointerTy() ? Type::pointer : Type::floating_point;
  const unsigned width = type.getIntegerBitWidth();
  if (width <= 8) return width == 1 ? Type::boolean : Type::byte;
  return width <= 32 ? Type::integer : Type::wide_integer;
}

inline bool is_increment(const llvm::Instruction& instruction) {
  const unsigned opcode = instruction.getOpcode();
  return opcode == llvm::Instruction::Add || opcode == llvm::Instruction::Sub ||
         (opcode == llvm::Instruction::GetElementPtr && instruction.getNumOperands() == 2);
}

/// If `phi` is an induction variable, returns the instruction that increments it.
inline const llvm::Instruction* find_increment(const llvm::PHINode& phi) {
  constexpr unsigned max_incoming_count = 4;
  if (phi.getNumIncomingValues() > max_incoming_count) return nullptr;
  for (const llvm::Value* const incoming : phi.incoming_values()) {
    const auto* const next = llvm::dyn_cast<llvm::Instruction>(incoming);
    if (next != nullptr && is_increment(*next) && next->getOperand(0) == &phi) return next;
  }
  return nullptr;
}

struct OperandDescription {
  Comparison::Operand kind;
  /// The value of a constant, or the step of an induction variable.
  std::int64_t value = 0;
};

inline OperandDescription describe_instruction(const llvm::Instruction& instruction) {
  using Operand = Comparison::Operand;
  if (const auto* const load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return {llvm::isa<llvm::Constant>(load->getPointerOperand()) ? Operand::global : Operand::load};
  }
  if (const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    const llvm::Function* const callee = call->getCalledFunction();
    return {callee != nullptr && callee->isIntrinsic() ? Operand::other : Operand::call_result};
  }
  const bool increments = is_increment(instruction);
  if (const auto* const phi =
          llvm::dyn_cast<llvm::PHINode>(increments ? instruction.getOperand(0) : &instruction)) {
    const llvm::Instruction* const next = find_increment(*phi);
    if (next != nullptr && (!increments || next == &instruction)) {
      const bool subtracts = next->getOpcode() == llvm::Instruction::Sub;
      return {Operand::induction_variable,
              subtracts ? 0 : get_constant_value(next->getOperand(1)).value_or(0)};
    }
  }
  if (llvm::isa<llvm::PHINode, llvm::SelectInst>(instruction)) return {Operand::merge};
  if (instruction.getOpcode() == llvm::Instruction::And) return {Operand::bit_mask};
  return {increments || instruction.isBinaryOp() ? Operand::arithmetic : Operand::other};
}

inline OperandDescription describe_operand(const llvm::Value* value) {
  using Operand = Comparison::Operand;
  // The bound also ends the cycles that unreachable code may contain.
  constexpr int max_conversion_count = 2;
  for (int i = 0; i < max_conversion_count && llvm::isa<llvm::CastInst, llvm::FreezeInst>(value);
       ++i) {
    value = llvm::cast<llvm::Instruction>(value)->getOperand(0);
  }
  if (const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(value)) {
    return describe_instruction(*instruction);
  }
  if (const auto constant = get_constant_value(value)) return {Operand::constant, *constant};
  if (const auto* const real = llvm::dyn_cast<llvm::ConstantFP>(value)) {
    return {Operand::constant, real->isZero() ? 0 : real->isNegative() ? -2 : 2};
  }
  return {llvm::isa<llvm::Argument>(value) ? Operand::parameter : Operand::other};
}

/// A test for NaN counts as `==` if it holds for NaN, since both are usually false.
inline Comparison::Predicate convert_predicate(llvm::CmpInst::Predicate predicate) {
  using Cmp = llvm::CmpInst;
  using Predicate = Comparison::Predicate;
  switch (predicate) {
    case Cmp::ICMP_EQ:
    case Cmp::FCMP_OEQ:
    case Cmp::FCMP_UEQ:
    case Cmp::FCMP_UNO:
      return Predicate::equal;
    case Cmp::ICMP_ULT:
    case Cmp::ICMP_SLT:
    case Cmp::FCMP_OLT:
    case Cmp::FCMP_ULT:
      return Predicate::less;
    case Cmp::ICMP_ULE:
    case Cmp::ICMP_SLE:
    case Cmp::FCMP_OLE:
    case Cmp::FCMP_ULE:
      return Predicate::less_or_equal;
    case Cmp::ICMP_UGT:
    case Cmp::ICMP_SGT:
    case Cmp::FCMP_OGT:
    case Cmp::FCMP_UGT:
      return Predicate::greater;
    case Cmp::ICMP_UGE:
    case Cmp::ICMP_SGE:
    case Cmp::FCMP_OGE:
    case Cmp::FCMP_UGE:
      return Predicate::greater_or_equal;
    default:
      return Predicate::not_equal;
  }
}

/// Describes `value != constant`.
inline Comparison describe_inequality(const llvm::Value& value, std::int64_t constant) {
  const OperandDescription left = describe_operand(&value);
  Comparison result;
  result.predicate = Comparison::Predicate::not_equal;
  result.type = classify_type(*value.getType());
  result.left = left.kind;
  result.right = Comparison::Operand::constant;
  result.constant = constant;
  result.step = left.kind == Comparison::Operand::induction_variable ? left.value : 0;
  return result;
}

/// Puts an induction variable on the left and a constant on the right.
inline Comparison describe_simple_condition(const llvm::Value& condition) {
  using Operand = Comparison::Operand;
  const auto* const compare = llvm::dyn_cast<llvm::CmpInst>(&condition);
  if (compare == nullptr) return describe_inequality(condition, 0);
  OperandDescription left = describe_operand(compare->getOperand(0));
  OperandDescription right = describe_operand(compare->getOperand(1));
  llvm::CmpInst::Predicate predicate = compare->getPredicate();
  if (left.kind == Operand::constant ||
      (right.kind == Operand::induction_variable && left.kind != right.kind)) {
    std::swap(left, right);
    predicate = compare->getSwappedPredicate();
  }
  Comparison result;
  result.predicate = convert_predicate(predicate);
  result.type = classify_type(*compare->getOperand(0)->getType());
  result.is_signed = predicate >= llvm::CmpInst::ICMP_SGT;
  result.left = left.kind;
  result.right = right.kind;
  result.constant = right.kind == Operand::constant ? right.value : 0;
  result.step = left.kind == Operand::induction_variable ? left.value : 0;
  return result;
}

/// A compound condition is described by its last operand.
inline Comparison describe_condition(const llvm::Value& condition) {
  namespace pattern = llvm::PatternMatch;
  const llvm::Value* operand = &condition;
  auto combination = Comparison::Combination::none;
  if (!llvm::isa<llvm::CmpInst>(condition)) {
    if (match(&condition, pattern::m_LogicalAnd(pattern::m_Value(), pattern::m_Value(operand)))) {
      combination = Comparison::Combination::conjunction;
    } else if (match(&condition,
                     pattern::m_LogicalOr(pattern::m_Value(), pattern::m_Value(operand)))) {
      combination = Comparison::Combination::disjunction;
    }
  }
  Comparison result = describe_simple_condition(*operand);
  result.combination = combination;
  return result;
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
