#pragma once

#include "fuzz/property.hpp"
#include "lib/runner/optimize/merit/syntax.hpp"

namespace psim::fuzz {

inline bool try_merit(const std::string& text) {
  std::vector<std::string> margins;
  const bool is_condition = is_accepted([&] {
    for (const optimize::Comparison& comparison : optimize::comparisons_in({text, {}}))
      margins.push_back(comparison.margin);
  });
  require(!is_condition || !margins.empty(), "a condition has a comparison");
  optimize::ParsedFormula formula;
  if (!is_accepted([&] { formula = optimize::parse_formula({text, {}}); })) return false;
  for (const optimize::BinFunction& call : formula.calls)
    require(call.limits.size() % 2 == 0 && !call.expression.empty(),
            "a call has an expression and whole ranges");
  return is_condition;
}

}  // namespace psim::fuzz
