// This part of the Emitter handles conversions and operators.
#include <fmt/core.h>

#include "lib/script/emitter.hpp"

namespace psim::script {
namespace {

bool is_null_constant(const Operand& operand) {
  return operand.kind == Operand::kConstant && operand.type->kind == Type::kInteger &&
         operand.value->integer == 0;
}

bool is_comparison(std::string_view sign) {
  return sign == "==" || sign == "!=" || sign == "<" || sign == ">" || sign == "<=" || sign == ">=";
}

const Type* innermost_element(const Type* type) {
  while (type->kind == Type::kArray) type = type->element;
  return type;
}

// Memory has no bytes, so a pointer cannot look at a value as another type.
bool may_alias(const Type* a, const Type* b) {
  a = innermost_element(a);
  b = innermost_element(b);
  return a == b || a->kind == Type::kVoid || b->kind == Type::kVoid ||
         (a->kind == Type::kInteger && b->kind == Type::kInteger && a->bytes == b->bytes);
}

Operand as_bits(Operand operand) {
  operand.is_bits = true;
  return operand;
}

}  // namespace

Operand Emitter::compute(const Type* type, Op op, const Operand& a, const Operand& b) {
  if (a.kind == Operand::kConstant && b.kind == Operand::kConstant) {
    return Operand::constant(type, apply(op, *a.value, *b.value));
  }
  const int first = slot_of(a);
  return emit_value(type, op, first, &a == &b ? first : slot_of(b));
}

// Brings a result of 64 bits into the range of its type.
Operand Emitter::wrap(const Operand& result) {
  const Type* type = result.type;
  if (type->bytes == 8) return result;
  if (type->kind == Type::kReal) return compute(type, Op::kToFloat, result);
  if (type->is_unsigned) return compute(type, Op::kAnd, result, integer((1LL << (8 * type->bytes)) - 1, 8));
  return compute(type, type->bytes == 4 ? Op::kToInt : type->bytes == 2 ? Op::kToShort : Op::kToChar, result);
}

Operand Emitter::convert(const Operand& operand, const Type* type) {
  if (type->kind == Type::kVoid) return Operand::constant(type, {});
  if (operand.kind == Operand::kAllocation && type->kind == Type::kPointer)
    return convert_pointer(operand, type);
  Operand value = load(operand);
  if (type->kind == Type::kReal) refuse_remainder(value);
  value.remainder.reset();
  if (value.type == type) return value;
  if (type == types_.boolean()) {
    value = truth(value);
    value.type = type;
    return value;
  }
  if (value.type->is_number() && type->is_number()) return convert_number(value, type);
  if (type->kind == Type::kPointer && is_null_constant(value)) return Operand::constant(type, {});
  if (type->kind == Type::kPointer && value.type->kind == Type::kPointer &&
      may_alias(type->element, value.type->element)) {
    return convert_pointer(value, type);
  }
  const bool is_text = value.type->holds_characters() && type->is_number();
  fail(fmt::format("cannot convert {} to {}{}", value.type->name, type->name,
                   is_text ? "; atof reads a number from a string" : ""));
}

Operand Emitter::convert_number(const Operand& number, const Type* type) {
  const Type* from = number.type;
  const auto is_wide_unsigned = [](const Type* integer) {
    return integer->is_unsigned && integer->bytes == 8;
  };
  if (from->kind == Type::kInteger && type->kind == Type::kReal) {
    return wrap(compute(type, is_wide_unsigned(from) ? Op::kUnsignedToReal : Op::kIntegerToReal, number));
  }
  if (from->kind == Type::kReal && type->kind == Type::kInteger) {
    return wrap(compute(type, is_wide_unsigned(type) ? Op::kRealToUnsigned : Op::kRealToInteger, number));
  }
  Operand result = number;
  result.type = type;
  const bool always_fits = from->bytes < type->bytes && (from->is_unsigned || !type->is_unsigned);
  return always_fits ? result : wrap(result);
}

Operand Emitter::convert_pointer(const Operand& operand, const Type* type) {
  if (operand.kind != Operand::kAllocation) {
    Operand result = operand;
    result.type = type;
    return result;
  }
  const Type* element = type->element->cells > 0 ? type->element : types_.integer(1);
  const Operand bytes{Operand::kObject, types_.integer(8), Operand::kFrame, operand.begin, 1};
  const Operand count = compute(bytes.type, Op::kDivide, bytes, integer(element->bytes));
  return emit_value(type, Op::kAllocate,
                    slot_of(compute(bytes.type, Op::kMultiply, count, integer(element->cells))));
}

Operand Emitter::truth(const Operand& operand) {
  const Operand value = load(operand);
  if (!value.type->is_scalar())
    fail(fmt::format("a value of type {} is not true or false", value.type->name));
  // A comparison already gives 0 or 1.
  if (value.kind == Operand::kObject && value.type == types_.integer() && !function_.code.empty()) {
    const Instruction& last = function_.code.back();
    const bool compares = (last.op >= Op::kEqual && last.op <= Op::kAtMostUnsigned) ||
                          (last.op >= Op::kEqualReal && last.op <= Op::kAtMostReal);
    if (compares && last.a == value.cell()) return as_bits(value);
  }
  const Op op = value.type->kind == Type::kReal ? Op::kNotEqualReal : Op::kNotEqual;
  return as_bits(compute(types_.integer(), op, value, integer(0)));
}

Operand Emitter::unary(char sign, const Operand& operand) {
  if (sign == '!') return as_bits(compute(types_.integer(), Op::kEqual, truth(operand), integer(0)));
  const Operand loaded = load(operand);
  if (!loaded.type->is_number() || (sign == '~' && loaded.type->kind == Type::kReal)) {
    fail(fmt::format("'{}' cannot be applied to {}", sign, loaded.type->name));
  }
  const Operand value = convert(loaded, types_.promoted(loaded.type));
  if (sign == '~') return as_bits(wrap(compute(value.type, Op::kXor, value, integer(-1))));
  if (value.type->kind == Type::kReal)
    return sign == '+' ? value : compute(value.type, Op::kNegateReal, value);
  Operand result = sign == '+' ? value : wrap(compute(value.type, Op::kSubtract, integer(0), value));
  result.remainder = loaded.remainder;
  return result;
}

Operand Emitter::binary(std::string_view sign, const Operand& left, const Operand& right) {
  const Operand a = load(left);
  const Operand b = load(right);
  if (!a.type->is_number() || !b.type->is_number()) return pointer_arithmetic(sign, a, b);
  Operand result = binary_numbers(sign, a, b);
  result.is_bits = sign.find_first_of("+-*/%") != 0;
  if (result.type->kind == Type::kInteger) result.remainder = remainder_of(sign, a, b);
  return result;
}

Operand Emitter::binary_numbers(std::string_view sign, Operand a, Operand b) {
  const bool is_shift = sign == "<<" || sign == ">>";
  const Type* type = is_shift ? types_.promoted(a.type) : types_.common(a.type, b.type);
  const bool is_real = a.type->kind == Type::kReal || b.type->kind == Type::kReal;
  if (is_real && (is_shift || sign.find_first_of("%&|^") == 0)) refuse(sign, a, b);
  a = convert(a, type);
  if (sign == "<<") return wrap(compute(type, Op::kShiftLeft, a, b));
  if (sign == ">>") return compute(type, type->is_unsigned ? Op::kShiftRightUnsigned : Op::kShiftRight, a, b);
  b = convert(b, type);
  if (is_comparison(sign)) return compare(sign, a, b);
  switch (sign[0]) {
    case '+': return wrap(compute(type, is_real ? Op::kAddReal : Op::kAdd, a, b));
    case '-': return wrap(compute(type, is_real ? Op::kSubtractReal : Op::kSubtract, a, b));
    case '*': return wrap(compute(type, is_real ? Op::kMultiplyReal : Op::kMultiply, a, b));
    case '/': return wrap(is_real ? compute(type, Op::kDivideReal, a, b) : divide(false, a, b));
    case '%': return divide(true, a, b);
    case '&': return compute(type, Op::kAnd, a, b);
    case '|': return compute(type, Op::kOr, a, b);
    default: return compute(type, Op::kXor, a, b);
  }
}

Operand Emitter::compare(std::string_view sign, const Operand& left, const Operand& right) {
  const bool is_real = left.type->kind == Type::kReal;
  const bool is_unsigned = left.type->is_unsigned;
  Op op = is_real ? Op::kAtMostReal : is_unsigned ? Op::kAtMostUnsigned : Op::kAtMost;
  if (sign.size() == 1) op = is_real ? Op::kLessReal : is_unsigned ? Op::kLessUnsigned : Op::kLess;
  if (sign == "==") op = is_real ? Op::kEqualReal : Op::kEqual;
  if (sign == "!=") op = is_real ? Op::kNotEqualReal : Op::kNotEqual;
  return sign[0] == '>' ? compute(types_.integer(), op, right, left)
                        : compute(types_.integer(), op, left, right);
}

Operand Emitter::divide(bool wants_remainder, const Operand& left, const Operand& right) {
  const Type* type = left.type;
  if (right.kind != Operand::kConstant || right.value->integer == 0) {
    emit(Op::kCheckDivisor, slot_of(right));
    if (right.kind == Operand::kConstant) return emit_value(type, Op::kConstant);  // This code never runs.
  }
  if (type->is_unsigned) {
    return compute(type, wants_remainder ? Op::kRemainderUnsigned : Op::kDivideUnsigned, left, right);
  }
  return compute(type, wants_remainder ? Op::kRemainder : Op::kDivide, left, right);
}

Operand Emitter::pointer_arithmetic(std::string_view sign, const Operand& left, const Operand& right) {
  const Type* wide = types_.integer(8);
  const auto is_pointer = [](const Operand& operand) { return operand.type->kind == Type::kPointer; };
  const auto address = [&](const Operand& pointer) { return compute(wide, Op::kAddress, pointer); };
  if (is_comparison(sign) && (is_pointer(left) || is_null_constant(left)) &&
      (is_pointer(right) || is_null_constant(right))) {
    const Operand first = address(left);
    return compare(sign, first, address(right));
  }
  if (sign == "+" && left.type->kind == Type::kInteger && is_pointer(right)) return binary(sign, right, left);
  if (!is_pointer(left) || left.type->element->cells == 0) refuse(sign, left, right);
  const int cells = left.type->element->cells;
  if (sign == "-" && left.type == right.type) {
    const Operand first = address(left);
    return compute(wide, Op::kDivide, compute(wide, Op::kSubtract, first, address(right)), integer(cells));
  }
  if ((sign != "+" && sign != "-") || right.type->kind != Type::kInteger) refuse(sign, left, right);
  const int stride = sign == "+" ? cells : -cells;
  return advance(left, stride == 1 ? right : compute(wide, Op::kMultiply, right, integer(stride)));
}

const Type* Emitter::either_type(const Operand& a, const Operand& b) {
  if (a.type->is_number() && b.type->is_number()) return types_.common(a.type, b.type);
  if (a.type == b.type || (a.type->kind == Type::kPointer && !is_null_constant(a))) {
    return a.type->element == types_.none() && b.type->kind == Type::kPointer ? b.type : a.type;
  }
  if (b.type->kind == Type::kPointer) return b.type;
  refuse("?:", a, b);
}

void Emitter::refuse(std::string_view sign, const Operand& left, const Operand& right) const {
  std::string_view remedy;
  if (sign == "^") remedy = "; for a power, write pow(a, b)";
  if (sign == "%") remedy = "; for real numbers, write fmod(a, b)";
  if (left.type->holds_characters() || right.type->holds_characters()) {
    remedy = "; for strings, use strcmp, strcat or sprintf";
  }
  fail(fmt::format("'{}' cannot be applied to {} and {}{}", sign, left.type->name, right.type->name, remedy));
}

}  // namespace psim::script
