#pragma once

#include <memory>
#include <set>

#include "lib/engine/cpu/link_queue.hpp"
#include "lib/engine/cpu/stepper.hpp"

namespace psim::cpu {

// Moves rays along a chain in batches, on one thread.
//
// Batches stop at splits, at cuts and where they have grown thin. There the rays wait at a station until they
// fill a batch again, as do those that jump or leave a group. The station furthest down the chain is served
// first, which keeps all queues short. Only jumps and groups let a ray overtake another.
template <class T>
class Scheduler {
 public:
  // Without `events`, event lists keep their totals alone.
  Scheduler(const Job& job, EventSink* events);

  // Rays may then be admitted in any order. Those that leave these links for others are put in `outbox`.
  void confine_to(int begin, int end);

  // At most a batch of source rays, none of which it has seen before. Some may be left at stations.
  void start(RayRange rays);
  void admit(const kernel::ParkedRay<T>& ray, const kernel::Cell* cells);
  // Serves the stations that would fill a batch, or all until they are empty.
  void advance(bool to_the_end);

  Recorder recorder;
  Stepper<T> stepper;
  Queue<T> outbox;
  std::uint64_t rays_loaded = 0;  // a measure of the work done, which the caller may reset

 private:
  void choose_stops();
  void run_batch(int first_link);
  void load(int link);
  void unload(int link);
  void compact();

  const Job& job_;
  int begin_ = 0, end_ = 0;
  std::vector<LinkQueue<T>> queues_;
  std::set<int> occupied_;
  std::vector<char> is_stop_;
  std::vector<std::uint64_t> entered_;  // by each link
  std::uint64_t next_choice_;           // of stops, in source rays
  std::unique_ptr<Batch<T>> batch_;
  int live_ = 0;
};

}  // namespace psim::cpu
