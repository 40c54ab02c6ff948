#include "lib/results/search.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace psim {

std::string text_with_error(const Estimate& estimate) {
  const auto [value, error] = estimate;
  if (std::isnan(error)) return fmt::format("{:.6g}", value);
  const double decades = std::floor(std::log10(std::abs(value))) - std::floor(std::log10(error));
  const int digits = std::isfinite(decades) ? static_cast<int>(std::clamp(decades + 2, 1.0, 10.0)) : 6;
  return fmt::format("{:.{}g} +- {:.2g}", value, digits, error);
}

}  // namespace psim
