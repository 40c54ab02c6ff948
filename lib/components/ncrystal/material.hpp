// This header gives NCrystal's data of a crystal to components that do their own scattering.
#pragma once

#include <array>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

namespace psim {
class Arguments;
}

namespace psim::ncrystal {

// The reflections of a family have one spacing and one structure factor.
struct Family {
  double spacing = 0;    // Å
  double f_squared = 0;  // This is in barn for a unit cell, with the Debye-Waller factor.
  int multiplicity = 0;
  // These include both of a pair ±hkl. The list is empty if NCrystal lacks them.
  std::vector<std::array<int, 3>> hkl;
};

struct Material {
  std::array<double, 3> lengths{};  // These are a, b and c in Å.
  std::array<double, 3> angles{};   // These are alpha, beta and gamma in degrees.
  double cell_volume = 0;           // Å³
  int atoms = 0;                    // The cell has this many atoms.

  // The density is in atoms/Å³. It follows "density=" in the configuration, which leaves the cell as it is.
  double number_density = 0;

  double sigma_abs = 0;  // This is in barn per atom, at 2200 m/s.
  double sigma_inc = 0;  // This is in barn per atom.

  std::vector<Family> families;  // The families are sorted by falling spacing.
};

struct Element {
  double scattering_length = 0;         // The coherent length is in fm.
  double sigma_abs = 0, sigma_inc = 0;  // barn
  double mass = 0;                      // u

  double sigma_coh() const { return 0.04 * std::numbers::pi * scattering_length * scattering_length; }
};

// Returns the element with its natural isotopes; "D" and "T" are known too. A refusal names the parameter.
Element find_element(const Arguments& arguments, std::string_view parameter, const std::string& symbol);

// Returns the isotopes of an atomic number for which NCrystal has data.
std::vector<Element> find_isotopes(const Arguments& arguments, std::string_view parameter, int protons);

inline constexpr std::string_view kNcmatEnding = ".ncmat";

// Returns whether a parameter that could name a table holds a configuration, such as
// "Al_sg225.ncmat;temp=80K". Al.ncmat.laz is a table.
inline bool is_configuration(std::string_view text) {
  for (std::size_t at = 0; (at = text.find(kNcmatEnding, at)) != std::string_view::npos;) {
    at += kNcmatEnding.size();
    if (at == text.size() || text.find_first_of(";&> \t\r\n", at) == at) return true;
  }
  return text.find("::") != std::string_view::npos;
}

// Returns the crystal that a text parameter describes. Refuses a material that is not one crystalline phase.
Material read_material(const Arguments& arguments, std::string_view parameter);

}  // namespace psim::ncrystal
