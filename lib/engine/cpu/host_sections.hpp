#pragma once

#include <memory>
#include <vector>

#include "lib/engine/cpu/queue.hpp"
#include "lib/engine/worker.hpp"

namespace psim::cpu {

template <class T>
class Scheduler;

// Runs the CPU's sections of a GPU's batch. What they record is held back until the batch is known to count.
template <class T>
class HostSections {
 public:
  HostSections(const Job& job, int threads);
  ~HostSections();

  // Holds the rays that leave a section. The first `front` are those that the next link will work on.
  struct Output {
    Queue<T> rays;
    std::size_t front = 0;
    double fullness = 0;  // If this is above 1, the section was given up.
  };

  // Traces the queue's rays, and the batch's source rays if they start here. `capacity` bounds the memory of
  // a batch: the rays that leave, the events and the source rays' sums, together.
  Output pass(const Section& section, RayRange batch, bool starts_rays, const Queue<T>& input,
              std::size_t capacity);

  // Ends a batch, and keeps or drops its events and sums.
  void end_batch(bool counts);

 private:
  class HeldEvents;

  const Job& job_;
  std::unique_ptr<HeldEvents> events_;
  std::vector<std::unique_ptr<Scheduler<T>>> schedulers_;
};

}  // namespace psim::cpu
