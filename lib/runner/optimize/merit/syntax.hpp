// A merit is a C expression in which four functions go through a monitor's bins. These functions take their
// calls out of the text, and cut a condition into its comparisons.
#pragma once

#include <string>
#include <vector>

#include "lib/script/source.hpp"

namespace psim::optimize {

struct BinFunction {
  enum class Kind { kSum, kMin, kMax, kChi2 };

  Kind kind;
  std::string name;                 // This stands for the call in the text around it.
  std::string expression;           // This is evaluated in each bin.
  std::vector<std::string> limits;  // Each axis has a low and a high one, or none.
  std::string file;                 // Only chi2 has a file.
};

struct ParsedFormula {
  script::Source source;
  std::vector<BinFunction> calls;  // Each comes after those within its arguments.
};

// Throws an InputError for a call with the wrong arguments. Other faults are left to the compiler.
ParsedFormula parse_formula(const script::Source& source);

struct Comparison {
  std::string text;
  std::string margin;  // This expression is negative where the comparison is false.
  bool is_strict;      // A margin of 0 is then false too.
};

// The condition holds if all of these do. What is no comparison of sizes gets the margin 1 or -1.
std::vector<Comparison> comparisons_in(const script::Source& condition);

}  // namespace psim::optimize
