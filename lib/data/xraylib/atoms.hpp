// These functions give what xraylib knows of atoms. Energies are in keV, and cross-sections in cm^2/g. In a
// psim that was built without xraylib, each throws an InputError.
#pragma once

#include <string>
#include <vector>

namespace psim::atoms {

bool has_xraylib();

struct Constituent {
  int z;
  double mass_fraction, atomic_weight;
};

struct Compound {
  std::vector<Constituent> constituents;
  double density = 0;  // This is in g/cm^3, and is 0 unless the compound is an element or one of NIST's.
};

// Reads a formula such as "SiO2", or the name of one of NIST's compounds. Throws an InputError otherwise.
Compound compound(const std::string& formula);

// The tables reach from here to there.
inline constexpr double kLowestEnergy = 0.001, kHighestEnergy = 800;

struct CrossSections {
  double photoelectric, rayleigh, compton;
};
CrossSections cross_sections(int z, double energy);

// These are the forward scattering factors in electrons: f1 = Z + f', and f2 = f'', which is positive.
struct ScatteringFactors {
  double f1, f2;
};
ScatteringFactors scattering_factors(int z, double energy);

// These two take sin(theta) / lambda in 1/angstrom. They return f0, and the incoherent scattering function.
double form_factor(int z, double sine_per_wavelength);
double incoherent_function(int z, double sine_per_wavelength);

// Returns the absorption edges, from the K edge down.
std::vector<double> edges(int z);

enum class Shell { kK, kL1, kL2, kL3, kM };

struct EmissionLine {
  int number;  // This is xraylib's.
  Shell shell;
  double energy;
  double width;  // This is the full width at half maximum of the Lorentzian, and is 0 where it is not known.
  double edge;
  double yield;  // A vacancy in the shell gives so many photons of the line.
};
std::vector<EmissionLine> emission_lines(int z);

// Returns the cross-section for a photon of this energy to give one of the line, with all cascades.
double fluorescence(int z, const EmissionLine& line, double energy);

}  // namespace psim::atoms
