#pragma once

#include <optional>

#include "lib/cli/options.hpp"
#include "lib/cli/report/progress.hpp"
#include "lib/runner/runner.hpp"

namespace psim {

// A Console is the command line's runner, which signals cancel. It prints progress and messages to standard
// error, and results to standard output.
class Console {
 public:
  Console(const Request& request, const Ranks& ranks);
  // This one shows only the progress, and leaves the rest to the sinks.
  Console(const Request& request, const Ranks& ranks, Sinks sinks);

  Runner& runner() { return runner_; }
  // The next run gets a progress meter of its own.
  void reset_progress() { meter_.reset(); }

  // If the runner has stopped early, this says that --resume continues the `work`, and throws StoppedEarly.
  void end(Ending ending, std::string_view work) const;

 private:
  void show_progress(double done, double all);

  const Request& request_;
  std::optional<ProgressMeter> meter_;
  Runner runner_;
};

// All ranks throw this once the file is written. The exit status is 75.
struct StoppedEarly {};

}  // namespace psim
