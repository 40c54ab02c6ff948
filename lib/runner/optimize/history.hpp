#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "lib/results/nexus/output_file.hpp"
#include "lib/runner/optimize/bounds.hpp"
#include "lib/runner/optimize/merit/objective.hpp"
#include "lib/runner/runner.hpp"

namespace psim::optimize {

using Values = std::vector<script::Value>;

// This is the root's record of a search, and its output file. Until the best point is confirmed, the file
// holds only the trials. A resumed search takes the same steps again, and finds their outcomes here.
class History {
 public:
  History(const RunRequest& request, const Bounds& bounds, const Objective& objective, const Runner& runner);

  Search& search() { return search_; }
  // Returns the number of a trial with those values and rays, if there is one.
  std::optional<std::size_t> find(const Values& values, std::int64_t stream, std::uint64_t rays) const;
  // Returns where the search starts: at the defaults or, after its bounds have been widened, at its best so
  // far.
  std::optional<std::vector<double>> start() const;

  std::span<const double> learned_aim() const { return learned_aim_; }
  void keep_aim(std::vector<double> learned) { learned_aim_ = std::move(learned); }

  // Throws an InputError if the run does not fit the earlier ones.
  void check(const RunResult& run);
  // Returns the trial's number.
  std::size_t record(const Values& values, const TrialOutcome& outcome);

  bool must_stop() const;
  // Leaves a checkpoint, unless there is no trial yet.
  Ending break_off();

  // These three serve the run that goes into the file.
  OutputFile& begin_output(const RunResult& run);
  void add_to_output(RunResult part);
  void conclude();

 private:
  void load_checkpoint();
  void write_checkpoint();
  std::unique_ptr<OutputFile> new_file(const RunResult& heading) const;

  const RunRequest& request_;
  const Bounds& bounds_;
  const Runner& runner_;
  Search search_;
  std::map<std::tuple<Values, std::int64_t, std::uint64_t>, std::size_t> numbers_;
  std::vector<double> learned_aim_;
  std::optional<RunResult> heading_;
  std::optional<std::size_t> trials_in_file_;
  bool is_checked_ = false;
  std::shared_ptr<Destination> destination_;
  double next_checkpoint_;
  Seconds seconds_;  // The search counts as setup.
  std::unique_ptr<OutputFile> output_;
};

}  // namespace psim::optimize
