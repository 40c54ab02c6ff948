#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "lib/base/message_scope.hpp"
#include "lib/engine/ranks/round.hpp"
#include "lib/results/sweep.hpp"
#include "lib/runner/beam/kept_beam.hpp"
#include "lib/runner/hardware.hpp"
#include "lib/runner/request.hpp"
#include "lib/runner/simulation.hpp"

namespace psim {

class Bounds;
class OutputFile;

// A runner prints nothing by itself. Progress and results reach only the root's sinks.
struct Sinks {
  MessageSink messages = print_to_standard_error;
  // This is often given the number of rays that are done. When tracing ends, it is told that all are.
  std::function<void(double done, double all)> progress = [](double, double) {};
  // This is given an output file once it is written.
  std::function<void(OutputFile&)> results = [](OutputFile&) {};
};

// The root tells all ranks this before each round. With neither flag set, the simulation is done.
struct NextRound {
  bool trace = false, stop = false;
  RayRange rays;
};

// A schedule tells the root how to divide one simulation into rounds. The other ranks call only on_failure.
struct Schedule {
  std::function<NextRound()> first_round;
  std::function<NextRound(RunResult last)> next_round;
  ShouldPause should_pause;
  // Without a sink, event lists keep only their totals.
  std::function<EventSink*()> events = [] { return nullptr; };
  // If this gives the sum of all rounds, the user is warned of the rays that were lost.
  std::function<const RunResult*()> total = [] { return nullptr; };
  // This is called, within the catch, for an error in compiling or tracing. Unless it throws, only this
  // simulation is given up.
  std::function<void(const std::runtime_error&)> on_failure = [](const std::runtime_error&) { throw; };
  // If other simulations may have the same random numbers, this is about how many rays this one will have.
  // Its beam may then be kept, or taken from theirs.
  std::optional<std::uint64_t> rays_to_share{};
};

enum class Ending { kFinished, kFailed, kStoppedEarly, kStoppedWithoutFile };

// Every front end traces rays through this. It owns the workers, and keeps the GPUs' memory and kernels, and
// any beam, from one call to the next. Where there are several ranks, all must make the same calls.
class Runner {
 public:
  // Raising the `stop` flag does the same as cancel().
  explicit Runner(Sinks sinks = {}, const Ranks* ranks = nullptr, StopFlag* stop = nullptr);

  std::unique_ptr<Simulation> prepare(const Instrument& instrument, const RunOptions& options);

  // Traces the simulation's rays, or its shard's, and writes no file. The root gets the result. `ncount`
  // takes the place of the simulation's, which scripts still see.
  RunResult run(Simulation& simulation, EventSink* events = nullptr,
                std::optional<std::uint64_t> ncount = std::nullopt);

  // Traces the points one after another into the output file, with checkpoints. A plain run is an empty
  // sweep. If points fail, a RunError follows once the others are written.
  Ending sweep(const Instrument& instrument, const Sweep& points, const RunRequest& request);

  // Searches for the best parameters, runs those with the next seed, and writes that run and the trials.
  Ending optimize(const Instrument& instrument, const Bounds& bounds, const RunRequest& request);

  // Any thread may call this. The run, sweep or search under way, or else the next one, ends with the rays
  // that it has so far. Its file can be resumed.
  void cancel() { stop_ = true; }

  // The three kinds of run are built from the following.
  Ending trace(Simulation& simulation, const Schedule& schedule);
  Hardware& hardware_for(const RunOptions& options);
  beam::KeptBeam& kept_beam() { return kept_beam_; }
  const Ranks& ranks() const { return ranks_; }
  const Sinks& sinks() const { return sinks_; }
  bool is_cancelled() const { return stop_; }

 private:
  // Sends the messages of a run, sweep or search to the sink, and leaves the runner ready for the next.
  void perform(const std::function<void()>& work);

  Sinks sinks_;
  Ranks alone_;
  const Ranks& ranks_;
  StopFlag own_stop_ = false;
  StopFlag& stop_;
  std::optional<Hardware> hardware_;
  beam::KeptBeam kept_beam_{ranks_};
};

}  // namespace psim
