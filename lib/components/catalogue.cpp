#include "lib/components/catalogue.hpp"

#include <fmt/core.h>

namespace psim {

std::string where_types_are(Particle particle) {
  return fmt::format("For a .comp file, name its folder with -I, or set {}.", names_of(particle).variable);
}

void Catalogue::add(ComponentType type) {
  std::erase_if(types_, [&](const auto& known) { return known->name == type.name; });
  types_.push_back(std::make_shared<const ComponentType>(std::move(type)));
}

std::string_view Catalogue::keep(std::string text) {
  return *texts_.emplace_back(std::make_shared<const std::string>(std::move(text)));
}

std::vector<const ComponentType*> Catalogue::types() const {
  std::vector<const ComponentType*> all;
  all.reserve(types_.size());
  for (const auto& type : types_) all.push_back(type.get());
  return all;
}

const ComponentType* Catalogue::find(std::string_view name) const {
  for (const auto& type : types_) {
    if (type->name == name) return type.get();
  }
  return nullptr;
}

const ComponentType& Catalogue::at(std::string_view name, const Location& where) const {
  if (const ComponentType* type = find(name)) return *type;
  throw InputError(where, fmt::format("there is no component type '{}'; `psim components{}` lists them.{} {}",
                                      name, particle_ == Particle::kXray ? " --particle xray" : "",
                                      nearest_hint(name), where_types_are(particle_)));
}

std::string Catalogue::nearest_hint(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(types_.size());
  for (const auto& type : types_) names.emplace_back(type->name);
  return did_you_mean(name, names);
}

const Catalogue& catalogue_of(const Instrument& instrument) {
  return instrument.catalogue ? *instrument.catalogue : Catalogue::built_in(instrument.particle);
}

const ComponentType& plain_arm() { return Catalogue::built_in().at("Arm"); }

}  // namespace psim
