#include "lib/components/compiled/unit.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace psim::compiled {
namespace {

std::shared_ptr<const Analysis> parameters_alone(const ComponentType& type) {
  Definition definition{.name = std::string(type.name)};
  for (const ParameterType& parameter : type.parameters) {
    const auto in_c = takes_text(parameter.domain)           ? CType::kString
                      : takes_whole_number(parameter.domain) ? CType::kInt
                      : parameter.domain == Domain::kList    ? CType::kVector
                                                             : CType::kDouble;
    definition.parameters.push_back({std::string(parameter.name), in_c});
  }
  return std::make_shared<const Analysis>(std::move(definition));
}

}  // namespace

void Unit::add(const std::string& name, const ComponentType& type,
               std::map<std::string, std::string> macros) {
  const auto is_it = [&](const Class& one) { return one.type == &type && one.macros == macros; };
  const auto number = static_cast<int>(std::ranges::find_if(classes, is_it) - classes.begin());
  if (number == std::ssize(classes)) {
    const bool is_first = std::ranges::count(classes, &type, &Class::type) == 0;
    classes.push_back({&type, type.compiled ? type.compiled : parameters_alone(type), std::move(macros),
                       is_first ? std::string(type.name) : fmt::format("{}_{}", type.name, number), number});
  }
  components.push_back({name, number});
}

Code Unit::code() const {
  Code all;
  const auto add_all = [&](std::initializer_list<const Code*> sections) {
    for (const Code* section : sections) all.insert(all.end(), section->begin(), section->end());
  };
  for (const Class& one : classes) {
    const Definition& type = one.analysis->definition;
    add_all({&type.share, &type.declare, &type.initialize, &type.trace, &type.save, &type.finally,
             &type.display});
  }
  add_all({&libraries, &declarations, &setup, &finally});
  for (const OwnCode& own : own_code) all.push_back(own.source);
  return all;
}

std::set<std::string> Unit::names() const { return names_in(code()); }

std::optional<std::pair<int, std::string>> tested_counter_in(const Unit& unit) {
  std::set<std::string> globals;
  for (const script::Source& piece : unit.declarations) {
    for (const Item& item : items_in(words_of(piece.text))) {
      for (const Item::Variable& variable : item.variables) globals.insert(item.words[variable.word].text);
    }
  }
  std::vector<Use> uses;
  for (const OwnCode& code : unit.own_code) {
    if (code.kind == OwnCode::Kind::kExpression) continue;
    const std::string text =
        code.kind == OwnCode::Kind::kCondition ? "if (" + code.source.text + ") SCATTER;" : code.source.text;
    std::ranges::copy(uses_in(words_of(text), globals).all, std::back_inserter(uses));
    if (std::string reason = tested_counter_among(uses); !reason.empty())
      return std::pair(code.component, reason);
  }
  return std::nullopt;
}

}  // namespace psim::compiled
