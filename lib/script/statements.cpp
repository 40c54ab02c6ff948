// This part of the Compiler handles statements.
#include <fmt/core.h>

#include <utility>

#include "lib/script/compiler.hpp"

namespace psim::script {

void Compiler::statement() {
  const Nesting nesting(*this);
  case_labels();
  if (accept(";")) return;
  if (accept("{")) return block();
  if (accept("if")) return if_statement();
  if (accept("while")) return while_statement();
  if (accept("do")) return do_statement();
  if (accept("for")) return for_statement();
  if (accept("switch")) return switch_statement();
  if (accept("return")) return return_statement();
  if (accept("else")) fail("this 'else' has no 'if'");
  if (starts_type(peek())) return declaration();
  if (at("break") || at("continue")) {
    const std::string& word = take().text;
    const std::optional<int> label = word == "break" ? body_->break_label : body_->continue_label;
    if (!label) fail(fmt::format("this '{}' is not in a loop", word));
    out().jump(*label);
  } else {
    expression();
  }
  end_statement();
}

// A one-line script needs no semicolon.
void Compiler::end_statement() {
  if (!at_end()) expect(";");
}

void Compiler::block() {
  const int opening = line_;
  body_->scopes.emplace_back();
  for (case_labels(); !accept("}"); case_labels()) {
    if (at_end()) {
      line_ = opening;
      fail("this '{' has no closing '}'");
    }
    statement();
  }
  body_->scopes.pop_back();
}

void Compiler::case_labels() {
  while (at("case") || at("default")) {
    const bool is_default = take().text == "default";
    Switch* cases = body_->cases;
    if (cases == nullptr) fail("this case is not in a switch");
    const int label = out().new_label();
    if (is_default) {
      if (std::exchange(cases->default_label, label)) fail("this switch has two defaults");
    } else {
      const Operand value = out().convert(out().integer(constant_integer("a case"), 8), cases->type);
      if (!cases->labels.emplace(value.value->integer, label).second)
        fail("this switch has the same case twice");
    }
    expect(":");
    out().place(label);
  }
}

void Compiler::if_statement() {
  const int end = out().new_label();
  for (bool has_condition = true; has_condition;) {
    const int otherwise = out().new_label();
    expect("(");
    out().jump_if(false, expression(), otherwise);
    expect(")");
    statement();
    const bool has_else = accept("else");
    if (has_else) out().jump(end);
    out().place(otherwise);
    has_condition = has_else && accept("if");
    if (has_else && !has_condition) statement();
  }
  out().place(end);
}

// Compiles the body, and ends it with the label to which `continue` jumps.
void Compiler::loop_body(int end) {
  const int next = out().new_label();
  const std::optional<int> outer_break = std::exchange(body_->break_label, end);
  const std::optional<int> outer_continue = std::exchange(body_->continue_label, next);
  const int head = line_;
  statement();
  line_ = head;  // An endless loop is reported at its head.
  body_->break_label = outer_break;
  body_->continue_label = outer_continue;
  out().place(next);
}

// Compiles the rest of a loop whose test has been compiled since `start`.
void Compiler::loop(const Code& step, std::size_t start, int top, int end) {
  loop_body(end);
  out().paste(step);
  out().spend_since(start);
  out().jump(top);
  out().place(end);
}

void Compiler::while_statement() {
  const int top = out().new_label();
  const int end = out().new_label();
  const std::size_t start = out().mark();
  out().place(top);
  expect("(");
  out().jump_if(false, expression(), end);
  expect(")");
  loop({}, start, top, end);
}

void Compiler::do_statement() {
  const int top = out().new_label();
  const int end = out().new_label();
  const std::size_t start = out().mark();
  out().place(top);
  loop_body(end);
  expect("while");
  expect("(");
  const Operand condition = out().truth(expression());
  expect(")");
  if (condition.kind != Operand::kConstant || condition.value->integer != 0) {
    out().spend_since(start);
    out().jump_if(true, condition, top);
  }
  out().place(end);
  end_statement();
}

void Compiler::for_statement() {
  body_->scopes.emplace_back();
  expect("(");
  if (starts_type(peek())) {
    declaration();
  } else {
    if (!at(";")) expression();
    expect(";");
  }
  const int top = out().new_label();
  const int end = out().new_label();
  const std::size_t start = out().mark();
  out().place(top);
  if (!at(";")) out().jump_if(false, expression(), end);
  expect(";");
  const std::size_t before_step = out().mark();
  if (!at(")")) expression();
  expect(")");
  loop(out().cut(before_step), start, top, end);
  body_->scopes.pop_back();
}

void Compiler::switch_statement() {
  expect("(");
  const Operand selector = out().load(expression());
  expect(")");
  if (!selector.type->is_number()) fail(fmt::format("a switch needs a number, not {}", selector.type->name));
  Switch cases{types_.promoted(selector.type)};
  const int end = out().new_label();
  Switch* const outer_cases = std::exchange(body_->cases, &cases);
  const std::optional<int> outer_break = std::exchange(body_->break_label, end);
  const std::size_t start = out().mark();
  statement();
  body_->cases = outer_cases;
  body_->break_label = outer_break;

  const Code branches = out().cut(start);
  for (const auto& [value, label] : cases.labels) {
    const Operand wanted = Operand::constant(cases.type, kernel::integer_cell(value));
    out().jump_if(true, out().binary("==", selector, wanted), label);
  }
  out().jump(cases.default_label.value_or(end));
  out().paste(branches);
  out().place(end);
}

void Compiler::return_statement() {
  const Type* type = out().function().result;
  if (!at(";") && !at_end()) {
    const Operand value = expression();
    // McStas ignores what its own sections return.
    if (type->kind == Type::kVoid && value.type != type && body_ != &script_body_) {
      fail("a void function cannot return a value");
    }
    out().store(Operand::variable(type, Operand::kFrame, 0), out().convert(value, type));
  }
  out().emit(Op::kReturn);
  end_statement();
}

}  // namespace psim::script
