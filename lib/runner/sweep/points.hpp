#pragma once

#include <optional>
#include <string>

#include "lib/results/sweep.hpp"
#include "lib/runner/simulation.hpp"

namespace psim {

// This holds an instrument, and the values at which it is to be run.
struct SweepPoints {
  const Instrument& instrument;
  RunOptions options;  // Its shard divides rays. A sweep's shards divide points, so there it is 0/1.
  const Sweep& sweep;
  std::vector<double> stored_aim{};  // A resumed run has this from its file.

  RunOptions options_at(std::size_t point) const;
  // Names the point in messages. The label of a plain run is empty.
  std::string label(std::size_t point) const;
};

// Gives Simulation::empty_result for a point, without its messages, or nothing if the point fails.
std::optional<RunResult> quiet_empty_result(const SweepPoints& points, std::size_t point);

// Refuses a sweep whose monitors vary before it has cost anything, from one point along each parameter.
void refuse_varying_monitors(const SweepPoints& points);
[[noreturn]] void refuse_unlike_point(const Sweep& sweep, std::size_t point, const std::string& difference);

}  // namespace psim
