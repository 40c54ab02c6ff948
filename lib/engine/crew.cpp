#include "lib/engine/crew.hpp"

#include <algorithm>

namespace psim {

Crew::Crew(const Tracers& tracers, Dealer& dealer) : dealer_(dealer) {
  for (const auto& tracer : tracers) appetite_ += tracer->appetite();
  try {
    for (const auto& tracer : tracers)
      threads_.push_back(std::async(std::launch::async, &Crew::work, this, std::ref(*tracer)));
  } catch (...) {
    dealer_.stop();  // or the threads that did start would be waited for in vain
    throw;
  }
}

Crew::~Crew() { dealer_.stop(); }

void Crew::work(Tracer& tracer) {
  try {
    for (std::uint64_t wanted = tracer.appetite();;) {
      const RayRange rays = dealer_.take(wanted);
      if (rays.count == 0) return tracer.finish();
      tracer.trace(rays);
      appetite_ += tracer.appetite() - wanted;
      wanted = tracer.appetite();
    }
  } catch (...) {
    failed_ = true;
    dealer_.stop();
    throw;
  }
}

bool Crew::wait_for(std::chrono::microseconds time) const {
  const auto deadline = std::chrono::steady_clock::now() + time;
  return std::all_of(threads_.begin(), threads_.end(), [&](const std::future<void>& thread) {
    return thread.wait_until(deadline) == std::future_status::ready;
  });
}

void Crew::finish() {
  for (const std::future<void>& thread : threads_) thread.wait();
  for (std::future<void>& thread : threads_) thread.get();
}

}  // namespace psim
