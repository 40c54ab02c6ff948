#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "lib/runner/runner.hpp"
#include "lib/runner/sweep/points.hpp"

namespace psim {

// A point is short if it is traced in less time than this. Building and storing it then matter.
inline constexpr double kShortPointSeconds = 0.02;

struct PreparedPoint {
  std::unique_ptr<Simulation> simulation;
  // If the point was traced early, these are the result of all its rays and the messages that came with it.
  std::optional<RunResult> result{};
  std::vector<Message> messages{};
};

// This gives a sweep's points in order. A GPU traces a million rays in less time than it takes to build a
// point, so later points are built early, on threads of their own. Short ones are traced there too, two at a
// time, so that one is set up while the other runs. Whatever goes wrong in that is left to be found again
// when the point's turn comes.
class LookAhead {
 public:
  LookAhead(const SweepPoints& points, const std::vector<std::size_t>& order, Backend backend);
  ~LookAhead() { traces_ = false; }

  // Throws the next point's error, if it cannot be built.
  PreparedPoint next();
  // Builds a point once more, without its messages. Returns null if that fails.
  std::unique_ptr<Simulation> preview(std::size_t place) const;
  // Returns the aim of the middle point, or null if there is only one point or no aim.
  const aim::Learned* learned() const { return learned_.get(); }
  // Takes a simulation that is done with, so that another thread can free its memory.
  void retire(std::unique_ptr<Simulation> simulation) {
    if (traces_) retired_ = std::move(simulation);
  }
  // Says whether the points that are yet to be started should also be traced.
  void set_tracing(bool traces) { traces_ = traces && may_overlap_; }
  void set_keeps_beam(bool keeps_beam) { keeps_beam_ = keeps_beam; }

 private:
  // A lane traces one point at a time, in the points' order.
  struct Lane {
    Lane();

    std::vector<Message> messages;
    int polls = 0;
    Runner runner;
    std::shared_future<void> last_turn;
  };

  struct Early {
    PreparedPoint point;
    std::vector<Message> messages;  // These came while the point was built.
    std::exception_ptr error;
  };

  std::unique_ptr<Simulation> build(std::size_t place) const;
  void start_next();
  void trace(Lane& lane, PreparedPoint& point);

  const SweepPoints& points_;
  const std::vector<std::size_t>& order_;
  Backend backend_;
  bool may_overlap_;
  std::size_t started_ = 0;
  std::shared_ptr<const aim::Learned> learned_;
  std::atomic<bool> traces_ = false, keeps_beam_ = false;
  std::atomic<std::chrono::steady_clock::time_point> last_traced_{};
  std::unique_ptr<Simulation> retired_;
  std::array<Lane, 2> lanes_;
  std::deque<std::future<Early>> coming_;
};

}  // namespace psim
