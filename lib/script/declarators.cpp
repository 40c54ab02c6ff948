// This part of the Compiler reads types.
#include <fmt/core.h>

#include <algorithm>

#include "lib/script/compiler.hpp"
#include "lib/script/library.hpp"

namespace psim::script {
namespace {

constexpr int kMostDerivations = 16;

int derivations_in(const Type* type) {
  int count = 0;
  for (; type->element != nullptr; type = type->element) ++count;
  return count;
}

}  // namespace

bool Compiler::starts_type(const Token& token) const {
  return token.kind == Token::kName &&
         (is_basic_type(token.text) || is_qualifier(token.text) || token.text == "struct" ||
          token.text == "enum" || find_type(token.text) != nullptr);
}

Compiler::Specifiers Compiler::specifiers() {
  const Nesting nesting(*this);
  Specifiers result;
  std::vector<std::string> words;
  for (;;) {
    const std::string& word = peek().text;
    if (is_qualifier(word)) {
      take();
      result.is_const = result.is_const || word == "const";
      result.is_static = result.is_static || word == "static";
      result.is_extern = result.is_extern || word == "extern";
      result.is_typedef = result.is_typedef || word == "typedef";
    } else if (is_basic_type(word) && result.type == nullptr) {
      words.push_back(take().text);
    } else if (result.type != nullptr || !words.empty()) {
      break;
    } else if (accept("struct")) {
      result.type = struct_type();
    } else if (accept("enum")) {
      result.type = enum_type();
    } else {
      if (peek().kind != Token::kName) fail_expecting("a type");
      result.type = find_type(take().text);
      if (result.type == nullptr && find_symbol(word) != nullptr)
        fail(fmt::format("'{}' is not a type", word));
      if (result.type == nullptr) fail_unknown(word);
    }
  }
  if (result.type == nullptr) result.type = basic_type(words);
  return result;
}

const Type* Compiler::basic_type(const std::vector<std::string>& words) {
  const auto has = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
  if (has("void")) return types_.none();
  if (has("_Bool")) return types_.boolean();
  if (has("double") || has("float")) return types_.real(has("float") ? 4 : 8);
  return types_.integer(has("char") ? 1 : has("short") ? 2 : has("long") ? 8 : 4, has("unsigned"));
}

const Type* Compiler::struct_type() {
  const std::string tag = at("{") ? "" : expect_name();
  if (!at("{")) {
    for (const Scope* scope : visible_scopes()) {
      if (const auto found = scope->structs.find(tag); found != scope->structs.end()) return found->second;
    }
  }
  Type*& known = innermost_scope().structs[tag];
  if (known == nullptr || tag.empty()) known = types_.new_struct(tag);
  Type* const record = known;
  if (accept("{")) {
    std::vector<Member> members = struct_members();
    if (record->cells > 0) fail(fmt::format("{} is defined twice", record->name));
    Types::complete(*record, std::move(members));
  }
  return record;
}

std::vector<Member> Compiler::struct_members() {
  std::vector<Member> members;
  int cells = 0;
  do {
    const Specifiers base = specifiers();
    do {
      const Declarator declared = declarator(base);
      if (declared.name.empty()) fail_expecting("a name");
      if (declared.is_function || declared.type->cells == 0) {
        fail(fmt::format("member '{}' must be a variable of known size", declared.name));
      }
      cells += declared.type->cells;
      if (cells > kernel::kObjectCells)
        fail(fmt::format("a struct holds at most {} values", kernel::kObjectCells));
      members.push_back({declared.name, declared.type, 0});
    } while (accept(","));
    expect(";");
    while (at(";")) take();
  } while (!accept("}"));
  return members;
}

const Type* Compiler::enum_type() {
  if (!at("{")) expect_name();
  if (accept("{")) {
    int next = 0;
    do {
      const std::string& name = expect_name();
      if (accept("=")) next = static_cast<int>(constant_integer("an enum's value"));
      declare(name, {Symbol::kValue, out().integer(next)});
      next = static_cast<int>(next + 1LL);
    } while (accept(",") && !at("}"));
    expect("}");
  }
  return types_.integer();
}

Compiler::Declarator Compiler::declarator(const Specifiers& base) {
  const Nesting nesting(*this);
  Declarator result{"", base.type, base.is_const};
  const auto count_stars = [&] {
    int stars = 0;
    for (; accept("*"); ++stars) {
      if (stars == kMostDerivations) fail("this type has too many '*'");
      result.is_const = false;
      while (is_qualifier(peek().text)) result.is_const = take().text == "const" || result.is_const;
    }
    return stars;
  };
  const auto add_stars = [&](int stars) {
    for (int i = 0; i < stars; ++i) result.type = types_.pointer_to(result.type);
  };
  add_stars(count_stars());
  const bool is_enclosed = at("(") && peek(1).text == "*" && accept("(");  // An example is double (*rows)[3].
  const int inner_stars = count_stars();
  if (peek().kind == Token::kName) result.name = take().text;
  if (is_enclosed) expect(")");
  if (accept("(")) {
    if (is_enclosed) fail("scripts have no pointers to functions; use a switch");
    result.is_function = true;
    result.parameters = parameters();
  } else {
    result.type = array_suffixes(result.type);
    add_stars(inner_stars);
  }
  if (derivations_in(result.type) > kMostDerivations) fail("this type has too many '*' and '[]'");
  return result;
}

const Type* Compiler::array_suffixes(const Type* element) {
  const Nesting nesting(*this);
  if (!accept("[")) return element;
  const bool is_open = at("]");
  const std::int64_t count =
      is_open ? 0 : constant_integer("the size of an array, unless it comes from malloc,");
  if (!is_open && count <= 0) fail(fmt::format("an array cannot have {} elements", count));
  expect("]");
  return checked_array(array_suffixes(element), count);
}

const Type* Compiler::checked_array(const Type* element, std::int64_t count) {
  if (element->cells == 0) fail(fmt::format("an array's elements cannot be of type {}", element->name));
  if (count > kernel::kObjectCells / element->cells) {
    fail(fmt::format("an array holds at most {} values", kernel::kObjectCells));
  }
  return types_.array_of(element, static_cast<int>(count));
}

std::vector<Compiler::Declarator> Compiler::parameters() {
  std::vector<Declarator> list;
  if (at("void") && peek(1).text == ")") take();
  if (!at(")")) {
    do {
      if (accept("...")) fail("a function must have a fixed number of parameters");
      Declarator parameter = declarator(specifiers());
      if (parameter.type->kind == Type::kArray) {
        parameter.type = types_.pointer_to(parameter.type->element);
        parameter.is_const = false;
      }
      if (parameter.is_function || parameter.type->cells == 0) {
        fail(fmt::format("parameter '{}' must be a variable of known size", parameter.name));
      }
      list.push_back(std::move(parameter));
    } while (accept(","));
  }
  expect(")");
  return list;
}

const Type* Compiler::type_name() {
  const Declarator declared = declarator(specifiers());
  if (!declared.name.empty() || declared.is_function) fail("a type alone is needed here");
  return declared.type;
}

}  // namespace psim::script
