#pragma once

#include <array>
#include <string>
#include <vector>

#include "lib/cli/validate/reading.hpp"

namespace psim {

// This is a histogram whose neighbouring bins can be added into ever larger pools.
class PooledBins {
 public:
  static PooledBins of_bins(const Reading& reading);
  static PooledBins of_total(const Reading& reading);

  std::size_t size() const { return pools_.size(); }
  double value(std::size_t i) const { return pools_[i].value; }
  // The result is never too small, however the bins are correlated.
  double variance(std::size_t i) const;
  // Returns the pool's place, such as "x from 0 to 0.01 m".
  std::string describe(std::size_t i, const std::vector<AxisLayout>& axes) const;

  // Adds the pools in pairs along axis 0 or 1. Returns false if that axis had only one pool.
  bool coarsen(int axis);

 private:
  struct Pool {
    double value = 0;
    double errors = 0, variances = 0;  // These are sums over the pool's bins.
  };

  std::vector<Pool> pools_;
  std::array<std::size_t, 2> counts_ = {1, 1};
  std::array<std::size_t, 2> bins_per_pool_ = {1, 1};
  double covariance_ = 0;  // This is an upper limit for the sum over any pairs of different bins.
};

}  // namespace psim
