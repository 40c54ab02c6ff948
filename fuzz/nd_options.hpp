#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <tuple>

#include "fuzz/property.hpp"
#include "lib/components/monitors/nd_options.hpp"

namespace psim::fuzz {

inline bool try_nd_options(const std::string& text) {
  const nd::Options options = nd::parse_options(text);
  for (const nd::VariableRequest& variable : options.variables) {
    require(variable.type != nullptr, "a variable has a type");
    for (const std::optional<double>& number : {variable.low, variable.high, variable.bins})
      require(std::isfinite(number.value_or(0)), "limits and bins are finite");
  }
  if (!options.unknown_words.empty()) did_you_mean(options.unknown_words[0], nd::vocabulary());

  std::string respelt = text;
  for (char& c : respelt)
    c = c == ' ' ? '\t' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  const nd::Options other = nd::parse_options(respelt);
  const auto same = [](const nd::VariableRequest& a, const nd::VariableRequest& b) {
    return std::tie(a.type, a.low, a.high, a.bins) == std::tie(b.type, b.low, b.high, b.bins);
  };
  require(other.errors == options.errors && std::ranges::equal(options.variables, other.variables, same),
          "capitals and tabs change nothing");
  return options.errors.empty() && options.unknown_words.empty();
}

}  // namespace psim::fuzz
