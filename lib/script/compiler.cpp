#include "lib/script/compiler.hpp"

#include <fmt/core.h>

#include "kernels/script/natives.hpp"
#include "lib/script/library.hpp"

namespace psim::script {
namespace {

constexpr int kDeepestNesting = 400;
constexpr int kMostUservarCells = 4096;
constexpr std::size_t kMostExpandedTokensInAll = 10000000;

}  // namespace

Compiler::Nesting::Nesting(Compiler& compiler) : depth_(compiler.depth_) {
  if (++depth_ > kDeepestNesting) compiler.fail("the text is nested too deeply; split it up");
}

Compiler::Compiler(Contents& contents, const Location& where, Tokens tokens)
    : contents_(contents), types_(contents.types) {
  script_.where = where;
  script_.result = types_.none();
  script_.slots = 1;  // Slot 0 holds the result, whose type is known last.
  set_tokens(std::move(tokens));
}

Compiler::Compiler(Contents& contents, const Source& source, const Vocabulary& vocabulary)
    : Compiler(contents, source.where, {}) {
  vocabulary_ = vocabulary;
  Source written = source;
  if (!contents.options.plain_c && !vocabulary.is_library) written.text = with_real_fractions(source.text);
  contents.has_fractions = contents.has_fractions || written.text != source.text;
  const auto holds = [&](Tokens condition) {
    Compiler compiler(contents, source.where, std::move(condition));
    compiler.out().is_strict = false;
    const bool result = compiler.constant_integer("the condition of #if") != 0;
    if (!compiler.at_end()) compiler.fail_expecting("the end of the line");
    return result;
  };
  const auto inherited = [this](const std::string& name) { return inherited_macro(name); };
  set_tokens(preprocess(written, {inherited, holds, vocabulary.carried_conditions}, macro_changes_));
  if ((contents.expanded_tokens += macro_changes_.expanded_tokens) > kMostExpandedTokensInAll) {
    throw InputError(source.where,
                     "in the scripts and expressions up to here, macros expand to too much text; use a "
                     "function or a variable");
  }
}

void Compiler::set_tokens(Tokens tokens) {
  tokens_ = std::move(tokens);
  for (const Token& token : tokens_) {
    if (token.kind == Token::kInvalid)
      throw UnsupportedError(below(script_.where, token.line), fault_in(token.text));
  }
  tokens_.push_back({Token::kEnd, "", tokens_.empty() ? 0 : tokens_.back().line});
}

const Macro* Compiler::inherited_macro(const std::string& name) const {
  if (!vocabulary_.is_library) {
    if (const auto own = contents_.macros.find(name); own != contents_.macros.end()) return &own->second;
  }
  const Macro* macro =
      library_macro(name, vocabulary_.is_library ? Particle::kNeutron : contents_.options.particle);
  if (macro == nullptr || vocabulary_.is_library) return macro;
  const bool is_hidden =
      contents_.globals.names.contains(name) || contents_.uservars.names.contains(name) || find_binding(name);
  return is_hidden && !macro->takes_arguments ? nullptr : macro;
}

const Token& Compiler::take() {
  const Token& token = peek();
  line_ = token.line;
  if (token.kind != Token::kEnd) ++next_;
  return token;
}

bool Compiler::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Compiler::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

const std::string& Compiler::expect_name() {
  if (peek().kind != Token::kName) fail_expecting("a name");
  return take().text;
}

void Compiler::fail_expecting(std::string_view wanted) {
  // A missing semicolon belongs to the line before the token that shows it.
  if (wanted != "';'") line_ = peek().line;
  fail(at_end() ? fmt::format("expected {} at the end", wanted)
                : fmt::format("expected {} before '{}'", wanted, peek().text));
}

Function Compiler::finish(const Operand& result) {
  script_.result = result.type;
  out().store(Operand::variable(result.type, Operand::kFrame, 0), result);
  out().finish();
  return std::move(script_);
}

Function Compiler::compile_setup(Scope& scope) {
  top_scope_ = &scope;
  find_definitions();
  while (!at_end()) statement();
  for (const std::string& name : macro_changes_.undefined) contents_.macros.erase(name);
  for (auto& [name, macro] : macro_changes_.defined) contents_.macros[name] = std::move(macro);
  return finish(out().integer(1));
}

Operand Compiler::whole_expression() {
  body_->scopes.emplace_back();
  // The comma operator is refused, since 1,5 is more likely meant as a decimal number than as 5.
  const Operand value = out().load(assignment());
  if (at(",")) fail("a comma cannot stand here; the decimal mark is a point");
  if (!at_end()) fail_expecting("an operator");
  return value;
}

Function Compiler::compile_expression(bool wants_whole_number) {
  runs_once_ = true;
  const Operand value = whole_expression();
  if (!wants_whole_number) out().refuse_remainder(value);
  if (value.kind == Operand::kConstant && value.type->kind == Type::kPointer) return finish(out().integer(0));
  if (!(value.type->kind == Type::kPointer ? value.type->element : value.type)->is_number()) {
    fail(fmt::format("a number or a string is needed here, not a value of type {}", value.type->name));
  }
  return finish(value);
}

Function Compiler::compile_condition() { return finish(out().truth(whole_expression())); }

Function Compiler::compile_statements() {
  body_->scopes.emplace_back();
  out().store(Operand::variable(types_.integer(), Operand::kFrame, 0), out().integer(1));
  while (!at_end()) statement();
  out().finish();
  script_.result = types_.integer();  // The type is set only now, so that a `return` leaves the result true.
  return std::move(script_);
}

void Compiler::compile_uservars() {
  top_scope_ = &contents_.uservars;
  do {
    const Specifiers base = starts_type(peek()) ? specifiers() : Specifiers{types_.real()};
    do {
      const Declarator declared = declarator(base);
      if (declared.name.empty()) fail_expecting("a name");
      if (declared.is_function || declared.type->cells == 0) {
        fail(fmt::format("uservar '{}' must be a variable of known size", declared.name));
      }
      if (is_ray_name(declared.name, contents_.options.particle))
        fail(fmt::format("every ray has '{}' already; choose another name", declared.name));
      if (at("=")) fail(fmt::format("uservar '{}' starts at 0; give it a value in an extend", declared.name));
      if (contents_.uservar_cells + declared.type->cells > kMostUservarCells) {
        fail(fmt::format("uservars can hold at most {} values in all", kMostUservarCells));
      }
      const int cell = kernel::kRayCells + contents_.uservar_cells;
      declare(declared.name, {Symbol::kValue, Operand::variable(declared.type, Operand::kRay, cell)});
      contents_.uservar_order.push_back(declared.name);
      contents_.uservar_cells += declared.type->cells;
    } while (accept(","));
    end_statement();
  } while (!at_end());
}

const Function& library_function(Contents& contents, const std::string& name) {
  const int number = *find_library_function(name);
  Function& function = contents.functions[number];
  if (!function.is_library) {
    function.is_library = true;
    function.number = number;
    const Source source{std::string(library_functions()[number].text), {"psim's library"}};
    Compiler(contents, source, {nullptr, nullptr, true}).compile_setup(contents.library);
  }
  return function;
}

}  // namespace psim::script
