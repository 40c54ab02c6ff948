#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "lib/runner/optimize/merit/bin_reader.hpp"

namespace psim::optimize {

// A Reading is a formula's value for a run. It is NaN if that is not finite, or divides an integer by 0.
struct Reading {
  Estimate estimate{NAN, NAN};
  std::vector<double> partial_values{};  // These are the values without each part of the run.
};

// A formula is a figure of merit, or the margin of a condition. Faults in it are InputErrors.
class Formula {
 public:
  // This reads the data that chi2 names. The particle decides which constants are known.
  Formula(const script::Source& source, DataFiles& files, Particle particle);

  // These are the names in the text that the instrument must supply.
  const std::vector<std::string>& names() const { return names_; }
  bool reads_bins_of(std::size_t monitor, const RunResult& heading) const;

  // The heading needs only what the formula names.
  double value_for(const RunResult& heading) const;
  // The parts hold the monitors of equal shares of the run's rays. The error is the jackknife's, which also
  // holds for a ratio of monitors that count the same rays.
  Reading read(const RunResult& heading, std::span<const std::vector<MonitorResult>> parts) const;

  // Returns whether the formula is a sum of chi-squareds, and perhaps of other terms.
  bool is_chi_squared(const RunResult& heading) const;

 private:
  class Evaluation;

  ParsedFormula parsed_;
  std::vector<std::optional<MeasuredData>> data_;  // Each call has an entry.
  std::vector<std::string> names_;
  mutable script::Program program_;
};

// Returns the monitors that the formulas read. It returns none if one reads a count of rays or an error,
// whose meaning aiming would change.
std::vector<std::string> monitors_to_aim_at(std::span<const Formula* const> formulas,
                                            const RunResult& heading);

}  // namespace psim::optimize
