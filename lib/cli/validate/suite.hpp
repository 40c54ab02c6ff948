// A validation suite as it is written: instruments, and what each should give.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/cli/option_value.hpp"
#include "lib/cli/validate/reading.hpp"
#include "lib/instrument/instrument.hpp"

namespace psim {

// A total from theory or from elsewhere. Expressions see the instrument's parameters and variables.
struct WrittenTotal {
  std::string monitor;
  Setting intensity, error;
};

struct Case {
  std::string name;
  Location where;
  std::string instrument;                // its path
  std::vector<std::string> assignments;  // as name=value
  std::vector<OptionValue> options;      // which the command line's beat

  std::vector<std::string> references;  // paths of NeXus files or McStas folders: seeds of one simulation
  std::vector<WrittenTotal> totals;
  std::vector<script::Source> ignored, totals_only;  // names of monitors

  std::vector<Expectation> table_totals;  // from a line of a table, which has a rule of its own
  std::uint64_t seeds = 1;                // The result is the mean of so many runs of the case's ncount.
  bool may_lack_types = false;            // without failing the suite
};

inline constexpr std::uint64_t kMostSeeds = 100000;

struct Suite {
  double false_alarm = 1e-3;  // the probability that a correct psim fails some case
  std::vector<Case> cases;

  // One case's share of it.
  double false_alarm_per_case() const { return false_alarm / static_cast<double>(cases.size()); }
};

// Reads a TOML suite and the tables that it names, but no instrument or other reference.
Suite read_suite(const std::string& path);

// Those whose names match one of the shell patterns, each of which must match some; all for no pattern.
std::vector<Case> select_cases(const std::vector<Case>& cases, const std::vector<script::Source>& patterns);

}  // namespace psim
