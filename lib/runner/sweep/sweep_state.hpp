#pragma once

#include <optional>
#include <vector>

#include "lib/results/nexus/output_file.hpp"
#include "lib/runner/runner.hpp"

namespace psim {

// The root's record of a run or sweep: what is done, what is still wanted, and when to write the file.
class SweepState {
 public:
  // With --resume, it starts from the output file if there is one.
  SweepState(const RunRequest& request, const Sweep& sweep, const Runner& runner);

  OutputFile& output() { return output_; }
  // The points that need work. Never empty, so that even a finished file is checked against the instrument.
  const std::vector<std::size_t>& to_do() const { return to_do_; }

  // Throws an InputError if the point does not fit the file.
  NextRound begin_point(std::size_t point, const Simulation& simulation);
  // During a round: shows the progress, and says whether a checkpoint or the end is due.
  bool should_pause(std::uint64_t dealt);
  NextRound add_round(RunResult round);
  // False for one that the file has finished: then it is the command that is at fault.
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
  Seconds earlier_, own_;  // of the runs that this one resumes, and of this one
  double next_checkpoint_;
  bool has_news_ = false, has_stopped_ = false;
  double rays_per_point_ = 0;  // The progress counts so many. It is 0 before the first point.

  // Of the point under way.
  std::size_t point_ = 0, until_monitor_ = 0, events_mark_ = 0;
  std::uint64_t first_ = 0, done_ = 0, target_ = 0;
};

// Its place among the monitors; an InputError if there is none of that name.
std::size_t monitor_for_until(const std::string& name, const RunResult& heading);

// The ray counts at which --until looks, a quarter apart. They are fixed, so that where a run stops does not
// depend on its speed. Returns the first beyond `done`.
std::uint64_t next_accuracy_check(std::uint64_t done);

}  // namespace psim
