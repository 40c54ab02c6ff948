#include "lib/engine/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>

namespace psim {

void SharedTallies::take(Tallies& part) {
  // Each such ray has cost thousands of passes, so where they are the rule, going on would look like a hang.
  constexpr std::uint64_t kHopeless = 100;
  const std::lock_guard lock(mutex_);
  sums_.take(part);
  for (int i = 0; i < chain_.size(); ++i) {
    const std::uint64_t lost = sums_.traffic[i].faults[kernel::kLoopLimit].rays;
    if (chain_.links[i].jumps_back() && lost >= std::max(kHopeless, sources_ / 2)) {
      throw RunError(chain_.instances[i].where,
                     fmt::format("the jump is an endless loop: it sent {} rays back {} times each. Give its "
                                 "condition a way to become false.",
                                 lost, kernel::kMaxJumpsBack));
    }
  }
}

void trace_rays(const Tracers& tracers, RayRange rays, const std::function<void(std::uint64_t)>& progress) {
  std::atomic<std::uint64_t> handed_out = 0;
  std::atomic<std::uint64_t> done = 0;
  std::atomic<bool> failed = false;
  const auto work = [&](Tracer& tracer) {
    try {
      while (!failed) {
        const std::uint64_t wanted =
            std::max(tracer.appetite() / kRaysPerBlock, std::uint64_t{1}) * kRaysPerBlock;
        const std::uint64_t start = handed_out.fetch_add(wanted);
        if (start >= rays.count) return tracer.finish();
        const std::uint64_t count = std::min(wanted, rays.count - start);
        tracer.trace({rays.first + start, count});
        done += count;
      }
    } catch (...) {
      failed = true;
      throw;
    }
  };
  std::vector<std::future<void>> workers;
  for (const auto& tracer : tracers)
    workers.push_back(std::async(std::launch::async, work, std::ref(*tracer)));
  for (std::future<void>& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      if (progress) progress(done);
    }
    worker.get();
  }
  if (progress) progress(done);
}

}  // namespace psim
