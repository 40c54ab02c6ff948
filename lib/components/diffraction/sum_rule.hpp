// Scattering that is added up over a wide range of q no longer depends on where the atoms are: the mean of
// S(q) is 1, and that of |F|^2 over all points of the reciprocal lattice is the sum of b^2 (Wilson's
// statistics). Here the mean has the weight exp(-a q^2). With a = 0.1 Å², a pair of atoms at a distance r
// adds exp(-r^2 / 4a) to it, which is 8 % for a bond to hydrogen and under 1 % for any other.
#pragma once

#include <cmath>

#include "kernels/core/number.hpp"

namespace psim {

inline constexpr double kSumRuleArea = 0.1;  // This is a, in Å².

// Returns the weight per volume of reciprocal space. Its integral is 1.
inline double sum_rule_weight(double q) {
  return std::pow(kSumRuleArea / kernel::kPi, 1.5) * std::exp(-kSumRuleArea * q * q);
}

// Returns the integral of that weight within a sphere of radius q.
inline double sum_rule_weight_below(double q) {
  const double x = std::sqrt(kSumRuleArea) * q;
  return std::erf(x) - 2 * x * std::exp(-x * x) / std::sqrt(kernel::kPi);
}

}  // namespace psim
