#include "lib/data/xraylib/atoms.hpp"

#include <fmt/core.h>
#include <xraylib.h>

#include <algorithm>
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

// xraylib numbers the lines of one shell in a row, downwards. The level that fills the vacancy goes up with
// them.
struct Series {
  Shell shell;
  int vacancy, first_line, last_line;
};
constexpr Series kSeries[] = {
    {Shell::kK, K_SHELL, KL1_LINE, KP5_LINE},     {Shell::kL1, L1_SHELL, L1L2_LINE, L1P5_LINE},
    {Shell::kL2, L2_SHELL, L2L3_LINE, L2Q1_LINE}, {Shell::kL3, L3_SHELL, L3M1_LINE, L3Q1_LINE},
    {Shell::kM, M1_SHELL, M1M2_LINE, M1P5_LINE},  {Shell::kM, M2_SHELL, M2M3_LINE, M2P5_LINE},
    {Shell::kM, M3_SHELL, M3M4_LINE, M3Q1_LINE},  {Shell::kM, M4_SHELL, M4M5_LINE, M4P5_LINE},
    {Shell::kM, M5_SHELL, M5N1_LINE, M5P5_LINE},
};

// These lines stand for several others, which are listed too.
bool is_sum_of_lines(int line) { return line == KO_LINE || line == KP_LINE; }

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
    if (const double edge = EdgeEnergy(z, shell, nullptr); edge > 0) all.push_back(edge);
  }
  return all;
}

std::vector<EmissionLine> emission_lines(int z) {
  std::vector<EmissionLine> lines;
  for (const Series& series : kSeries) {
    const double edge = EdgeEnergy(z, series.vacancy, nullptr);
    for (int line = series.first_line; line >= series.last_line; --line) {
      const double energy = LineEnergy(z, line, nullptr), rate = RadRate(z, line, nullptr);
      if (energy <= 0 || rate <= 0 || is_sum_of_lines(line)) continue;
      // The line is as wide as its two levels together. The upper one is that whose edge fits its energy.
      int upper = series.vacancy + 1;
      const auto misfit = [&](int shell) { return std::abs(edge - EdgeEnergy(z, shell, nullptr) - energy); };
      for (int shell = upper + 1; shell <= N7_SHELL; ++shell)
        upper = misfit(shell) < misfit(upper) ? shell : upper;
      const double width = AtomicLevelWidth(z, series.vacancy, nullptr) + AtomicLevelWidth(z, upper, nullptr);
      lines.push_back(
          {line, series.shell, energy, width, edge, rate * FluorYield(z, series.vacancy, nullptr)});
    }
  }
  return lines;
}

double fluorescence(int z, const EmissionLine& line, double energy) {
  return CS_FluorLine_Kissel(z, line.number, energy, nullptr);
}

}  // namespace psim::atoms
