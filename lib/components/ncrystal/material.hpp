// What NCrystal knows of a crystal, for components that do their own scattering.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace psim {
class Arguments;
}

namespace psim::ncrystal {

// Reflections with one spacing and one structure factor.
struct Family {
  double spacing = 0;    // Å
  double f_squared = 0;  // barn for a unit cell, with the Debye-Waller factor
  int multiplicity = 0;
  std::vector<std::array<int, 3>> hkl;  // every member, so both of a pair ±hkl; none if NCrystal lacks them
};

struct Material {
  std::array<double, 3> lengths{};  // a, b and c in Å
  std::array<double, 3> angles{};   // alpha, beta and gamma in degrees
  double cell_volume = 0;           // Å³
  int atoms = 0;                    // in the cell

  // Atoms/Å³. It follows "density=" in the configuration, which leaves the cell as it is.
  double number_density = 0;

  double sigma_abs = 0;  // barn for an atom, at 2200 m/s
  double sigma_inc = 0;  // barn for an atom

  std::vector<Family> families;  // by falling spacing
};

struct Element {
  double scattering_length = 0;         // coherent, in fm
  double sigma_abs = 0, sigma_inc = 0;  // barn
};

// With its natural isotopes; "D" and "T" are known too. A refusal blames the parameter.
Element find_element(const Arguments& arguments, std::string_view parameter, const std::string& symbol);

// Those of an atomic number for which NCrystal has data.
std::vector<Element> find_isotopes(const Arguments& arguments, std::string_view parameter, int protons);

inline constexpr std::string_view kNcmatEnding = ".ncmat";

// Whether a parameter that could name a table holds a configuration, such as "Al_sg225.ncmat;temp=80K".
// Al.ncmat.laz is a table.
inline bool is_configuration(std::string_view text) {
  for (std::size_t at = 0; (at = text.find(kNcmatEnding, at)) != std::string_view::npos;) {
    at += kNcmatEnding.size();
    if (at == text.size() || text.find_first_of(";&> \t\r\n", at) == at) return true;
  }
  return text.find("::") != std::string_view::npos;
}

// The crystal that a text parameter describes. Refuses a material that is not one crystalline phase.
Material read_material(const Arguments& arguments, std::string_view parameter);

}  // namespace psim::ncrystal
