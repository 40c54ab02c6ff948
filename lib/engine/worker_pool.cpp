#include "lib/engine/worker_pool.hpp"

#include <algorithm>

#include "lib/base/message_scope.hpp"

namespace psim {

WorkerPool::WorkerPool(const WorkerList& workers, WorkQueue& queue) : queue_(queue) {
  for (const auto& worker : workers) rays_wanted_ += worker->rays_wanted();
  try {
    for (const auto& worker : workers) threads_.push_back(start_thread([this, &worker] { work(*worker); }));
  } catch (...) {
    queue_.stop();  // Otherwise the threads that did start would be waited for in vain.
    throw;
  }
}

WorkerPool::~WorkerPool() { queue_.stop(); }

void WorkerPool::work(Worker& worker) {
  try {
    for (std::uint64_t wanted = worker.rays_wanted();;) {
      const RayRange rays = queue_.take(wanted);
      if (rays.count == 0) return worker.finish();
      worker.trace(rays);
      rays_wanted_ += worker.rays_wanted() - wanted;
      wanted = worker.rays_wanted();
    }
  } catch (...) {
    failed_ = true;
    queue_.stop();
    throw;
  }
}

bool WorkerPool::wait_for(std::chrono::microseconds time) const {
  const auto deadline = std::chrono::steady_clock::now() + time;
  return std::ranges::all_of(threads_, [&](const std::future<void>& thread) {
    return thread.wait_until(deadline) == std::future_status::ready;
  });
}

void WorkerPool::finish() {
  for (const std::future<void>& thread : threads_) thread.wait();
  for (std::future<void>& thread : threads_) thread.get();
}

}  // namespace psim
