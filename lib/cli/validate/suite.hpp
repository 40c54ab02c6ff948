// A validation suite lists instruments, and what each should give.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/cli/option_value.hpp"
#include "lib/cli/validate/reading.hpp"
#include "lib/instrument/instrument.hpp"

namespace psim {

// This total comes from theory or elsewhere. Its expressions see the instrument's parameters and variables.
struct WrittenTotal {
  std::string monitor;
  Setting intensity, error;
};

struct Case {
  std::string name;
  Location where;
  std::string instrument;                // This is the file's path.
  std::vector<std::string> assignments;  // Each has the form name=value.
  std::vector<OptionValue> options;      // The command line's options override these.

  std::vector<std::string> references;  // These NeXus files or McStas folders are seeds of one simulation.
  std::vector<WrittenTotal> totals;
  std::vector<script::Source> ignored, totals_only;  // These are names of monitors.

  std::vector<Expectation> table_totals;  // These come from a table's line, and have a rule of their own.
  std::uint64_t seeds = 1;                // The result is the mean of so many runs of the case's ncount.
  bool may_lack_types = false;            // If true, missing types do not fail the suite.
};

inline constexpr std::uint64_t kMostSeeds = 100000;

struct Suite {
  double false_alarm = 1e-3;  // A correct psim fails some case with this probability.
  std::vector<Case> cases;

  double false_alarm_per_case() const { return false_alarm / static_cast<double>(cases.size()); }
};

// Reads a TOML suite and the tables that it names, but no instrument or other reference.
Suite read_suite(const std::string& path);

// Returns the cases whose names match a shell pattern, or all for no pattern. Each pattern must match one.
std::vector<Case> select_cases(const std::vector<Case>& cases, const std::vector<script::Source>& patterns);

}  // namespace psim
