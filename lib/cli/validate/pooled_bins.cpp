#include "lib/cli/validate/pooled_bins.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace psim {

PooledBins PooledBins::of_bins(const Reading& reading) {
  PooledBins result;
  for (std::size_t axis = 0; axis < reading.axes.size(); ++axis)
    result.counts_.at(axis) = reading.axes[axis].bins;
  // The total's second moment exceeds the sum of the bins' by the products of weights that one source ray
  // left in different bins. No such product is negative, so no pool holds more than all of them.
  const auto second_moment = [&](const Estimate& sum) {
    return sum.error * sum.error + sum.value * sum.value / reading.ncount;
  };
  double products = second_moment(reading.total);
  for (const Estimate& bin : reading.bins) {
    result.pools_.push_back({bin.value, bin.error, bin.error * bin.error});
    products -= second_moment(bin);
  }
  if (reading.has_repeated_hits && !reading.squares_each_hit) result.covariance_ = std::max(0.0, products);
  return result;
}

PooledBins PooledBins::of_total(const Reading& reading) {
  PooledBins result;
  result.pools_ = {{reading.total.value, reading.total.error, reading.total.error * reading.total.error}};
  return result;
}

double PooledBins::variance(std::size_t i) const {
  const Pool& pool = pools_[i];
  const double if_fully_correlated = pool.errors * pool.errors;
  return std::min(pool.variances + covariance_, if_fully_correlated);
}

std::string PooledBins::describe(std::size_t i, const std::vector<AxisLayout>& axes) const {
  const std::array<std::size_t, 2> place = {i / counts_[1], i % counts_[1]};
  std::vector<std::string> parts;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const AxisLayout& axis = axes[a];
    const auto edge = [&](std::size_t pool) {
      const double share = std::min(1.0, static_cast<double>(pool * bins_per_pool_.at(a)) / axis.bins);
      return axis.low * (1 - share) + axis.high * share;
    };
    parts.push_back(fmt::format("{} from {:.4g} to {:.4g} {}", axis.name, edge(place.at(a)),
                                edge(place.at(a) + 1), axis.unit));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

bool PooledBins::coarsen(int axis) {
  if (counts_.at(axis) == 1) return false;
  std::array<std::size_t, 2> counts = counts_;
  counts.at(axis) = (counts.at(axis) + 1) / 2;
  std::vector<Pool> pools(counts[0] * counts[1]);
  for (std::size_t i = 0; i < pools_.size(); ++i) {
    std::array<std::size_t, 2> place = {i / counts_[1], i % counts_[1]};
    place.at(axis) /= 2;
    Pool& pool = pools[place[0] * counts[1] + place[1]];
    pool.value += pools_[i].value;
    pool.errors += pools_[i].errors;
    pool.variances += pools_[i].variances;
  }
  pools_ = std::move(pools);
  counts_ = counts;
  bins_per_pool_.at(axis) *= 2;
  return true;
}

}  // namespace psim
