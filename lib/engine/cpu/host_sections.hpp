#pragma once

#include <memory>
#include <span>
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

  // Points to the rays that leave a section, until the next pass. Those at the front are the ones that the
  // next link will work on. Each thread has a part of both.
  struct Output {
    std::vector<std::span<const std::byte>> front, back;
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
  std::vector<Queue<T>> skipping_;  // Each thread moves the rays for the back to its own.
  bool has_tallies_;
};

}  // namespace psim::cpu
