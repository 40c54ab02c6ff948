// Integrates a table of S(alpha, beta), and makes what kernels/materials/sab_table.hpp draws from.
#pragma once

#include <span>
#include <vector>

#include "kernels/materials/sab_table.hpp"

namespace psim::ncrystal {

struct SabData {
  std::span<const double> alphas, betas;  // Both rise, and have two values or more.
  std::span<const double> values;         // There is a row over alpha for each beta.
  double thermal_speed;                   // A neutron of this speed in m/s has the energy kT.
  double highest_speed;                   // The table covers neutrons up to this speed.
};

class SabIntegral {
 public:
  explicit SabIntegral(const SabData& data);

  // Returns the cross-section over the bound one, times the speed in m/s. Beyond the highest speed, this
  // counts only the transfers that are possible there.
  double rate(double speed) const;

  // The table points into `numbers`.
  kernel::SabTable<double> table() const;
  const std::vector<double>& numbers() const { return numbers_; }

 private:
  void add_row(std::span<const double> alphas, std::span<const double> values);
  double speed_of(int level) const;
  void add_level(int level);

  int columns_, rows_, levels_;
  kernel::SabSpeeds<double> speeds_;
  std::vector<double> numbers_;
  std::vector<double> rates_;  // There is one for each level.
};

}  // namespace psim::ncrystal
