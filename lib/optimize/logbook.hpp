#pragma once

#include <memory>
#include <optional>

#include "lib/cli/command.hpp"
#include "lib/nexus/output_file.hpp"
#include "lib/optimize/bounds.hpp"

namespace psim {

// The root's record of a search, and its output file. Until the best point is confirmed, that holds the
// trials alone. A resumed search takes the same steps again, and finds their merits here.
class Logbook {
 public:
  Logbook(const Request& request, const Bounds& bounds, const CommandLine& line);

  const Search& search() const { return search_; }
  std::optional<double> merit_at(const std::vector<script::Value>& values) const;

  // Before a trial is traced: an InputError if the merit is faulty, or the earlier trials were of something
  // else.
  void check(const RunResult& outline);
  // Returns the merit. Without a result, the trial failed.
  double record(const std::vector<script::Value>& values, const RunResult* result);

  bool must_stop() const;
  // Leaves a checkpoint, and prints what the file holds.
  void break_off();

  // For the run that confirms the best point.
  OutputFile& begin_confirmation(const RunResult& outline);
  void add_confirming_part(RunResult part);
  void conclude();

 private:
  void take_up_file(const Bounds& bounds);
  void write_checkpoint();
  std::unique_ptr<OutputFile> new_file(const RunResult& heading) const;

  const Request& request_;
  const CommandLine& line_;
  Search search_;
  std::optional<RunResult> heading_;
  std::optional<std::size_t> trials_in_file_;
  bool is_checked_ = false;
  std::shared_ptr<Destination> destination_;
  double next_checkpoint_;
  Seconds seconds_;  // the search counts as setup
  std::unique_ptr<OutputFile> confirmation_;
  std::vector<RunResult> parts_;
};

}  // namespace psim
