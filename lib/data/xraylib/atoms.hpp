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

// Returns the element by itself.
Compound element(int z);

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

// Returns the energies at which the cross-sections jump.
std::vector<double> edges(int z);

// The shells count from 0 for K, over L1 to L3, to M1 to M5.
inline constexpr int kShells = 9;

struct EmissionLine {
  int number;  // This is xraylib's.
  double energy;
  double width;  // This is the full width at half maximum of the Lorentzian, and is 0 where it is not known.
  double rate;   // The line has this share of its shell's photons.
};

struct Shell {
  double edge;
  double yield;  // A vacancy gives a photon by this chance.
  std::vector<EmissionLine> lines;
};
Shell shell_of(int z, int shell);

// Returns the cross-section for a photon of this energy to give one of the line, with all cascades.
double fluorescence(int z, const EmissionLine& line, double energy);

}  // namespace psim::atoms
