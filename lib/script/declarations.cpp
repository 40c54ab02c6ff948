// This part of the Compiler handles functions, variables and initial values.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lib/script/compiler.hpp"
#include "lib/script/interpreter.hpp"
#include "lib/script/library.hpp"

namespace psim::script {
namespace {

bool may_read_variables(const Instruction& instruction) {
  return instruction.op == Op::kLoadStatic || instruction.op == Op::kLoad || instruction.op == Op::kCall;
}

}  // namespace

// Finds each `name(...) {` in the source.
void Compiler::find_definitions() {
  std::vector<std::size_t> open;
  for (std::size_t i = 1; i + 1 < tokens_.size(); ++i) {
    if (tokens_[i].text == "(") open.push_back(i);
    if (tokens_[i].text != ")" || open.empty()) continue;
    if (tokens_[i + 1].text == "{") defined_here_.insert(tokens_[open.back() - 1].text);
    open.pop_back();
  }
}

void Compiler::declaration() {
  const Specifiers base = specifiers();
  if (accept(";")) return;
  do {
    const Declarator declared = declarator(base);
    if (declared.name.empty()) fail_expecting("a name");
    if (base.is_typedef) {
      if (declared.is_function) fail("scripts have no function types");
      declare(declared.name, {Symbol::kType, {Operand::kConstant, declared.type}});
    } else if (!declared.is_function) {
      define_variable(base, declared);
    } else if (at("{")) {
      return define_function(declared);
    } else if (!is_library_call(declared.name) ||
               (is_top_level() && !top_scope_->names.contains(declared.name))) {
      declare_function(declared);
    }
  } while (accept(","));
  end_statement();
}

Function& Compiler::declare_function(const Declarator& declared) {
  if (top_scope_ == nullptr || body_ != &script_body_) {
    fail(fmt::format("function '{}' must be declared in the setup, outside other functions", declared.name));
  }
  if (declared.type->kind == Type::kArray || (declared.type->cells == 0 && declared.type != types_.none())) {
    fail(fmt::format("a function cannot return {}", declared.type->name));
  }
  std::vector<const Type*> types;
  types.reserve(declared.parameters.size());
  for (const Declarator& parameter : declared.parameters) types.push_back(parameter.type);

  const int number = vocabulary_.is_library ? *find_library_function(declared.name)
                                            : static_cast<int>(contents_.functions.size());
  const auto [known, is_new] =
      top_scope_->names.emplace(declared.name, Symbol{Symbol::kFunction, {}, number});
  if (known->second.kind != Symbol::kFunction)
    fail(fmt::format("'{}' is declared twice; rename one of the two", declared.name));
  if (is_new && !vocabulary_.is_library) contents_.functions.emplace_back();
  Function& function = contents_.functions[known->second.function];
  if (is_new) {
    function.name = declared.name;
    function.number = number;
    function.result = declared.type;
    function.parameters = types;
  } else if (function.result != declared.type || function.parameters != types) {
    fail(fmt::format("function '{}' was declared with other types before", declared.name));
  }
  return function;
}

void Compiler::define_function(const Declarator& declared) {
  Function& function = declare_function(declared);
  if (function.is_defined) fail(fmt::format("function '{}' is defined twice", declared.name));
  if (!function.is_library && contents_.called_in_library.contains(declared.name)) {
    warn(out().here(),
         fmt::format("an earlier piece of the setup calls the library's '{}', not this one. Rename it.",
                     declared.name));
  }
  function.where = script_.where;
  Body body(contents_, function, line_);
  Body* const outer = std::exchange(body_, &body);
  body.scopes.emplace_back();
  const Operand result = out().temporary(function.result);
  for (const Declarator& parameter : declared.parameters) {
    if (parameter.name.empty()) fail(fmt::format("a parameter of '{}' has no name", declared.name));
    allocate(parameter, parameter.type, false);
  }
  out().clear(result);
  out().is_strict = out().is_strict && !vocabulary_.is_library;
  expect("{");
  block();
  out().finish();
  body_ = outer;
}

void Compiler::define_variable(const Specifiers& base, const Declarator& declared) {
  if (is_top_level()) return initialise(declared, true);
  if (base.is_static) return define_static(declared);
  if (!base.is_extern) initialise(declared, false);
}

// A static variable in a block gets its value once, during compilation.
void Compiler::define_static(const Declarator& declared) {
  Function setter;
  setter.where = script_.where;
  setter.slots = 1;
  Body body(contents_, setter, line_);
  Body* const outer = std::exchange(body_, &body);
  body.scopes.resize(outer->scopes.size() + 1);
  for (std::size_t i = 0; i < outer->scopes.size(); ++i) {
    body.scopes[i] = outer->scopes[i];
    std::erase_if(body.scopes[i].names, [](const auto& named) {
      return named.second.operand.is_variable && named.second.operand.home == Operand::kFrame;
    });
  }
  const Vocabulary vocabulary = std::exchange(vocabulary_, {});
  initialise(declared, true);
  vocabulary_ = vocabulary;
  if (top_scope_ != nullptr && std::ranges::any_of(setter.code, may_read_variables)) {
    fail(fmt::format(
        "static '{}' gets its value before the setup runs, so that must be a constant; remove 'static'",
        declared.name));
  }
  out().finish();
  body_ = outer;
  declare(declared.name, body.scopes.back().names.at(declared.name));
  run_before_rays(contents_, setter);
}

Operand Compiler::allocate(const Declarator& declared, const Type* type, bool is_shared) {
  if (type->cells == 0)
    fail(fmt::format("the size of '{}', of type {}, is not known", declared.name, type->name));
  if (is_top_level() && contents_.options.mcstas_rules && contents_.defined_outside.contains(declared.name)) {
    warn(out().here(), fmt::format("'{}' is a parameter, and psim takes the name to mean that everywhere. "
                                   "Remove this declaration.",
                                   declared.name));
    return Operand::variable(type, Operand::kFrame, out().temporary(type).cell());
  }
  // As in C, a shared variable may be declared again with the same type.
  if (const auto known = innermost_scope().names.find(declared.name);
      is_top_level() && known != top_scope_->names.end() && known->second.operand.is_variable &&
      known->second.operand.type == type && !known->second.operand.is_const) {
    return known->second.operand;
  }
  Operand variable = is_shared
                         ? Operand::variable(type, Operand::kStatics,
                                             contents_.add_static(declared.name, type->cells, out().here()))
                         : Operand::variable(type, Operand::kFrame, out().temporary(type).cell());
  variable.is_const = declared.is_const;
  declare(declared.name, {Symbol::kValue, variable});
  return variable;
}

void Compiler::initialise(const Declarator& declared, bool is_shared) {
  const Type* type = declared.type;
  const bool has_value = accept("=");
  const bool is_open = has_value && type->kind == Type::kArray && type->count == 0;
  Operand variable;
  if (!is_open) variable = allocate(declared, type, is_shared);
  std::vector<Initial> values;
  if (has_value) {
    if (type->kind == Type::kArray && !at("{") && peek().kind != Token::kString) fail_expecting("'{'");
    const int count = initial_value(type, 0, values);
    if (is_open) variable = allocate(declared, checked_array(type->element, count), is_shared);
  }
  const bool is_filled = values.size() == 1 && values[0].value.type == type;
  if (!is_shared && !is_filled) out().clear(variable);
  for (const Initial& initial : values) {
    out().store(out().part_of(variable, initial.value.type, initial.cell), initial.value);
  }
  if (variable.is_const && is_filled && values[0].value.kind == Operand::kConstant) {
    innermost_scope().names.at(declared.name).operand.value = values[0].value.value;
  }
}

// Reads the value of the object at `cell`. Returns the number of elements, if the object is an array.
int Compiler::initial_value(const Type* type, int cell, std::vector<Initial>& values) {
  const Nesting nesting(*this);
  const bool is_text = type->kind == Type::kArray && type->holds_characters();
  if (!pending_initial_ && accept("{")) {
    const bool is_single = type->is_scalar() || (is_text && peek().kind == Token::kString);
    const int count = is_single ? initial_value(type, cell, values) : initial_parts(type, cell, true, values);
    accept(",");
    if (!accept("}")) fail(fmt::format("expected a '}}' after the values that {} has room for", type->name));
    return count;
  }
  if (!pending_initial_ && is_text && peek().kind == Token::kString) {
    const std::string text = joined_strings();
    const auto length = static_cast<int>(text.size());
    if (type->count > 0 && length > type->count)
      fail(fmt::format("the string does not fit into {}", type->name));
    for (int i = 0; i < length; ++i) {
      values.push_back({cell + i, out().convert(Operand::constant(types_.integer(), character_cell(text[i])),
                                                type->element)});
    }
    return length + 1;
  }
  // C lets inner braces be left out, so only an expression's type tells whether it is a whole struct.
  if (type->kind != Type::kArray && !pending_initial_ &&
      (type->is_scalar() || peek().kind != Token::kString)) {
    pending_initial_ = assignment();
  }
  if (!type->is_scalar() && !(pending_initial_ && pending_initial_->type == type)) {
    return initial_parts(type, cell, false, values);
  }
  const Operand value = *std::exchange(pending_initial_, std::nullopt);
  values.push_back({cell, out().convert(value, type)});
  return 1;
}

int Compiler::initial_parts(const Type* type, int cell, bool is_braced, std::vector<Initial>& values) {
  const bool is_array = type->kind == Type::kArray;
  int room = is_array ? type->count : static_cast<int>(type->members.size());
  if (is_array && room == 0) room = kernel::kObjectCells / type->element->cells;
  int count = 0;
  for (int index = 0; pending_initial_ || !at("}");) {
    if (is_braced && (at(".") || at("["))) index = designated_index(type);
    if (index < 0 || index >= room)
      fail(fmt::format("there are more values than {} has room for", type->name));
    if (is_array) {
      initial_value(type->element, cell + index * type->element->cells, values);
    } else {
      initial_value(type->members[index].type, cell + type->members[index].cell, values);
    }
    count = std::max(count, ++index);
    if ((!is_braced && index == room) || !accept(",")) break;
  }
  return count;
}

// Reads `.member =` or `[index] =`.
int Compiler::designated_index(const Type* type) {
  std::int64_t index = 0;
  if (type->kind == Type::kArray) {
    expect("[");
    index = std::clamp<std::int64_t>(constant_integer("an index"), -1, kernel::kObjectCells);
    expect("]");
  } else {
    expect(".");
    const int cell = member(Operand::variable(type, Operand::kFrame, 0)).cell();
    while (type->members[index].cell != cell) ++index;
  }
  expect("=");
  return static_cast<int>(index);
}

}  // namespace psim::script
