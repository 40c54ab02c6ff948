// A material for X-rays is a formula, whose constants come from xraylib, or one of McXtrace's tables.
#pragma once

#include "kernels/xray/optical_constants.hpp"
#include "lib/components/arguments.hpp"
#include "lib/data/table.hpp"
#include "lib/data/xraylib/atoms.hpp"

namespace psim::xray {

inline constexpr double kAvogadro = 6.02214179e23;

struct Material {
  const Table* table = nullptr;  // If there is a table, it gives the constants.
  // A table has one constituent if its header names the element, and otherwise none.
  std::vector<atoms::Constituent> constituents;
  double density = 0;  // This is in g/cm^3, and is 0 if it is unknown.

  bool exists() const { return table != nullptr || !constituents.empty(); }
  // Returns the atoms of one constituent in a cubic angstrom.
  double number_density(const atoms::Constituent& constituent) const {
    return density * constituent.mass_fraction / constituent.atomic_weight * kAvogadro * 1e-24;
  }
};

// These crystals have the structure of diamond. The values are those at room temperature.
struct DiamondCrystal {
  int z;
  const char* symbol;
  double volume, debye_waller;  // angstrom^3 and angstrom^2
};
inline constexpr std::array<DiamondCrystal, 3> kDiamondCrystals{
    {{6, "C", 45.380, 0.142}, {14, "Si", 160.1826, 0.4632}, {32, "Ge", 181.12, 0.566}}};

inline constexpr ParameterType kDensityParameter =
    not_in_mcstas({"density", "g/cm^3", 0.0, kNonNegative,
                   "Density of the material; 0 for that of the element, NIST's compound or table"});

// Returns the material that a parameter names, which may be none, and may have no density.
Material named_material(const Arguments& arguments, std::string_view parameter);

// Does the same, but a density above 0 replaces the material's own. If it has neither, the message asks for
// `density_parameter`.
Material read_material(const Arguments& arguments, std::string_view parameter, double density,
                       std::string_view density_parameter = "density");

// Returns the material of a crystal, from its CIF file or the header of its list. It is none if that is not
// stated.
Material material_of_crystal(const Arguments& arguments, std::string_view parameter);

// Returns the density that a CIF file or list gives, or 0.
double density_of_crystal(const Arguments& arguments, std::string_view parameter);

// Returns energies in keV from `lowest` up, so many for each factor of e, and on both sides of each edge.
std::vector<double> energy_grid(const Material& material, double lowest, double per_log);

// Returns the attenuation coefficient in 1/m.
double attenuation_of(const Material& material, double energy);

kernel::OpticalConstants<double> make_optical_constants(const Arguments& arguments, const Material& material);

// Does both for a parameter and `density`. A type that refracts or reflects needs f1 and f2 too.
enum class Needs { kAttenuation, kRefraction };
kernel::OpticalConstants<double> read_optical_constants(const Arguments& arguments,
                                                        std::string_view parameter, Needs needs);
void require_refraction(const Arguments& arguments, std::string_view parameter, const Material& material);

}  // namespace psim::xray
