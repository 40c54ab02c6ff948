#include "lib/data/xraylib/atoms.hpp"

#include <fmt/core.h>
#include <xraylib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "kernels/core/photon.hpp"
#include "lib/base/error.hpp"

// Given no place for an error, xraylib returns 0 for whatever it lacks.
namespace psim::atoms {
namespace {

std::vector<Constituent> constituents_of(int count, const int* elements, const double* mass_fractions) {
  std::vector<Constituent> all;
  all.reserve(count);
  for (int i = 0; i < count; ++i) {
    if (CS_Photo(elements[i], 10, nullptr) == 0)
      throw InputError(fmt::format("xraylib has no cross-sections for element {}.", elements[i]));
    all.push_back({elements[i], mass_fractions[i], AtomicWeight(elements[i], nullptr)});
  }
  return all;
}

// xraylib numbers the lines of one shell in a row, downwards.
constexpr std::array<std::array<int, 2>, kShells> kLinesOfShell = {{{KL1_LINE, KP5_LINE},
                                                                    {L1L2_LINE, L1P5_LINE},
                                                                    {L2L3_LINE, L2Q1_LINE},
                                                                    {L3M1_LINE, L3Q1_LINE},
                                                                    {M1M2_LINE, M1P5_LINE},
                                                                    {M2M3_LINE, M2P5_LINE},
                                                                    {M3M4_LINE, M3Q1_LINE},
                                                                    {M4M5_LINE, M4P5_LINE},
                                                                    {M5N1_LINE, M5P5_LINE}}};

// The table of absorption has its edges up to 1 % from those of the shells. Bisection finds each jump.
double jump_near(int z, double edge) {
  double low = 0.985 * edge, high = 1.015 * edge;
  const auto rise = [&](double from, double to) {
    return CS_Photo(z, to, nullptr) * std::pow(to / from, 3) - CS_Photo(z, from, nullptr);
  };
  for (int step = 0; step < 20; ++step) {
    const double middle = (low + high) / 2;
    (rise(low, middle) > rise(middle, high) ? high : low) = middle;
  }
  return low;
}

}  // namespace

bool has_xraylib() { return true; }

Compound compound(const std::string& formula) {
  const std::unique_ptr<compoundData, decltype(&FreeCompoundData)> parsed(
      CompoundParser(formula.c_str(), nullptr), FreeCompoundData);
  if (parsed) {
    return {constituents_of(parsed->nElements, parsed->Elements, parsed->massFractions),
            parsed->nElements == 1 ? ElementDensity(parsed->Elements[0], nullptr) : 0};
  }
  const std::unique_ptr<compoundDataNIST, decltype(&FreeCompoundDataNIST)> named(
      GetCompoundDataNISTByName(formula.c_str(), nullptr), FreeCompoundDataNIST);
  if (!named) {
    throw InputError(
        "this is no chemical formula, such as SiO2, and none of NIST's names, such as \"Kapton Polyimide "
        "Film\".");
  }
  return {constituents_of(named->nElements, named->Elements, named->massFractions), named->density};
}

Compound element(int z) {
  const double whole = 1;
  return {constituents_of(1, &z, &whole), ElementDensity(z, nullptr)};
}

CrossSections cross_sections(int z, double energy) {
  double photoelectric = CS_Photo(z, energy, nullptr);
  if (photoelectric == 0) {
    // Below its table, the optical theorem gives the cross-section as 2 r_e lambda f''.
    constexpr double kSquareCentimetresPerMole = 6.02214179e7;  // This is for one square angstrom per atom.
    const double wavelength = 2 * kernel::kPi * kernel::kEnergyPerWavenumber / energy;
    photoelectric = 2 * kernel::kElectronRadius * wavelength * scattering_factors(z, energy).f2 *
                    kSquareCentimetresPerMole / AtomicWeight(z, nullptr);
  }
  return {photoelectric, CS_Rayl(z, energy, nullptr), CS_Compt(z, energy, nullptr)};
}

ScatteringFactors scattering_factors(int z, double energy) {
  return {z + Fi(z, energy, nullptr), std::abs(Fii(z, energy, nullptr))};
}

double form_factor(int z, double sine_per_wavelength) { return FF_Rayl(z, sine_per_wavelength, nullptr); }

double incoherent_function(int z, double sine_per_wavelength) {
  return SF_Compt(z, sine_per_wavelength, nullptr);
}

std::vector<double> edges(int z) {
  std::vector<double> all;
  for (int shell = K_SHELL; shell <= N7_SHELL; ++shell) {
    if (const double edge = EdgeEnergy(z, shell, nullptr); edge > 0)
      all.insert(all.end(), {edge, jump_near(z, edge)});
  }
  return all;
}

Shell shell_of(int z, int shell) {
  Shell found{EdgeEnergy(z, shell, nullptr), FluorYield(z, shell, nullptr)};
  for (int line = kLinesOfShell.at(shell)[0]; line >= kLinesOfShell.at(shell)[1]; --line) {
    const double energy = LineEnergy(z, line, nullptr), rate = RadRate(z, line, nullptr);
    if (energy <= 0 || rate <= 0) continue;
    // The line is as wide as its two levels together. The upper one is that whose edge fits its energy.
    int upper = shell + 1;
    const auto misfit = [&](int other) {
      return std::abs(found.edge - EdgeEnergy(z, other, nullptr) - energy);
    };
    for (int other = upper + 1; other <= N7_SHELL; ++other)
      upper = misfit(other) < misfit(upper) ? other : upper;
    found.lines.push_back(
        {line, energy, AtomicLevelWidth(z, shell, nullptr) + AtomicLevelWidth(z, upper, nullptr), rate});
  }
  return found;
}

double fluorescence(int z, const EmissionLine& line, double energy) {
  return CS_FluorLine_Kissel(z, line.number, energy, nullptr);
}

}  // namespace psim::atoms
