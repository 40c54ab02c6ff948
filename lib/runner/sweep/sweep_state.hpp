#pragma once

#include <optional>
#include <vector>

#include "lib/results/nexus/output_file.hpp"
#include "lib/runner/runner.hpp"

namespace psim {

// This is the root's record of a run or sweep: what is done, what is still wanted, and when to write.
class SweepState {
 public:
  // With --resume, the state is loaded from the output file if there is one.
  SweepState(const RunRequest& request, const Sweep& sweep, const Runner& runner);

  OutputFile& output() { return output_; }
  // Returns the points that need work. There is always one, so that even a finished file is checked.
  const std::vector<std::size_t>& to_do() const { return to_do_; }

  // `heading` is any result of the simulation. Throws an InputError if the point does not fit the file.
  NextRound begin_point(std::size_t point, const Simulation& simulation, const RunResult& heading);
  // Reports the progress of a round, and returns whether a checkpoint or the end is due.
  bool should_pause(std::uint64_t dealt);
  NextRound add_round(RunResult round);
  // Marks the point as failed. Returns false if the file has finished it, since the command is then at fault.
  bool fail_point(std::size_t point, const std::string& why);

  // Writes the file for the last time.
  void close();

 private:
  void choose_points();
  void require_fit(const RunResult& heading) const;
  bool is_accurate() const;
  void warn_of_unused_particles() const;
  NextRound next_round();
  void report_progress(double points_done) const;
  void update_seconds();

  const RunRequest& request_;
  const Runner& runner_;
  bool is_resumed_;
  OutputFile output_;
  Overview& overview_;
  kernel::Shard ray_shard_;

  std::vector<std::size_t> to_do_;
  Seconds earlier_, own_;  // These time the runs that this one resumes, and this one.
  double next_checkpoint_;
  bool has_unsaved_rays_ = false, has_stopped_ = false;
  double rays_per_point_ = 0;  // Progress counts so many for each point. It is 0 before the first.

  // These describe the point under way.
  std::size_t point_ = 0, until_monitor_ = 0, events_mark_ = 0;
  std::uint64_t first_ = 0, done_ = 0, target_ = 0;
};

// Returns the monitor's index. Throws an InputError if no monitor has that name.
std::size_t monitor_for_until(const std::string& name, const RunResult& heading);

// Returns the first ray count beyond `done` at which --until looks. The counts are a quarter apart, and are
// fixed so that where a run stops does not depend on its speed.
std::uint64_t next_accuracy_check(std::uint64_t done);

}  // namespace psim
