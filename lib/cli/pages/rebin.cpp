#include "lib/cli/pages/rebin.hpp"

#include <algorithm>
#include <cmath>

namespace psim::pages {
namespace {

std::size_t groups_of(std::size_t bins, std::size_t merged) { return (bins + merged - 1) / merged; }

// Merges up to half as many bins again as are needed, if that leaves all bins equally wide.
int bins_to_merge(std::size_t bins, std::size_t most) {
  const std::size_t least = groups_of(bins, std::max<std::size_t>(most, 1));
  for (std::size_t merged = least; merged <= least + least / 2; ++merged) {
    if (bins % merged == 0) return static_cast<int>(merged);
  }
  return static_cast<int>(least);
}

// The axis with fewer bins keeps them all if it can, and otherwise both keep about as many.
std::vector<int> merge_factors(const std::vector<AxisLayout>& axes, std::size_t most) {
  if (axes.size() == 1) return {bins_to_merge(axes[0].bins, most)};
  const std::size_t shorter = axes[0].bins <= axes[1].bins ? 0 : 1;
  std::vector<int> merged(2);
  merged[shorter] = bins_to_merge(axes[shorter].bins, static_cast<std::size_t>(std::sqrt(most)));
  const std::size_t kept = groups_of(axes[shorter].bins, merged[shorter]);
  const std::size_t longer_bins = axes[1 - shorter].bins;
  const bool is_square = axes[0].bins == axes[1].bins;
  merged[1 - shorter] = is_square ? merged[shorter] : bins_to_merge(longer_bins, most / kept);
  return merged;
}

}  // namespace

Rebinned rebinned(const MonitorResult& monitor, std::size_t most_bins) {
  const std::vector<AxisLayout>& axes = monitor.layout.axes;
  if (monitor.bins.size() <= most_bins) return {std::vector<int>(axes.size(), 1), monitor.bins};

  Rebinned result{merge_factors(axes, most_bins)};
  const std::size_t columns = axes.back().bins, rows = monitor.bins.size() / columns;
  const std::size_t new_columns = groups_of(columns, result.merged.back());
  result.bins.resize(groups_of(rows, result.merged.front()) * new_columns);
  double squares = 0;
  for (std::size_t i = 0; i < monitor.bins.size(); ++i) {
    const Sums& part = monitor.bins[i];
    if (part.rays == 0) continue;
    result.bins[i / columns / result.merged.front() * new_columns + i % columns / result.merged.back()] +=
        part;
    squares += part.w2;
  }
  constexpr double kRounding = 1e-6;
  result.errors_may_be_low = monitor.total.w2 > squares * (1 + kRounding);
  return result;
}

}  // namespace psim::pages
