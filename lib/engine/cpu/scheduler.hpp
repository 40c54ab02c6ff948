#pragma once

#include <memory>
#include <set>

#include "lib/engine/cpu/link_queue.hpp"
#include "lib/engine/cpu/stepper.hpp"

namespace psim::cpu {

// Moves rays along a chain in batches, on one thread.
//
// Batches stop at splits, at cuts and where they have grown thin. There the rays wait in a link queue until
// they fill a batch again, as do those that jump or leave a group. The queue furthest down the chain is
// served first, which keeps all queues short. Only jumps and groups let a ray overtake another.
template <class T>
class Scheduler {
 public:
  // Without `events`, event lists keep their totals alone.
  Scheduler(const Job& job, EventSink* events);

  // Rays may then be admitted in any order. Those that leave these links for others are put in `outbox`.
  void confine_to(int begin, int end);

  // Rays that come to this link are then put in `outbox`, in their order. None may be waiting.
  void end_at(int link) { end_ = link; }
  // Chooses the stops anew, from time to time, for rays that come in at that link.
  void review_stops(int entrance);

  // Starts at most a batch of new source rays. Some of them may be left in link queues.
  void start(RayRange rays);
  void admit(const kernel::ParkedRay<T>& ray, const kernel::Cell* cells);
  // Serves the link queues that would fill a batch or, with `to_the_end`, all until they are empty.
  void advance(bool to_the_end);

  Recorder recorder;
  Stepper<T> stepper;
  Queue<T> outbox;
  std::uint64_t rays_loaded = 0;  // This measures the work done, and the caller may reset it.

 private:
  void choose_stops(int entrance);
  void run_batch(int first_link);
  void load(int link);
  void unload(int link);
  void compact();

  const Job& job_;
  int capacity_;  // A batch has at most so many rays.
  int begin_ = 0, end_ = 0;
  std::vector<LinkQueue<T>> queues_;
  std::set<int> occupied_;
  std::vector<char> is_stop_;
  std::vector<std::uint64_t> entered_;  // This counts the rays that have entered each link.
  std::uint64_t next_choice_;           // The stops are chosen again after this many source rays.
  std::unique_ptr<Batch<T>> batch_;
  int live_ = 0;
};

}  // namespace psim::cpu
