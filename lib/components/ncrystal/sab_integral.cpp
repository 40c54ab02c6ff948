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

// Each interval of beta lies under the triangles of two rows, and is integrated by Simpson's rule.
void SabIntegral::add_level(int level) {
  const kernel::SabTable<double> sab = table();
  const double k = speed_of(level) / speeds_.thermal;
  std::vector<double> most(rows_);
  double integral = 0;
  for (int row = 0; row + 1 < rows_; ++row) {
    const double start = sab.betas[row], end = sab.betas[row + 1];
    const double first = std::max(start, -k * k);
    if (end <= first) continue;
    // Alpha's range grows as the final wavenumber, so the steps are even in that.
    const double least = std::sqrt(std::max(k * k + first, 0.0)), greatest = std::sqrt(k * k + end);
    const int steps = 2 * (1 + static_cast<int>(8 * (1 - least / greatest)));
    for (int i = 0; i <= steps; ++i) {
      const double after = least + (greatest - least) * i / steps;
      const double beta = std::clamp(after * after - k * k, first, end);
      if (!(k * k + beta > 0)) continue;
      const auto range = sab.range_of(k, beta);
      const auto within = [&](int one) {
        const double value = sab.integral_below(one, range.last) - sab.integral_below(one, range.first);
        most[one] = std::max(most[one], value);
        return value;
      };
      const double weight = (i == 0 || i == steps ? 1 : 2 + 2 * (i % 2)) * (greatest - least) / (3 * steps);
      integral +=
          weight * 2 * after * kernel::between(within(row), within(row + 1), (beta - start) / (end - start));
    }
  }
  rates_.push_back(integral * speeds_.thermal / (4 * k));
  double sum = 0;
  for (int row = 0; row < rows_; ++row) {
    sum += most[row] * (sab.betas[std::min(row + 1, rows_ - 1)] - sab.betas[std::max(row - 1, 0)]) / 2;
    most[row] = sum;
  }
  numbers_.insert(numbers_.end(), most.begin(), most.end());
}

double SabIntegral::rate(double speed) const {
  if (speed >= speeds_.highest) return rates_.front() * speeds_.highest / speed;
  const double level = std::log(speeds_.highest / speed) * kernel::kSabLevelsPerFold;
  if (level >= levels_ - 1) return rates_.back();
  const auto index = static_cast<std::size_t>(level);
  return kernel::between(rates_[index], rates_[index + 1], level - static_cast<double>(index));
}

}  // namespace psim::ncrystal
