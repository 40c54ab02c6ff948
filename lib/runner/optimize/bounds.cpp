#include "lib/runner/optimize/bounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/chain/names.hpp"

namespace psim {

Bounds::Bounds(const Instrument& instrument, std::vector<Assignment>& assignments) {
  for (const Assignment& assignment : std::exchange(assignments, {})) {
    Parameter parameter = assigned_parameter(instrument, assignment);
    const std::size_t colon = assignment.value.find(':');
    if (colon == std::string::npos || parameter.type == Parameter::Type::kString) {
      assignments.push_back(assignment);
      continue;
    }
    const auto refuse = [&](std::string_view reason) {
      throw InputError(fmt::format("{}={}: {}", assignment.name, assignment.value, reason));
    };
    if (colon != assignment.value.rfind(':')) refuse("bounds are low:high, without a count.");
    const double low = script::as_real(parse_assignment(parameter, assignment.value.substr(0, colon)));
    const double high = script::as_real(parse_assignment(parameter, assignment.value.substr(colon + 1)));
    if (!(low < high)) refuse("give the lower bound first.");
    if (low < parameter.min.value_or(low) || high > parameter.max.value_or(high))
      refuse("the instrument's own min and max for this parameter are narrower. Stay within them.");
    parameter.min = low;
    parameter.max = high;
    parameters_.push_back(parameter);
  }
  if (parameters_.empty()) throw InputError("no parameter is free. Give its bounds as name=low:high.");
}

// Ten digits are more than any search resolves, and can be typed again.
std::vector<script::Value> Bounds::values_at(const std::vector<double>& place) const {
  std::vector<script::Value> values(place.size());
  for (std::size_t i = 0; i < place.size(); ++i) {
    const double low = parameters_[i].min.value(), high = parameters_[i].max.value();
    const double value = std::lerp(low, high, place[i]);
    if (parameters_[i].type == Parameter::Type::kInt) {
      values[i] = std::int64_t{std::llround(value)};
    } else {
      values[i] = std::clamp(std::strtod(fmt::format("{:.10g}", value).c_str(), nullptr), low, high);
    }
  }
  return values;
}

std::vector<double> Bounds::place_of(const std::vector<script::Value>& values) const {
  std::vector<double> place(values.size());
  for (std::size_t i = 0; i < place.size(); ++i) {
    const double low = parameters_[i].min.value(), high = parameters_[i].max.value();
    place[i] = (script::as_real(values[i]) - low) / (high - low);
  }
  return place;
}

std::vector<double> Bounds::steps() const {
  std::vector<double> steps;
  for (const Parameter& parameter : parameters_)
    steps.push_back(
        parameter.type == Parameter::Type::kInt ? 1 / (parameter.max.value() - parameter.min.value()) : 0);
  return steps;
}

bool Bounds::contain(const std::vector<script::Value>& values) const {
  return std::equal(values.begin(), values.end(), parameters_.begin(),
                    [](const script::Value& value, const Parameter& bound) {
                      return !std::holds_alternative<std::string>(value) &&
                             script::as_real(value) >= bound.min && script::as_real(value) <= bound.max;
                    });
}

std::optional<std::vector<double>> Bounds::place_of_defaults() const {
  std::vector<script::Value> values;
  for (const Parameter& parameter : parameters_) {
    if (!parameter.default_value) return std::nullopt;
    values.push_back(*parameter.default_value);
  }
  return contain(values) ? std::optional(place_of(values)) : std::nullopt;
}

}  // namespace psim
