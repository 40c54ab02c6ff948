#pragma once

#include <memory>
#include <optional>
#include <span>

#include "lib/results/nexus/output_file.hpp"
#include "lib/runner/optimize/bounds.hpp"
#include "lib/runner/runner.hpp"

namespace psim {

// This is the root's record of a search, and its output file. Until the best point is confirmed, the file
// holds only the trials. A resumed search takes the same steps again, and finds their merits here.
class SearchHistory {
 public:
  SearchHistory(const RunRequest& request, const Bounds& bounds, const Runner& runner);

  const Search& search() const { return search_; }
  std::optional<double> merit_at(const std::vector<script::Value>& values) const;

  std::span<const double> learned_aim() const { return learned_aim_; }
  void keep_aim(std::vector<double> learned) { learned_aim_ = std::move(learned); }

  // Throws an InputError if the merit is faulty, or if the trial does not fit the earlier ones.
  void check(const RunResult& trial);
  // Records a trial and returns its merit. A null result means that the trial failed.
  double record(const std::vector<script::Value>& values, const RunResult* result);

  bool must_stop() const;
  // Leaves a checkpoint, unless there is no trial yet.
  Ending break_off();

  // These four serve the run that confirms the best point.
  OutputFile& begin_confirmation(const RunResult& trial);
  void add_confirming_part(RunResult part);
  void conclude();

 private:
  void load_checkpoint(const Bounds& bounds);
  void write_checkpoint();
  std::unique_ptr<OutputFile> new_file(const RunResult& heading) const;

  const RunRequest& request_;
  const Runner& runner_;
  Search search_;
  std::vector<double> learned_aim_;
  std::optional<RunResult> heading_;
  std::optional<std::size_t> trials_in_file_;
  bool is_checked_ = false;
  std::shared_ptr<Destination> destination_;
  double next_checkpoint_;
  Seconds seconds_;  // The search counts as setup.
  std::unique_ptr<OutputFile> confirmation_;
  std::vector<RunResult> parts_;
};

}  // namespace psim
