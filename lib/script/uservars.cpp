#include "lib/script/uservars.hpp"

#include <fmt/core.h>

#include "lib/script/contents.hpp"

namespace psim::script {
namespace {

std::string scalar_name_of(const Type& type) { return type.kind == Type::kPointer ? "void*" : type.name; }

std::string declaration_of(const Type& type, const std::string& name) {
  if (type.kind == Type::kArray)
    return declaration_of(*type.element, fmt::format("{}[{}]", name, type.count));
  if (type.is_scalar()) return scalar_name_of(type) + ' ' + name;
  if (type.name == "struct Coords") return "Coords " + name;
  std::string members;
  for (const Member& member : type.members) members += declaration_of(*member.type, member.name) + "; ";
  return fmt::format("struct {{ {}}} {}", members, name);
}

void list_scalars(const Type& type, const std::string& path, int cell,
                  std::vector<UservarInC::Scalar>& scalars) {
  if (type.is_scalar()) return scalars.push_back({path, cell, scalar_name_of(type)});
  for (int i = 0; i < type.count; ++i)
    list_scalars(*type.element, fmt::format("{}[{}]", path, i), cell + i * type.element->cells, scalars);
  for (const Member& member : type.members)
    list_scalars(*member.type, path + '.' + member.name, cell + member.cell, scalars);
}

}  // namespace

std::vector<UservarInC> uservars_in_c(const Program& program) {
  std::vector<UservarInC> all;
  for (const std::string& name : program.uservar_names()) {
    const Operand& variable = program.contents().uservars.names.at(name).operand;
    all.push_back({name, declaration_of(*variable.type, name), variable.type->is_number()});
    list_scalars(*variable.type, name, variable.cell() - kernel::kRayCells, all.back().scalars);
  }
  return all;
}

}  // namespace psim::script
