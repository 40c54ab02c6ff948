#include "lib/components/ncrystal/sab_integral.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/tables/interpolation.hpp"

namespace psim::ncrystal {
namespace {

// A neutron of this speed in m/s has 0.08 ueV, and its range of alpha is still wide in single precision.
constexpr double kSlowSpeed = 4;

int count_levels(double highest_speed) {
  const double folds = std::max(std::log(highest_speed / kSlowSpeed), 1.0);
  return static_cast<int>(folds * kernel::kSabLevelsPerFold) + 1;
}

}  // namespace

SabIntegral::SabIntegral(const SabData& data)
    : columns_(static_cast<int>(data.alphas.size())),
      rows_(static_cast<int>(data.betas.size())),
      levels_(count_levels(data.highest_speed)),
      speeds_{.thermal = data.thermal_speed, .highest = data.highest_speed} {
  speeds_.lowest = speed_of(levels_ - 1);
  numbers_.reserve(data.alphas.size() + data.betas.size() * (1 + levels_) + 2 * data.values.size());
  numbers_.insert(numbers_.end(), data.alphas.begin(), data.alphas.end());
  numbers_.insert(numbers_.end(), data.betas.begin(), data.betas.end());
  for (std::size_t start = 0; start < data.values.size(); start += columns_)
    add_row(data.alphas, data.values.subspan(start, columns_));
  for (int level = 0; level < levels_; ++level) add_level(level);
}

kernel::SabTable<double> SabIntegral::table() const {
  return kernel::SabTable<double>::over(numbers_.data(), speeds_, columns_, rows_, levels_);
}

double SabIntegral::speed_of(int level) const {
  return speeds_.highest * std::exp(-static_cast<double>(level) / kernel::kSabLevelsPerFold);
}

void SabIntegral::add_row(std::span<const double> alphas, std::span<const double> values) {
  // A cell with 0 at one end is linear. An exponential of this growth has the same mean.
  constexpr double kGrowthOfTriangle = 2.149;
  // These limits keep the exponential finite and exact in single precision.
  constexpr double kLeastGrowth = 1e-6, kMostGrowth = 80;
  double below = 0;
  for (int i = 0; i + 1 < columns_; ++i) {
    const double from = values[i], to = values[i + 1];
    const bool is_exponential = from > 0 && to > 0;
    const double growth =
        is_exponential ? std::log(to) - std::log(from) : std::copysign(kGrowthOfTriangle, to - from);
    numbers_.push_back(below);
    numbers_.push_back(std::copysign(std::clamp(std::abs(growth), kLeastGrowth, kMostGrowth), growth));
    const double mean =
        is_exponential && std::abs(growth) > kLeastGrowth ? (to - from) / growth : (from + to) / 2;
    below += mean * (alphas[i + 1] - alphas[i]);
  }
  numbers_.insert(numbers_.end(), {below, kLeastGrowth});
}

void SabIntegral::add_level(int level) {
  const double k = speed_of(level) / speeds_.thermal, next_k = speed_of(level + 1) / speeds_.thermal;
  double weights = 0, bounds = 0;
  for (int row = 0; row < rows_; ++row) {
    const kernel::SabTable<double> sab = table();
    if (k * k + sab.betas[row] > 0) {
      auto slice = sab.slice_of(row, k);
      weights += slice.weight();
      // The rest of a slice only grows with the speed.
      if (row > 0) slice.down = sab.lower_base(row, std::clamp(-sab.betas[row - 1], next_k * next_k, k * k));
      bounds += slice.weight();
    }
    numbers_.push_back(bounds);
  }
  rates_.push_back(weights * speeds_.thermal / (4 * k));
}

double SabIntegral::rate(double speed) const {
  if (speed >= speeds_.highest) return rates_.front() * speeds_.highest / speed;
  const double level = std::log(speeds_.highest / speed) * kernel::kSabLevelsPerFold;
  if (level >= levels_ - 1) return rates_.back();
  const auto index = static_cast<std::size_t>(level);
  return kernel::between(rates_[index], rates_[index + 1], level - static_cast<double>(index));
}

}  // namespace psim::ncrystal
