// This part of the Emitter refuses valid C that gives a value which its author is unlikely to mean.
#include "kernels/script/environment.hpp"
#include "lib/script/emitter.hpp"
#include "lib/script/report.hpp"

namespace psim::script {

// A dropped remainder stays in doubt for as long as the quotient goes only through +, -, * and /.
std::optional<int> Emitter::remainder_of(std::string_view sign, const Operand& left, const Operand& right) {
  if (!is_strict || sign.find_first_of("+-*/") != 0) return std::nullopt;
  const Type* wide = types_.integer(8);
  Operand dropped = integer(0);
  if (sign == "/") {
    const Type* type = types_.common(left.type, right.type);
    const Operand dividend = convert(left, type);
    dropped = divide(true, dividend, convert(right, type));
  }
  const auto is_zero = [&] { return dropped.kind == Operand::kConstant && dropped.value->integer == 0; };
  for (const std::optional<int>& slot : {left.remainder, right.remainder}) {
    if (!slot) continue;
    const Operand earlier{Operand::kObject, wide, Operand::kFrame, *slot, 1};
    dropped = is_zero() ? earlier : compute(wide, Op::kOr, dropped, earlier);
  }
  return is_zero() ? std::nullopt : std::optional(slot_of(dropped));
}

void Emitter::refuse_remainder(const Operand& number) {
  if (!number.remainder) return;
  emit(
      Op::kRefuseIf, *number.remainder,
      contents_.refusal("a division of whole numbers drops a remainder here, though a real number is wanted. "
                        "Write (double)a / b to keep the fraction, or (int)(a / b) to drop it"));
}

void Emitter::refuse_power(const Operand& left, const Operand& right) {
  const auto is_unambiguous = [](const Operand& operand) {
    const bool is_one = operand.kind == Operand::kConstant && operand.value->integer == 1;
    return is_one || operand.is_bits || operand.type->is_unsigned || operand.type->kind != Type::kInteger;
  };
  if (!is_strict || is_unambiguous(left) || is_unambiguous(right)) return;
  throw SuspiciousValueError(here(),
                             "'^' is C's exclusive or. For a power, write pow(a, b); for the exclusive or, "
                             "(unsigned)a ^ b");
}

Operand Emitter::load_from_ray(const Operand& variable) {
  const Operand value = emit_value(variable.type, Op::kLoadRay, variable.cell());
  const auto watched = contents_.watched_uservars.find(variable.cell());
  if (watched == contents_.watched_uservars.end()) return value;
  const Operand is_unset = compute(types_.integer(), Op::kEqual, value, integer(kernel::kUnsetValue, 8));
  emit(Op::kRefuseIf, is_unset.cell(), contents_.refusal(describe_unset_read('\'' + watched->second + '\'')));
  return value;
}

}  // namespace psim::script
