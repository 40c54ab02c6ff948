#include "lib/tally/monitor.hpp"

#include <algorithm>
#include <cmath>

namespace psim {

std::size_t MonitorLayout::bin_count() const {
  std::size_t bins = 1;
  for (const AxisLayout& axis : axes) bins *= axis.bins;
  return bins;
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
