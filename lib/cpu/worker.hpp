#pragma once

#include <memory>
#include <set>

#include "lib/cpu/queue.hpp"
#include "lib/cpu/stepper.hpp"

namespace psim::cpu {

// Moves rays along a chain in batches, on one thread.
//
// A ray that jumps, leaves a group, is about to split or crosses a cut waits in the queue of the link that it
// goes to. The queue furthest down the chain is served first, which keeps all of them short.
template <class T>
class Worker {
 public:
  // Without `events`, event lists keep their totals alone.
  Worker(const Job& job, EventSink* events);

  // Rays that leave these links for others are put in `outbox`.
  void confine_to(int begin, int end);

  // At most a batch of source rays. In funnel mode, some may stay in queues that are not yet full.
  void start(RayRange rays);
  void admit(const kernel::ParkedRay<T>& ray, const kernel::Cell* cells);
  // Serves the queues that would fill a batch, or all until they are empty.
  void advance(bool to_the_end);

  Recorder recorder;
  Stepper<T> stepper;
  Queue<T> outbox;
  std::uint64_t rays_loaded = 0;  // a measure of the work done, which the caller may reset

 private:
  struct Station {
    Queue<T> whole, to_split;
    kernel::Split<T> split{};
    kernel::U32 next_copy = 0;  // of the last ray to split
    bool stops_batches = false;

    std::size_t waiting() const { return whole.size() + to_split.size() * split.most - next_copy; }
  };

  void run_batch(int first_link);
  void load(int link);
  void load_copies(int link, const kernel::Ray<T>& parent, const kernel::Cell* cells);
  void load_ray(const kernel::Ray<T>& ray, const kernel::Cell* cells);
  void unload(int link);
  void compact();

  const Job& job_;
  int begin_ = 0, end_ = 0;
  std::vector<Station> stations_;
  std::set<int> occupied_;
  std::unique_ptr<Batch<T>> batch_;
  int live_ = 0;
};

}  // namespace psim::cpu
