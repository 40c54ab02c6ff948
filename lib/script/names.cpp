// The Compiler looks a name up from the inside out: in blocks, the ray, uservars, the component's bindings,
// shared names and the library.
#include <fmt/core.h>

#include <algorithm>

#include "kernels/script/natives.hpp"
#include "lib/script/compiler.hpp"
#include "lib/script/library.hpp"

namespace psim::script {

std::vector<const Scope*> Compiler::visible_scopes() const {
  std::vector<const Scope*> scopes;
  scopes.reserve(body_->scopes.size() + 2);
  for (const Scope& scope : body_->scopes) scopes.push_back(&scope);
  std::ranges::reverse(scopes);
  if (!vocabulary_.is_library) scopes.push_back(&contents_.globals);
  scopes.push_back(&contents_.library);
  return scopes;
}

const Symbol* Compiler::find_symbol(const std::string& name) const {
  for (const Scope* scope : visible_scopes()) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) return &found->second;
  }
  return nullptr;
}

std::optional<int> Compiler::find_binding(const std::string& name) const {
  if (vocabulary_.bindings == nullptr) return std::nullopt;
  for (std::size_t i = 0; i < vocabulary_.bindings->size(); ++i) {
    if ((*vocabulary_.bindings)[i].name == name) return static_cast<int>(i);
  }
  return std::nullopt;
}

const Type* Compiler::find_type(const std::string& name) const {
  const Symbol* symbol = find_symbol(name);
  if (symbol == nullptr || symbol->kind != Symbol::kType || find_binding(name)) return nullptr;
  return symbol->operand.type;
}

void Compiler::declare(const std::string& name, const Symbol& symbol) {
  const auto [known, is_new] = innermost_scope().names.emplace(name, symbol);
  const bool repeats_type = symbol.kind == Symbol::kType && known->second.kind == Symbol::kType &&
                            symbol.operand.type == known->second.operand.type;
  if (!is_new && !repeats_type) fail(fmt::format("'{}' is declared twice; rename one of the two", name));
}

Operand Compiler::named_value(const std::string& name) {
  const bool is_local =
      std::ranges::any_of(body_->scopes, [&](const Scope& scope) { return scope.names.contains(name); });
  if (!is_local) {
    // An output may be named as the member of a struct, as VarSqw.type is.
    if (const auto member = is_per_ray() && at(".") ? ray_value(name + '.' + peek(1).text) : std::nullopt) {
      take();
      take();
      return *member;
    }
    if (const std::optional<Operand> value = is_per_ray() ? ray_value(name) : std::nullopt) return *value;
    if (const std::optional<int> index = find_binding(name)) return binding_value(*index);
  }
  const Symbol* symbol = find_symbol(name);
  if (symbol != nullptr && symbol->kind == Symbol::kValue) return symbol->operand;
  if (symbol != nullptr && symbol->kind == Symbol::kType)
    fail(fmt::format("'{}' is a type, not a value", name));
  if (symbol != nullptr || is_library_call(name)) {
    fail(fmt::format("'{0}' is a function; call it as {0}(...)", name));
  }
  const std::optional<double> constant = library_constant(name);
  if (!constant) throw UnknownNameError(out().here(), explain_unknown(name));
  return Operand::constant(types_.real(), kernel::real_cell(*constant));
}

std::optional<Operand> Compiler::ray_value(const std::string& name) {
  for (const RayName& field : ray_names(contents_.options.particle)) {
    if (field.name != name) continue;
    const Type* type = field.integer_bytes > 0 ? types_.integer(field.integer_bytes) : types_.real();
    Operand value = Operand::variable(type, Operand::kRay, field.cell);
    value.is_const = field.cell == kernel::kCellSource;
    return value;
  }
  if (const auto found = contents_.uservars.names.find(name); found != contents_.uservars.names.end()) {
    return found->second.operand;
  }
  const std::vector<std::string>& outputs = *vocabulary_.outputs;
  const auto index = static_cast<std::size_t>(std::ranges::find(outputs, name) - outputs.begin());
  if (index >= std::min<std::size_t>(outputs.size(), kernel::kRayOutputs)) return std::nullopt;
  return Operand::variable(types_.real(), Operand::kRay, kernel::kCellOutputs + static_cast<int>(index));
}

Operand Compiler::binding_value(int index) {
  const Value& value = (*vocabulary_.bindings)[index].value;
  const Type* type = contents_.type_of(value);
  if (is_per_ray()) {
    const auto read = std::ranges::find(bindings_read_, index);
    const auto number = static_cast<int>(read - bindings_read_.begin());
    if (read == bindings_read_.end()) bindings_read_.push_back(index);
    return out().emit_value(type, Op::kLoadBinding, number);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    const kernel::Pointer pointer = contents_.add_string(*text, 0, out().here());
    return {Operand::kAddress, type, Operand::kHeap, pointer.begin, pointer.size};
  }
  return Operand::constant(type, contents_.cell_of(value, 0, script_.where));
}

// Reads the arguments of COMP_GETPAR.
Operand Compiler::component_value() {
  const std::string component = expect_name();
  expect(",");
  const std::string parameter = expect_name();
  expect(")");
  if (const std::optional<int> index = find_binding(component + '.' + parameter))
    return binding_value(*index);
  throw ComponentQuery(out().here(), component, parameter);
}

// Fails at once for a name that means something elsewhere.
std::string Compiler::explain_unknown(const std::string& name) {
  if (is_keyword(name)) fail(fmt::format("'{}' is a word of C, and cannot stand here", name));
  if (const std::string refusal = why_refused(name); !refusal.empty()) fail(refusal);
  if (is_ray_name(name, contents_.options.particle) && name.starts_with("__")) {
    fail("ABSORB, PROP_DT and their like need a ray, so they can stand only in an extend");
  }
  std::vector<std::string> known = library_names();
  std::vector<const Scope*> scopes = visible_scopes();
  if (is_per_ray()) {
    scopes.push_back(&contents_.uservars);
    for (const RayName& field : ray_names(contents_.options.particle)) known.emplace_back(field.name);
    known.insert(known.end(), vocabulary_.outputs->begin(), vocabulary_.outputs->end());
  } else if (is_ray_name(name, contents_.options.particle) || contents_.uservars.names.contains(name)) {
    fail(fmt::format("unknown name '{0}'. A ray's '{0}' exists only in a when or an extend", name));
  }
  std::vector<std::string> own;
  for (const Scope* scope : scopes) {
    for (const auto& named : scope->names) own.push_back(named.first);
  }
  for (const auto& macro : contents_.macros) own.push_back(macro.first);
  if (vocabulary_.bindings != nullptr) {
    for (const Binding& binding : *vocabulary_.bindings) own.push_back(binding.name);
  }
  std::ranges::sort(own);
  own.insert(own.end(), known.begin(), known.end());  // The user's own names win a tie.
  return fmt::format("unknown name '{}'.{}", name, did_you_mean(name, own));
}

}  // namespace psim::script
