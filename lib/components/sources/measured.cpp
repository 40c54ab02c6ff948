#include "lib/components/sources/measured.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "lib/data/lookup.hpp"
#include "lib/data/table.hpp"

namespace psim {
namespace {

// A measurement less its background may dip below zero.
std::vector<double> without_negatives(std::vector<double> flux, const Arguments& arguments,
                                      const Table& table) {
  if (*std::min_element(flux.begin(), flux.end()) < 0)
    arguments.warn(fmt::format("{} has negative fluxes, which count as 0.", table.path));
  for (double& value : flux) value = std::max(value, 0.0);
  return flux;
}

// Zero counts as a tenth of the least flux that there is.
void take_logarithms(std::vector<double>& flux) {
  double least = std::numeric_limits<double>::infinity();
  for (const double value : flux) least = value > 0 ? std::min(least, value) : least;
  for (double& value : flux) value = std::log(std::max(value, least / 10));
}

std::vector<double> bin_centres(double low, double high, std::size_t bins) {
  const double half_bin = (high - low) / static_cast<double>(2 * bins);
  return evenly_spaced(low + half_bin, high - half_bin, bins);
}

}  // namespace

MeasuredFlux read_measured_flux(const Arguments& arguments) {
  const auto& spectrum = arguments.read<TabulatedFunction>("flux_file");
  const auto [shortest, longest] = std::minmax_element(spectrum.x.begin(), spectrum.x.end());
  if (*shortest == *longest || *longest <= 0) {
    arguments.refuse("flux_file", "its first column spans no wavelengths. Give rows of wavelength and flux.");
  }
  std::vector<double> flux = without_negatives(spectrum.y, arguments, spectrum.table);
  if (*std::max_element(flux.begin(), flux.end()) == 0)
    arguments.refuse("flux_file", "its second column has no flux above 0. Is it the right file?");
  if (!arguments.flag("flux_file_perAA")) {
    const double rows_per_angstrom = static_cast<double>(flux.size()) / (*longest - *shortest);
    for (double& value : flux) value *= rows_per_angstrom;
  }
  const bool is_logarithm = arguments.flag("flux_file_log");
  if (is_logarithm) take_logarithms(flux);
  return {make_curve(arguments.pools(), spectrum.x, flux), is_logarithm};
}

PhaseSpace read_phase_space(const Arguments& arguments, std::string_view name) {
  if (arguments.text(name).empty()) return {};
  const auto& table = arguments.read<Table>(name);
  const std::vector<double> limits = table.header.numbers("xylimits");
  if (limits.size() < 4 || limits[0] >= limits[1] || limits[2] >= limits[3]) {
    arguments.refuse(name,
                     "it needs a line '# xylimits: a b c d', for places from a up to b in metres, and "
                     "divergences from c up to d in degrees. Add it.");
  }
  std::vector<double> shares = without_negatives(table.values, arguments, table);
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (sum == 0) arguments.refuse(name, "it has no flux above 0. Is it the right file?");
  for (double& share : shares) share /= sum;
  return {make_grid(arguments.pools(),
                    bin_centres(limits[2] * kernel::kDegree, limits[3] * kernel::kDegree, table.rows()),
                    bin_centres(limits[0], limits[1], table.columns), shares),
          limits[1] - limits[0]};
}

}  // namespace psim
