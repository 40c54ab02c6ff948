#include "lib/cli/pages/allowance.hpp"

#include <algorithm>
#include <numeric>

namespace psim::pages {
namespace {

constexpr std::size_t kBinsOfAPicture = 50 * std::size_t{50};
constexpr std::size_t kBinsForAxes = 10;  // A histogram's description takes the room of this many bins.

std::size_t cost_of(const Demand& demand, std::size_t most_each) {
  std::size_t bins = 0;
  for (const Demand::Histogram& histogram : demand.histograms)
    bins += (std::min(histogram.bins, most_each) + kBinsForAxes) * histogram.points;
  return bins;
}

Allowance fit_into(const Demand& demand, std::size_t room) {
  std::size_t bins = std::max(room, kBinsOfAPicture);
  while (bins > kBinsOfAPicture && cost_of(demand, bins) > room)
    bins = std::max(kBinsOfAPicture, bins - bins / 50);
  const std::size_t cost = cost_of(demand, bins);
  return {bins, cost > room ? static_cast<double>(room) / static_cast<double>(cost) : 1};
}

}  // namespace

std::vector<Allowance> share_out(const std::vector<Demand>& demands, std::size_t most_bins) {
  const auto whole_cost = [&](std::size_t i) { return cost_of(demands[i], most_bins); };
  std::vector<std::size_t> order(demands.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, whole_cost);
  std::vector<Allowance> allowances(demands.size());
  std::size_t left = most_bins, waiting = demands.size();
  for (const std::size_t i : order) {
    const std::size_t room = left / waiting--;
    allowances[i] = fit_into(demands[i], room);
    left -= std::min(room, whole_cost(i));
  }
  return allowances;
}

std::vector<std::size_t> thinned(const std::vector<std::size_t>& points, double share) {
  const auto count = static_cast<std::size_t>(static_cast<double>(points.size()) * share);
  if (count >= points.size()) return points;
  std::vector<std::size_t> kept{points.front()};
  for (std::size_t i = 1; i < count; ++i) kept.push_back(points[i * (points.size() - 1) / (count - 1)]);
  return kept;
}

}  // namespace psim::pages
