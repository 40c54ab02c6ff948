#include "lib/components/sources/measured.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "lib/components/curve.hpp"
#include "lib/data/lookup.hpp"

namespace psim {
namespace {

// A measurement less its background may dip below zero.
std::vector<double> without_negatives(std::vector<double> flux, const Arguments& arguments,
                                      const Table& table) {
  if (std::ranges::min(flux) < 0)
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

// Returns the mean of the phase-space factor over the source's intensity. The points are multiples of five
// irrational numbers, which fill the space of a ray's uniform numbers more evenly than random ones.
double mean_phase_space_factor(const kernel::MeasuredSource<double>& source, const Pools& pools) {
  constexpr int kFewestPoints = 1 << 14, kMostPoints = 1 << 22;
  constexpr double kTolerance = 1e-4;
  constexpr double kRoot = 1.1347241384015194;  // This is a root of x^6 = x + 1.
  const kernel::Surroundings<double> context{.numbers = pools.numbers<double>().data()};
  std::array<double, 5> uniforms{0.5, 0.5, 0.5, 0.5, 0.5};
  double plain = 0, weighted = 0, earlier = 0;
  for (int points = 1, next_check = kFewestPoints;; ++points) {
    double step = 1;
    for (double& uniform : uniforms) {
      uniform += step /= kRoot;
      uniform -= std::floor(uniform);
    }
    const Vector start = source.plain.face.point(uniforms[0], uniforms[1], uniforms[4]);
    const kernel::Aimed<double> heading = source.plain.heading(start, uniforms[2], uniforms[3]);
    plain += heading.solid_angle;
    weighted += heading.solid_angle * source.phase_space_factor(start, heading.direction, context);
    if (points < next_check) continue;
    const double mean = weighted / plain;
    if (std::abs(mean - earlier) < kTolerance * mean || points == kMostPoints) return mean;
    earlier = mean;
    next_check *= 2;
  }
}

}  // namespace

void keep_total_intensity(kernel::MeasuredSource<double>& source, const Arguments& arguments) {
  if (!source.plain.is_on || !(source.horizontal.exists() || source.vertical.exists())) return;
  arguments.note_correction("the intensity with Source_gen's divergence files");
  arguments.correct_mcstas(
      "whose Source_gen divides its intensity by about the number of values in a divergence file");
  const double mean = mean_phase_space_factor(source, arguments.pools());
  if (!(mean > 0)) {
    arguments.refuse(
        source.horizontal.exists() ? "xdiv_file" : "ydiv_file",
        "there is no flux at the places and divergences of the source's rays. Make its face and its "
        "focus cover the table's beam.");
  }
  source.plain.spectrum.constant /= mean;
  for (auto& term : source.plain.spectrum.terms.elements) term.intensity /= mean;
}

MeasuredFlux read_measured_flux(const Arguments& arguments) {
  const TabulatedFunction spectrum =
      read_function(arguments, "flux_file", Column::kWavelength, Column::kFlux);
  const auto [shortest, longest] = std::ranges::minmax_element(spectrum.x);
  if (*shortest == *longest || *longest <= 0) {
    arguments.refuse("flux_file", "it spans no wavelengths. Give rows of wavelength and flux.");
  }
  std::vector<double> flux = without_negatives(spectrum.y, arguments, spectrum.table);
  if (std::ranges::max(flux) == 0)
    arguments.refuse("flux_file", "it has no flux above 0. Is it the right file?");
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
  const double highest = std::ranges::max(shares);
  if (highest == 0) arguments.refuse(name, "it has no flux above 0. Is it the right file?");
  for (double& share : shares) share /= highest;
  return {make_grid(arguments.pools(),
                    bin_centres(limits[2] * kernel::kDegree, limits[3] * kernel::kDegree, table.rows()),
                    bin_centres(limits[0], limits[1], table.columns), shares),
          limits[1] - limits[0]};
}

}  // namespace psim
