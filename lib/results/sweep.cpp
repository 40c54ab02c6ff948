#include "lib/results/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace psim {

std::vector<std::size_t> Sweep::shape() const {
  std::vector<std::size_t> lengths;
  for (const SweptParameter& parameter : parameters) {
    if (!is_table || lengths.empty()) lengths.push_back(parameter.values.size());
  }
  return lengths;
}

std::size_t Sweep::size() const {
  const std::vector<std::size_t> lengths = shape();
  return std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies());
}

const SweptParameter* Sweep::find(const std::string& name) const {
  const auto found = std::ranges::find(parameters, name, &SweptParameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::vector<script::Value> Sweep::values_at(std::size_t point) const {
  std::vector<script::Value> values(parameters.size());
  for (std::size_t i = parameters.size(); i-- > 0;) {
    const std::size_t length = parameters[i].values.size();
    values[i] = parameters[i].values[point % length];
    if (!is_table) point /= length;
  }
  return values;
}

std::string Sweep::label(std::size_t point) const {
  std::vector<std::string> settings;
  for (const script::Value& value : values_at(point))
    settings.push_back(fmt::format("{}={}", parameters[settings.size()].name, plain_text(value)));
  return fmt::format("point {} ({})", point, fmt::join(settings, ", "));
}

std::string plain_text(const script::Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

}  // namespace psim
