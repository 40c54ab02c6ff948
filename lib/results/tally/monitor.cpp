#include "lib/results/tally/monitor.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/monitors/reading.hpp"

namespace psim {
namespace {

// These are the modulus of a coherent sum, and the sums of its terms' squares along it and across it.
struct Phasor {
  double modulus, along, across;
};

Phasor phasor_of(const Sums& sums) {
  const double modulus = std::hypot(sums.w, sums.a);
  const double cosine = modulus > 0 ? sums.w / modulus : 1, sine = modulus > 0 ? sums.a / modulus : 0;
  const double along = cosine * cosine * sums.w2 + 2 * cosine * sine * sums.aw + sine * sine * sums.a2;
  return {modulus, along, sums.w2 + sums.a2 - along};
}

// The modulus of a sum that is lost in its noise follows Rice's distribution, and scatters less than either
// part: its variance falls to 2 - pi/2 of theirs. The polynomial fits that share to 1 %.
double variance_of_modulus(const Phasor& sum, double ncount) {
  const double square = sum.modulus * sum.modulus, variance = std::max(0.0, sum.along - square / ncount);
  if (!(variance > 0)) return 0;
  const double signal_to_noise = std::max(0.0, (square - variance - sum.across) / variance);
  return variance * (1 - 1 / (1.752 + signal_to_noise * (0.7 + 0.09 * signal_to_noise)));
}

}  // namespace

double EventColumn::value_of(double cell, double ncount) const {
  if (is_logarithm) return cell == kernel::kLogOfNothing ? cell : cell - std::log10(ncount);
  return is_weight ? cell / ncount : cell;
}

double EventColumn::cell_of(double value, double ncount) const {
  if (is_logarithm) return value == kernel::kLogOfNothing ? value : value + std::log10(ncount);
  return is_weight ? value * ncount : value;
}

std::size_t MonitorLayout::bin_count() const {
  std::size_t bins = 1;
  for (const AxisLayout& axis : axes) bins *= axis.bins;
  return bins;
}

std::optional<std::size_t> MonitorLayout::cell_named(const std::string& column) const {
  for (std::size_t cell = 0; cell < row_cells(); ++cell) {
    if (column_at(cell).name == column) return cell;
  }
  return std::nullopt;
}

EventColumn MonitorLayout::column_at(std::size_t cell) const {
  if (cell == kernel::kEventRayCell) return {.name = "ray_id", .unit = "1", .is_integer = true};
  if (cell == kernel::kEventWeightCell) return {.name = "intensity", .unit = unit, .is_weight = true};
  return columns[cell - kernel::kEventHeaderCells];
}

Estimate MonitorResult::estimate(const Sums& sums) const {
  if (sums.rays == 0) return {};
  if (layout.kind == MonitorLayout::Kind::kMean) {
    if (sums.w == 0) return {};
    const double mean = sums.a / sums.w;
    const double residual2 = sums.a2 - 2 * mean * sums.aw + mean * mean * sums.w2;
    return {mean, std::sqrt(std::max(0.0, residual2)) / std::abs(sums.w)};
  }
  const auto n = static_cast<double>(ncount);
  if (layout.kind == MonitorLayout::Kind::kAmplitude) {
    const Phasor sum = phasor_of(sums);
    return {sum.modulus / n, std::sqrt(variance_of_modulus(sum, n)) / n};
  }
  if (layout.kind == MonitorLayout::Kind::kPhase) {
    // No phase scatters more than one that is spread evenly over the circle.
    const Phasor sum = phasor_of(sums);
    const double most = kernel::kPi / std::sqrt(3.0), noise = std::sqrt(std::max(0.0, sum.across));
    return {std::atan2(sums.a, sums.w), noise < most * sum.modulus ? noise / sum.modulus : most};
  }
  const double square = sums.w * sums.w;
  return {sums.w / n, std::sqrt(std::max(0.0, sums.w2 - square / n) + square * replayed.variance()) / n};
}

}  // namespace psim
