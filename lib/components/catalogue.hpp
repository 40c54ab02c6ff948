#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/base/error.hpp"
#include "lib/components/component_type.hpp"
#include "lib/instrument/instrument.hpp"

namespace psim {

// This ends the message for a type that is nowhere.
std::string where_types_are(Particle particle);

// The component types that an instrument may name. To give it more, copy the built-in catalogue, add to the
// copy, and put that in Instrument::catalogue.
class Catalogue {
 public:
  explicit Catalogue(Particle particle) : particle_(particle) {}
  static const Catalogue& built_in(Particle particle = Particle::kNeutron);

  // The type takes the place of one that has the same name.
  void add(ComponentType type);
  // An entry only points to its texts, so this keeps one made at run time for the life of the catalogue.
  std::string_view keep(std::string text);

  // Returns the types in the order in which they were added.
  std::vector<const ComponentType*> types() const;
  // Returns null if there is no such type.
  const ComponentType* find(std::string_view name) const;
  // Throws an InputError that offers the nearest name if there is no such type.
  const ComponentType& at(std::string_view name, const Location& where = {}) const;
  // Returns " Did you mean 'Guide'?", or nothing.
  std::string nearest_hint(std::string_view name) const;

 private:
  static Catalogue for_neutrons();
  static Catalogue for_photons();

  Particle particle_;
  std::vector<std::shared_ptr<const ComponentType>> types_;
  std::vector<std::shared_ptr<const std::string>> texts_;
};

const Catalogue& catalogue_of(const Instrument& instrument);

// Returns the built-in Arm, which stands in wherever the chain needs a link that does nothing.
const ComponentType& plain_arm();
Kernel arm_kernel();

}  // namespace psim
