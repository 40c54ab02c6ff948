#pragma once

#include <deque>
#include <future>
#include <memory>
#include <vector>

#include "lib/results/sweep.hpp"
#include "lib/runner/simulation.hpp"

namespace psim {

// An instrument, and the values at which it is to be run.
struct SweepPoints {
  const Instrument& instrument;
  RunOptions options;  // the shard is of rays, and so the whole for a sweep
  const Sweep& sweep;

  RunOptions options_at(std::size_t point) const;
  // For messages; empty for a plain run.
  std::string label(std::size_t point) const;
};

// Builds points in the order given, and up to `ahead` of them early, on threads of their own: a GPU traces a
// million rays in less time than that takes.
class PointPreparer {
 public:
  PointPreparer(const SweepPoints& points, const std::vector<std::size_t>& order, Backend backend, int ahead);

  // Throws what is wrong with that point.
  std::unique_ptr<Simulation> next();

 private:
  const SweepPoints& points_;
  const std::vector<std::size_t>& order_;
  Backend backend_;
  std::size_t ahead_, started_ = 0;
  std::deque<std::future<std::unique_ptr<Simulation>>> coming_;
};

// Gives Simulation::empty_result for a point, without its messages, or nothing if the point fails.
std::optional<RunResult> quiet_empty_result(const SweepPoints& points, std::size_t point);

// Looks at one point along each parameter, so that such a sweep is refused before it has cost anything.
void refuse_varying_monitors(const SweepPoints& points);
[[noreturn]] void refuse_unlike_point(const Sweep& sweep, std::size_t point, const std::string& difference);

}  // namespace psim
