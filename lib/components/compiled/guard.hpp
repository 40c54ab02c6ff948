#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

namespace psim::compiled {

// A watch tells a guard whether compiled code is getting anywhere.
struct Watch {
  std::atomic<std::uint64_t> calls = 0;  // The caller counts each ray here.
  std::atomic<bool> is_in_psim = false;  // The code has called back, and may hold one of psim's locks.

  void count_call() { calls.store(calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }
};

// Runs compiled code, and returns "" or how it failed, as in "crashed (Segmentation fault)". The code is
// given up, without any destructor being run, if it crashes or if one call takes so many seconds of processor
// time.
std::string run_guarded(const std::function<void()>& code, const Watch& watch, int seconds);

}  // namespace psim::compiled
