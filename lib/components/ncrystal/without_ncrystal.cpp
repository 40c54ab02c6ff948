// This file replaces the others of its folder in a build without NCrystal.
#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/isotropic.hpp"
#include "lib/components/ncrystal/material.hpp"
#include "lib/components/ncrystal/medium.hpp"

namespace psim::ncrystal {
namespace {

constexpr std::string_view kAbsent =
    "this psim was built without NCrystal. Install it, and build psim again.";

}  // namespace

Material read_material(const Arguments& arguments, std::string_view parameter) {
  arguments.refuse(parameter, kAbsent);
}

Element find_element(const Arguments& arguments, std::string_view parameter, const std::string& /*symbol*/) {
  arguments.refuse(parameter, kAbsent);
}

std::vector<Element> find_isotopes(const Arguments& arguments, std::string_view parameter, int /*protons*/) {
  arguments.refuse(parameter, kAbsent);
}

std::shared_ptr<const Medium> read_medium(const Arguments& arguments, std::string_view parameter) {
  arguments.refuse(parameter, kAbsent);
}

std::optional<kernel::IsotropicMaterial<double>> tabulate_material(Arguments& arguments,
                                                                   std::string_view parameter,
                                                                   const std::string& /*cfg*/) {
  arguments.refuse(parameter, kAbsent);
}

}  // namespace psim::ncrystal
