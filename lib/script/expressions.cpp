// This part of the Compiler handles expressions.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernels/script/natives.hpp"
#include "lib/script/compiler.hpp"

namespace psim::script {
namespace {

// Returns 0 for a token that is not a binary operator.
int precedence_of(const Token& token) {
  static constexpr std::pair<std::string_view, int> kPrecedences[] = {
      {"*", 10}, {"/", 10}, {"%", 10}, {"+", 9},  {"-", 9}, {"<<", 8}, {">>", 8}, {"<", 7},  {">", 7},
      {"<=", 7}, {">=", 7}, {"==", 6}, {"!=", 6}, {"&", 5}, {"^", 4},  {"|", 3},  {"&&", 2}, {"||", 1}};
  if (token.kind != Token::kPunctuation) return 0;
  for (const auto& [sign, precedence] : kPrecedences) {
    if (sign == token.text) return precedence;
  }
  return 0;
}

bool is_assignment(const Token& token) {
  return token.kind == Token::kPunctuation && token.text.back() == '=' && precedence_of(token) == 0;
}

bool is_weight(const Operand& operand) {
  return operand.kind == Operand::kObject && operand.home == Operand::kRay &&
         operand.cell() == kernel::kCellWeight;
}

}  // namespace

Operand Compiler::expression() {
  Operand value = assignment();
  while (accept(",")) value = assignment();
  return value;
}

Operand Compiler::assignment() {
  const Nesting nesting(*this);
  const Operand target = conditional();
  if (!is_assignment(peek())) return target;
  const std::string& sign = take().text;
  const auto start = static_cast<std::ptrdiff_t>(out().mark());
  Operand value = assignment();
  if (value.kind != Operand::kAllocation) value = out().load(value);
  if (is_weight(target) && sign != "*=" && sign != "/=") {
    const bool reads_weight =
        std::any_of(script_.code.begin() + start, script_.code.end(),
                    [](const Instruction& i) { return i.op == Op::kLoadRay && i.b == kernel::kCellWeight; });
    script_.assigns_weight = script_.assigns_weight || !reads_weight;
  }
  if (sign != "=") value = out().binary(std::string_view(sign).substr(0, sign.size() - 1), target, value);
  return assign(target, value);
}

Operand Compiler::assign(const Operand& target, const Operand& value) {
  if (target.type->kind == Type::kArray) fail("an array cannot be assigned to; use strcpy or a loop");
  if (!target.is_variable || target.is_const) {
    fail("only a variable can be assigned to, not a constant, a result or a component's parameter");
  }
  const Operand converted = out().convert(value, target.type);
  out().store(target, converted);
  return converted;
}

Operand Compiler::conditional() {
  const Operand first = binary(1);
  if (!accept("?")) return first;
  const Nesting nesting(*this);
  const Operand condition = out().truth(first);
  const auto loaded = [&](const Operand& value) {
    return value.type->kind == Type::kVoid ? value : out().load(value);
  };
  const std::size_t start = out().mark();
  const Operand if_true = loaded(expression());
  const Code true_code = out().cut(start);
  expect(":");
  const Operand if_false = loaded(conditional());
  const Code false_code = out().cut(start);

  const Type* type = out().either_type(if_true, if_false);
  const bool has_remainder = type->kind == Type::kInteger && (if_true.remainder || if_false.remainder);
  if (condition.kind == Operand::kConstant) {
    const bool holds = condition.value->integer != 0;
    out().paste(holds ? true_code : false_code);
    Operand chosen = out().convert(holds ? if_true : if_false, type);
    if (has_remainder) chosen.remainder = (holds ? if_true : if_false).remainder;
    return chosen;
  }
  Operand result = out().temporary(type);
  if (has_remainder) result.remainder = out().temporary(type).cell();
  const auto choose = [&](const Code& code, const Operand& value) {
    out().paste(code);
    out().store(result, out().convert(value, type));
    if (!has_remainder) return;
    const int slot = value.remainder ? *value.remainder : out().slot_of(out().integer(0));
    out().emit(Op::kMove, *result.remainder, slot, slot);
  };
  const int otherwise = out().new_label();
  const int end = out().new_label();
  out().jump_if(false, condition, otherwise);
  choose(true_code, if_true);
  out().jump(end);
  out().place(otherwise);
  choose(false_code, if_false);
  out().place(end);
  return result;
}

Operand Compiler::binary(int least_precedence) {
  Operand left = unary();
  for (int precedence = 0; (precedence = precedence_of(peek())) >= least_precedence;) {
    left = out().load(left);
    const std::string& sign = take().text;
    if (sign == "&&" || sign == "||") {
      left = logical(sign == "||", left, precedence);
    } else {
      const Operand right = out().load(binary(precedence + 1));
      if (sign == "^") out().refuse_power(left, right);
      left = out().binary(sign, left, right);
    }
  }
  return left;
}

Operand Compiler::logical(bool is_or, const Operand& left, int precedence) {
  const Operand result = out().truth(left);
  if (result.kind == Operand::kConstant) {
    const std::size_t start = out().mark();
    const Operand right = out().truth(binary(precedence + 1));
    if ((result.value->integer != 0) != is_or) return right;
    out().cut(start);
    return result;
  }
  const int end = out().new_label();
  out().jump_if(is_or, result, end);
  out().store(result, out().truth(binary(precedence + 1)));
  out().place(end);
  return result;
}

Operand Compiler::unary() {
  const Nesting nesting(*this);
  if (at("-") || at("+") || at("!") || at("~")) {
    const char sign = take().text[0];
    return out().unary(sign, unary());
  }
  if (at("++") || at("--")) {
    const std::string_view sign = take().text == "++" ? "+" : "-";
    const Operand target = unary();
    return assign(target, out().binary(sign, target, out().integer(1)));
  }
  if (accept("*")) return out().dereference(unary());
  if (accept("&")) {
    const Operand object = unary();
    if (!object.is_variable) fail("only a variable has an address; copy the value into one first");
    if (is_per_ray() && contents_.options.mcstas_rules && object.kind == Operand::kObject &&
        object.home == Operand::kStatics && object.size == 1 && !object.is_const) {
      throw SharedWriteError(out().here(), contents_.static_names.at(object.begin));
    }
    return out().address_of(object);
  }
  if (at("sizeof") || at("__cells_of")) return size_of(take().text != "sizeof");
  if (at("(") && starts_type(peek(1))) {
    take();
    const Type* type = type_name();
    expect(")");
    return out().convert(unary(), type);
  }
  return postfix();
}

Operand Compiler::size_of(bool in_cells) {
  const Type* type = nullptr;
  if (at("(") && starts_type(peek(1))) {
    take();
    type = type_name();
    expect(")");
  } else {
    const std::size_t start = out().mark();
    type = unary().type;
    out().cut(start);
  }
  if (type->cells == 0) fail(fmt::format("the size of {} is not known", type->name));
  return Operand::constant(types_.integer(8, true),
                           kernel::integer_cell(in_cells ? type->cells : type->bytes));
}

Operand Compiler::postfix() {
  Operand value = primary();
  for (;;) {
    if (accept("[")) {
      const bool is_const = value.is_const && value.type->kind == Type::kArray;
      const Operand array = out().load(value);
      const Operand index = out().load(expression());
      expect("]");
      if (array.type->kind != Type::kPointer)
        fail(fmt::format("a value of type {} has no elements", array.type->name));
      if (index.type->kind != Type::kInteger) {
        fail(fmt::format("an index must be a whole number, not {}; convert it with (int)", index.type->name));
      }
      value = out().dereference(out().binary("+", array, index));
      value.is_const = is_const;
    } else if (accept(".")) {
      value = member(value);
    } else if (accept("->")) {
      value = member(out().dereference(value));
    } else if (at("++") || at("--")) {
      const std::string_view sign = take().text == "++" ? "+" : "-";
      const Operand current = out().load(value);
      const Operand before = out().temporary(current.type);
      out().store(before, current);
      assign(value, out().binary(sign, before, out().integer(1)));
      value = before;
    } else {
      return value;
    }
  }
}

Operand Compiler::member(const Operand& record) {
  const std::string& name = expect_name();
  std::vector<std::string> known;
  for (const Member& candidate : record.type->members) {
    if (candidate.name == name) return out().part_of(record, candidate.type, candidate.cell);
    known.push_back(candidate.name);
  }
  const std::string remedy =
      record.type->kind == Type::kPointer ? " Write -> after a pointer" : did_you_mean(name, known);
  fail(fmt::format("{} has no member '{}'.{}", record.type->name, name, remedy));
}

Operand Compiler::primary() {
  if (peek().kind == Token::kNumber) return number(take().text);
  if (peek().kind == Token::kCharacter) return character(take());
  if (peek().kind == Token::kString) return string_literal();
  if (accept("(")) {
    const Operand value = expression();
    expect(")");
    return value;
  }
  if (accept("__shared")) {  // This looks past the names that hide a shared one.
    const std::string& name = expect_name();
    const auto found = contents_.globals.names.find(name);
    if (found == contents_.globals.names.end() || found->second.kind != Symbol::kValue) fail_unknown(name);
    return found->second.operand;
  }
  if (peek().kind != Token::kName) fail_expecting("a value");
  const std::string& name = take().text;
  return accept("(") ? call(name) : named_value(name);
}

std::int64_t Compiler::constant_integer(std::string_view purpose) {
  const Operand value = out().load(conditional());
  if (value.kind != Operand::kConstant || value.type->kind != Type::kInteger) {
    fail(fmt::format("{} must be a constant whole number", purpose));
  }
  return value.value->integer;
}

}  // namespace psim::script
