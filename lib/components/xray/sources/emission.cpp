#include "lib/components/xray/sources/emission.hpp"

#include "lib/data/lookup.hpp"
#include "lib/data/table.hpp"

namespace psim::xray {

ParameterTypes energy_parameters() {
  return {
      {"E0", "keV", 0.0, kNonNegative, "Middle of the band of energies"},
      {"dE", "keV", 0.0, kNonNegative, "Half width of that band"},
      {"randomphase", "1", 1.0, kFlag, "Gives each ray a random phase"},
      {"phase", "rad", 0.0, kAny, "The phase of all rays, without randomphase"},
  };
}

ParameterTypes wavelength_parameters(WavelengthSpread spread) {
  return {
      {"lambda0", "AA", 0.0, kNonNegative, "Middle of a band of wavelengths, if E0 is 0"},
      {"dlambda", "AA", 0.0, kNonNegative,
       spread == WavelengthSpread::kWhole ? "Whole width of that band" : "Half width of that band"},
  };
}

ParameterTypes spectrum_parameters() {
  return {
      {"gauss", "1", 0.0, kFlag, "Makes the band normal, with dE or dlambda as its standard deviation"},
      {"spectrum_file", "", "", kFile,
       "Table of weights, in place of the band: against keV if E0 is given, and otherwise against angstrom"},
  };
}

kernel::Emission<double> read_energies(const Arguments& arguments, double centre) {
  const bool is_random = arguments.flag("randomphase");
  return {.flux = 1,
          .centre = centre,
          .spread = arguments.number("dE"),
          .phase = is_random ? 0 : arguments.number("phase"),
          .phase_range = is_random ? 2 * kernel::kPi : 0};
}

kernel::Emission<double> read_band(const Arguments& arguments, WavelengthSpread spread, bool is_normal) {
  kernel::Emission<double> emission = read_energies(arguments, arguments.number("E0"));
  emission.is_normal = is_normal;
  if (arguments.flag("E0")) return emission;
  if (!arguments.flag("lambda0"))
    arguments.refuse("E0", "the source has no energy. Give E0 in keV, or lambda0 in angstrom.");
  emission.in_wavelength = true;
  emission.centre = arguments.number("lambda0");
  emission.spread = arguments.number("dlambda") / (spread == WavelengthSpread::kWhole && !is_normal ? 2 : 1);
  return emission;
}

void use_spectrum(const Arguments& arguments, const std::vector<double>& places,
                  const std::vector<double>& weights, kernel::Emission<double>& emission) {
  const auto [low, high] = std::ranges::minmax(places);
  if (low < 0 || std::ranges::min(weights) < 0)
    arguments.refuse("spectrum_file", "the table has a negative number. Remove that row.");
  emission.centre = (low + high) / 2;
  emission.spread = (high - low) / 2;
  emission.spectrum = make_curve(arguments.pools(), places, weights);
}

kernel::Emission<double> read_emission(const Arguments& arguments) {
  if (arguments.text("spectrum_file").empty())
    return read_band(arguments, WavelengthSpread::kWhole, arguments.flag("gauss"));
  kernel::Emission<double> emission = read_energies(arguments, 0);
  emission.in_wavelength = !arguments.flag("E0");
  const auto& spectrum = arguments.read<TabulatedFunction>("spectrum_file");
  use_spectrum(arguments, spectrum.x, spectrum.y, emission);
  return emission;
}

}  // namespace psim::xray
