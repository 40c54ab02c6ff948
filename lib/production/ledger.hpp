#pragma once

#include <optional>
#include <vector>

#include "lib/cli/command.hpp"
#include "lib/engine/dealer.hpp"
#include "lib/nexus/output_file.hpp"
#include "lib/report/progress.hpp"

namespace psim {

// What the root tells all ranks to do next with a point. If neither, they go on to the next point.
struct Order {
  bool trace = false, stop = false;
  RayRange rays;
};

// The root's record of a run or sweep: what is done, what is still wanted, and when to write the file.
class Ledger {
 public:
  // With --resume, it starts from the output file if there is one.
  Ledger(const Request& request, const Sweep& sweep, const CommandLine& line);

  OutputFile& output() { return output_; }
  // The points that need work. Never empty, so that even a finished file is checked against the instrument.
  const std::vector<std::size_t>& agenda() const { return agenda_; }

  // `most_rays` is what the instrument can give at all. An InputError if the point does not fit the file.
  Order begin_point(std::size_t point, const RunResult& outline, std::optional<std::uint64_t> most_rays);
  // During a round: shows the progress, and says whether a checkpoint or the end is due.
  bool should_pause(std::uint64_t dealt);
  Order account_for(RunResult round);
  // False for one that the file has finished: then it is the command that is at fault.
  bool fail_point(std::size_t point, const std::string& why);

  // Writes the file for the last time.
  void close();

 private:
  void choose_agenda();
  void require_fit(const RunResult& outline) const;
  bool is_accurate() const;
  bool is_out_of_time() const;
  void warn_of_unused_particles() const;
  Order next_order();
  void update_seconds();

  const Request& request_;
  const CommandLine& line_;
  bool is_resumed_;
  OutputFile output_;
  Overview& overview_;
  kernel::Shard ray_shard_;

  std::vector<std::size_t> agenda_;
  Seconds earlier_, own_;  // of the runs that this one resumes, and of this one
  double next_checkpoint_;
  bool has_news_ = false, has_stopped_ = false;
  std::optional<ProgressMeter> meter_;
  double meter_rays_per_point_ = 0;

  // Of the point under way.
  std::size_t point_ = 0, until_monitor_ = 0, events_mark_ = 0;
  std::uint64_t first_ = 0, done_ = 0, target_ = 0;
};

// Its place among the monitors; an InputError if there is none of that name.
std::size_t monitor_for_until(const std::string& name, const RunResult& outline);

// The ray counts at which --until looks, a quarter apart. They are fixed, so that where a run stops does not
// depend on its speed. Returns the first beyond `done`.
std::uint64_t next_accuracy_check(std::uint64_t done);

}  // namespace psim
