#pragma once

#include <chrono>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "lib/instrument/run_options.hpp"

namespace psim {

struct Accuracy {
  std::string monitor;
  double relative_error = 0;
};

// This describes a run, sweep or search, and where its result goes.
struct RunRequest {
  RunOptions run;

  std::string output;
  bool force = false;
  bool spares_foreign_files = false;         // Only files of this same run may then be replaced.
  std::vector<std::string> allowed_folders;  // The instrument may name outputs in these folders too.
  // If this names a folder, the result goes only to the runner's sink, and large parts of it wait there.
  std::optional<std::string> scratch_folder;
  std::string command;  // The file records this as what made it.

  bool resume = false;
  double checkpoint_seconds = 300;
  std::optional<double> max_seconds;
  std::optional<Accuracy> until;
  std::optional<std::uint64_t> point;  // A sweep then traces only this point.

  std::string merit;
  bool maximizes = true;
  std::vector<std::string> conditions;
  std::optional<std::uint64_t> max_ncount;  // A search raises the rays of a run no further than this.
  bool aims_at_merit = true;                // A search chooses its own aim, unless --aim is given.
  int trials = 0;                           // With 0, psim chooses the number.

  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  double seconds_since_start() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  bool is_out_of_time() const { return seconds_since_start() >= max_seconds.value_or(INFINITY); }
};

}  // namespace psim
