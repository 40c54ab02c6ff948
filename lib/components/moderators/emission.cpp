#include "lib/components/moderators/emission.hpp"

#include "kernels/sources/pulsed.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/data/pools.hpp"

namespace psim {
namespace {

using DensityPieces = std::vector<kernel::DensityPiece<double>>;

// In Vose's alias method, each piece that is lighter than the mean is topped up by one that is heavier.
DensityPieces alias_pieces(const std::vector<Trapezoid>& parts) {
  const double mean = weight_of(parts) / std::ssize(parts);
  DensityPieces pieces;
  pieces.reserve(parts.size());
  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  for (const Trapezoid& part : parts) {
    (part.weight < mean ? light : heavy).push_back(pieces.size());
    pieces.push_back({1 - part.weight / mean, static_cast<double>(pieces.size()), part.low,
                      part.high - part.low, part.tilt, 1});
  }
  while (!light.empty() && !heavy.empty()) {
    kernel::DensityPiece<double>& lacking = pieces[light.back()];
    const std::size_t donor = heavy.back();
    light.pop_back();
    lacking.alias = static_cast<double>(donor);
    pieces[donor].diverted += lacking.diverted;
    if (pieces[donor].diverted > 0) {
      heavy.pop_back();
      light.push_back(donor);
    }
  }
  return pieces;
}

// Drops the empty parts, which are most of an MCNP tally. Faint parts are drawn as if they had a fiftieth of
// the mean weight, so that the tails get rays, at a cost of at most that share.
DensityPieces pulse_pieces(std::vector<Trapezoid> pulse) {
  std::erase_if(pulse, [](const Trapezoid& part) { return part.weight <= 0; });
  const double least = weight_of(pulse) / std::ssize(pulse) / 50;
  std::vector<Trapezoid> drawn = pulse;
  for (Trapezoid& part : drawn) part.weight = std::max(part.weight, least);
  DensityPieces pieces = alias_pieces(drawn);
  const double dilution = weight_of(drawn) / weight_of(pulse);
  for (std::size_t i = 0; i < pieces.size(); ++i)
    pieces[i].factor = pulse[i].weight / drawn[i].weight * dilution;
  return pieces;
}

// Returns the mean of exp(-(rate (x - x'))^2), for x and x' on two centred segments of these lengths.
double mean_gaussian(double rate, double length, double other) {
  const auto twice_integrated = [](double x) {
    return std::sqrt(kernel::kPi) * x * std::erf(x) + std::expm1(-x * x);
  };
  return (twice_integrated(rate * (length + other) / 2) - twice_integrated(rate * (length - other) / 2)) /
         (rate * rate * length * other);
}

}  // namespace

// 1 / r^2 is the integral of exp(-s r^2) over s, under which x and y separate. Against ln s, the trapezoid
// rule is exact to 1e-9.
double ModeratorView::mean_inverse_square() const {
  constexpr double kStep = 0.4;
  const double first = 1e-10 / kernel::square(distance + width + height + focus_width + focus_height);
  const int steps = static_cast<int>(std::log(30 / (distance * distance * first)) / kStep);
  double sum = 0;
  for (int i = 0; i <= steps; ++i) {
    const double s = first * std::exp(i * kStep);
    sum += s * std::exp(-s * distance * distance) * mean_gaussian(std::sqrt(s), width, focus_width) *
           mean_gaussian(std::sqrt(s), height, focus_height);
  }
  return sum * kStep;
}

Kernel make_tabulated_moderator(const Arguments& arguments, const TabulatedSource& source,
                                const Emission& emission, const EnergyRange& range,
                                std::string_view file_parameter) {
  std::vector<Trapezoid> energies;
  DensityPieces times;
  std::vector<int> pulses;
  // Each pair has a pulse's first piece and its number of pieces.
  std::vector<std::pair<int, int>> stored(emission.pulses.size());
  for (const Emission::Band& band : emission.bands) {
    if (band.energies.weight <= 0) continue;
    auto& [first, count] = stored[band.pulse];
    if (count == 0) {
      const DensityPieces pieces = pulse_pieces(emission.pulses[band.pulse]);
      first = static_cast<int>(times.size());
      count = static_cast<int>(pieces.size());
      times.insert(times.end(), pieces.begin(), pieces.end());
    }
    energies.push_back(band.energies);
    pulses.insert(pulses.end(), {first, count});
  }
  if (energies.empty()) {
    arguments.refuse(file_parameter,
                     fmt::format("the table has no neutrons from {:g} to {:g} meV. Give another range.",
                                 range.low, range.high));
  }
  if (emission.covered.low > range.low || emission.covered.high < range.high) {
    arguments.warn(fmt::format("of the range from {:g} to {:g} meV, the table has only {:g} to {:g} meV.",
                               range.low, range.high, emission.covered.low, emission.covered.high));
    arguments.correct_mcstas("which emits neutrons beyond the energies of a moderator's table");
  }

  const ModeratorView& view = source.view;
  Pools& pools = arguments.pools();
  kernel::TabulatedModerator<double> moderator{};
  moderator.face = {view.width, view.height, 0, 0};
  moderator.focus = {.corner = {-view.focus_width / 2, -view.focus_height / 2, view.distance},
                     .across = {view.focus_width, 0, 0},
                     .up = {0, view.focus_height, 0}};
  moderator.table = {pools.add(alias_pieces(energies)), pools.add(times), pools.add(pulses)};
  moderator.intensity = weight_of(energies) * source.scale;
  moderator.flown = source.flown;
  moderator.dims_obliquely = source.dims_obliquely;
  return make_kernel(moderator);
}

}  // namespace psim
