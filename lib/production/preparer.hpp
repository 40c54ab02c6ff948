#pragma once

#include <deque>
#include <future>
#include <memory>
#include <vector>

#include "lib/ranks/ranks.hpp"
#include "lib/run/prepared.hpp"
#include "lib/sweep/sweep.hpp"

namespace psim {

// An instrument and what it is to be run at.
struct Study {
  const Instrument& instrument;
  RunOptions options;  // the shard is of rays, and so the whole for a sweep
  const Sweep& sweep;
  bool common_random = false;

  RunOptions options_at(std::size_t point) const;
  // For messages; empty for a plain run.
  std::string label(std::size_t point) const;
};

struct ReadyPoint {
  std::unique_ptr<Simulation> simulation;
  Simulation::Prepared::Plan plan;
};

// Builds points in the order given, and up to `ahead` of them early, on threads of their own: a GPU traces a
// million rays in less time than that takes.
class PointPreparer {
 public:
  PointPreparer(const Study& study, const std::vector<std::size_t>& points, Backend backend, int ahead);

  // Throws what is wrong with that point.
  ReadyPoint next();

 private:
  const Study& study_;
  const std::vector<std::size_t>& points_;
  Backend backend_;
  std::size_t ahead_, started_ = 0;
  std::deque<std::future<ReadyPoint>> coming_;
};

// Prepared::outline of a point, without its messages; none if the point fails.
std::optional<RunResult> quiet_outline(const Study& study, std::size_t point);

// After a round: a RunError on all ranks if a file that its rays replayed has been overwritten.
void require_unchanged_data(const Simulation& simulation, const Ranks& ranks);

// Looks at one point along each parameter, so that such a sweep is refused before it has cost anything.
void refuse_varying_monitors(const Study& study);
[[noreturn]] void refuse_unlike_point(const Sweep& sweep, std::size_t point, const std::string& difference);

}  // namespace psim
