#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <set>

#include "lib/runner/optimize/history.hpp"

namespace psim::optimize {

// This is thrown on the root when a signal or --max-time ends the search.
struct SearchStopped {};

// This makes the runs of a search. Only the root searches, and it tells the other ranks of each run.
class TrialRunner {
 public:
  // All ranks must call this and `lead`, and only the root the rest. This settles the aim in the request.
  TrialRunner(Runner& runner, const Instrument& instrument, const Bounds& bounds, RunRequest& request,
              const Objective& objective);

  // Runs the search on the root, while the other ranks take part in its runs. An error is thrown on all.
  Ending lead(const std::function<void()>& search);

  History& history() { return history_.value(); }
  RunOptions options_at(const Values& values) const;

  // The run has `scale` times the rays of -n. One that fails has no merit.
  TrialOutcome trace(const Values& values, std::int64_t stream, std::uint64_t scale);
  // Makes the run for the output file, with the next seed, and returns what the next seed gives at that
  // scale.
  TrialOutcome confirm(const Values& values, std::uint64_t scale);
  // Runs the instrument's last scripts, once the file is written.
  void finish();

  // These describe the first run that could be built.
  struct Start {
    std::uint64_t ncount;
    std::optional<std::uint64_t> most_rays;
    RunResult heading;
  };
  const std::optional<Start>& start() const { return start_; }
  std::uint64_t rays_at(std::uint64_t scale) const;
  // Estimates the time of a run from the last ones. It is 0 before the first.
  double seconds_at(std::uint64_t scale) const;
  // This is null if no run has failed.
  const std::exception_ptr& first_failure() const { return first_failure_; }

 private:
  struct Order {
    enum Kind : std::uint64_t { kEnd, kTrial, kConfirmation, kOutput, kFinish };
    Kind kind = kEnd;
    std::int64_t stream = 0;
    std::uint64_t scale = 1;
  };

  void choose_aim();
  void learn_aim();
  void survey_start();
  Values values_at_start() const;
  TrialOutcome command(const Order& order, const Values& values);
  void follow_orders();
  TrialOutcome carry_out(const Order& order, const Values& values);
  using OnFailure = std::function<void(const std::runtime_error&)>;
  // Sets the outcome on the root. Returns the time of the tracing, unless the run has failed or was stopped.
  std::optional<double> trace_in_parts(const Order& order, const OnFailure& on_failure,
                                       TrialOutcome& outcome);
  void pass_on(const Message& message, bool is_trial, bool is_brief);

  Runner& runner_;
  const Ranks& ranks_;
  const Instrument& instrument_;
  const Bounds& bounds_;
  RunRequest& request_;
  const Objective& objective_;
  int threads_;
  std::optional<History> history_;
  std::shared_ptr<const aim::Learned> learned_;
  std::optional<Start> start_;
  std::unique_ptr<Simulation> simulation_;
  bool is_running_ = false, was_cut_short_ = false, has_run_ = false;
  std::set<std::string> warnings_;
  std::exception_ptr first_failure_;
  std::vector<double> setup_seconds_, seconds_per_scale_;  // Each run that ended has an entry in both.
};

}  // namespace psim::optimize
