#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <vector>

#include "lib/engine/tracer.hpp"

namespace psim {

// Tracers at work, each on its own thread, until a dealer has no more rays. An error in one stops the dealer.
class Crew {
 public:
  Crew(const Tracers& tracers, Dealer& dealer);
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  // Whether all have ended within that time.
  bool wait_for(std::chrono::microseconds time) const;
  bool has_failed() const { return failed_; }
  // How many rays they would like next, together.
  std::uint64_t appetite() const { return appetite_; }

  // Waits for them, and throws the first error.
  void finish();

 private:
  void work(Tracer& tracer);

  Dealer& dealer_;
  std::atomic<bool> failed_ = false;
  std::atomic<std::uint64_t> appetite_ = 0;
  std::vector<std::future<void>> threads_;
};

}  // namespace psim
