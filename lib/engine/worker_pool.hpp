#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <vector>

#include "lib/engine/worker.hpp"

namespace psim {

// Runs each worker on its own thread, until the queue has no more rays. An error in one stops the queue.
class WorkerPool {
 public:
  WorkerPool(const WorkerList& workers, WorkQueue& queue);
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  // Returns whether all workers have ended within that time.
  bool wait_for(std::chrono::microseconds time) const;
  bool has_failed() const { return failed_; }
  // Returns how many rays the workers would like next, together.
  std::uint64_t rays_wanted() const { return rays_wanted_; }

  // Waits for the workers, and throws the first error.
  void finish();

 private:
  void work(Worker& worker);

  WorkQueue& queue_;
  std::atomic<bool> failed_ = false;
  std::atomic<std::uint64_t> rays_wanted_ = 0;
  std::vector<std::future<void>> threads_;
};

}  // namespace psim
