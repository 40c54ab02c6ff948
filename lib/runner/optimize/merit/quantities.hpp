// A formula may name an instrument's parameters and variables. For each monitor it may also name NAME,
// NAME_error, NAME_rays and, if the monitor has one axis, NAME_mean and NAME_width.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/results/run_result.hpp"

namespace psim::optimize {

struct MonitorQuantity {
  enum class Kind { kValue, kError, kRays, kMean, kWidth };

  std::size_t monitor;
  Kind kind;

  bool needs_bins() const { return kind == Kind::kMean || kind == Kind::kWidth; }
  // The sums are those of one bin, or the total's. Counts of rays and errors are scaled to those of `ncount`
  // rays, so that they keep their meaning when a search raises its rays.
  double value_in(const MonitorResult& result, const Sums& sums, std::uint64_t ncount) const;
};

// A monitor's own name hides a parameter or a variable, and those hide the monitors' other names.
std::optional<MonitorQuantity> quantity_named(const std::string& name, const RunResult& heading);
std::optional<script::Value> constant_named(const std::string& name, const RunResult& heading);

std::vector<std::string> all_names_in(const RunResult& heading);

}  // namespace psim::optimize
