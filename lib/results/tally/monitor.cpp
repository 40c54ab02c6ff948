#include "lib/results/tally/monitor.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/monitors/reading.hpp"

namespace psim {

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
  const double square = sums.w * sums.w;
  return {sums.w / n, std::sqrt(std::max(0.0, sums.w2 - square / n) + square * replayed.variance()) / n};
}

}  // namespace psim
