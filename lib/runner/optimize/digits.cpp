#include "lib/runner/optimize/digits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace psim::optimize {
namespace {

constexpr int kMostDigits = 10;  // Bounds gives a parameter no more than these.

int last_digit_within(double leeway) { return static_cast<int>(std::floor(std::log10(leeway / 5))); }

// The decimal text gives the double that prints shortest.
double multiple_of_power(double multiple, int power) {
  return std::strtod(fmt::format("{:.0f}e{}", multiple + 0.0, power).c_str(), nullptr);
}

}  // namespace

std::vector<script::Value> rounded_values(const Place& place, const std::vector<ParameterRange>& ranges,
                                          const Bounds& bounds, const Landscape& landscape) {
  std::vector<script::Value> values = bounds.values_at(place);
  const auto is_allowed = [&] {
    return bounds.contain(values) && std::ranges::all_of(landscape.margins_at(bounds.place_of(values)),
                                                         [](double margin) { return margin >= 0; });
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = bounds.parameters()[i];
    const double leeway = ranges[i].leeway * (parameter.max.value() - parameter.min.value());
    if (landscape.steps[i] > 0 || !(leeway > 0) || place[i] == 0 || place[i] == 1) continue;
    const double exact = std::get<double>(values[i]);
    // Each power of ten has two tries: the nearer multiple, and then the one on the other side.
    for (int attempt = 0; attempt <= 2 * kMostDigits; ++attempt) {
      const int power = last_digit_within(leeway) - attempt / 2;
      const double scaled = exact / std::pow(10, power), nearest = std::round(scaled);
      const double multiple = attempt % 2 == 0 ? nearest : nearest + std::copysign(1, scaled - nearest);
      values[i] = attempt < 2 * kMostDigits ? multiple_of_power(multiple, power) : exact;
      if (is_allowed()) break;
    }
  }
  return values;
}

void describe_range(const ParameterRange& range, const script::Value& value, double sign,
                    FreeParameter& parameter) {
  const double best = script::as_real(value), span = parameter.upper_bound - parameter.lower_bound;
  const auto value_at = [&](double place) {
    return std::lerp(parameter.lower_bound, parameter.upper_bound, place);
  };
  for (const auto& [place, cost] : range.profile)
    parameter.profile.push_back({value_at(place), {sign * cost.value, cost.error}});
  if (range.error > 0) {
    const int power = last_digit_within(range.error * span / 2);
    const auto rounded = [&](double number) {
      return multiple_of_power(std::round(number / std::pow(10, power)), power);
    };
    parameter.error = rounded(range.error * span);
    parameter.low = std::max(parameter.lower_bound, rounded(best - parameter.error));
    parameter.high = std::min(parameter.upper_bound, rounded(best + parameter.error));
    return;
  }
  // An end is rounded inwards, since a condition may be broken just beyond it.
  const auto end_at = [&](double place, double inwards) {
    constexpr double kRounding = 1e-4;
    if (std::isnan(place)) return place;
    if (place <= 0 || place >= 1) return value_at(place);
    if (!(range.leeway > 0)) return best;
    const int power = std::holds_alternative<double>(value) ? last_digit_within(range.leeway * span) : 0;
    const double scaled = inwards * value_at(place) / std::pow(10, power);
    return multiple_of_power(inwards * std::ceil(scaled - kRounding), power);
  };
  parameter.low = std::min(end_at(range.low, 1), best);
  parameter.high = std::max(end_at(range.high, -1), best);
}

}  // namespace psim::optimize
