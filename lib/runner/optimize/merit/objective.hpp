#pragma once

#include "lib/results/search.hpp"
#include "lib/runner/optimize/merit/formula.hpp"
#include "lib/runner/request.hpp"

namespace psim::optimize {

// An objective is a search's figure of merit, and the conditions that it must keep.
class Objective {
 public:
  // Throws an InputError for a fault in their texts or their data.
  Objective(const Instrument& instrument, const RunRequest& request);

  const Formula& merit() const { return merit_; }
  const std::vector<Comparison>& comparisons() const { return comparisons_; }
  std::string data_checksum() const;
  std::vector<const Formula*> formulas() const;

  // Throws an InputError unless the instrument has all that the formulas name.
  void check(const RunResult& heading) const;
  // Returns the result's monitors, without the bins that no formula reads.
  std::vector<MonitorResult> monitors_of(const RunResult& part) const;
  // The outcome has the partial merits only if there are kPartsOfTrial parts.
  TrialOutcome outcome_of(const RunResult& heading, std::span<const std::vector<MonitorResult>> parts) const;

  // Returns each comparison's margin, without tracing. That of one which needs rays is infinite, and all are
  // NaN if the instrument's variables cannot be worked out.
  std::vector<double> margins_before_tracing(const RunOptions& options);
  // This is the first error that the variables gave, or empty.
  const std::string& first_fault() const { return first_fault_; }

 private:
  enum class Need { kUnknown, kParameters, kVariables, kRays };

  std::vector<ResolvedParameter> variables_at(const RunOptions& options);
  double signed_margin(std::size_t comparison, double margin) const;

  const Instrument& instrument_;
  DataFiles files_;
  Formula merit_;
  std::vector<Comparison> comparisons_;
  std::vector<Formula> margins_;  // These and the needs are those of the comparisons.
  std::vector<Need> needs_;
  bool needs_whole_chain_ = false;  // The script language alone cannot run the instrument's setup.
  std::string first_fault_;
};

}  // namespace psim::optimize
