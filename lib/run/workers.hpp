#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/gpu/engine.hpp"
#include "lib/ranks/ranks.hpp"

namespace psim {

// The cores and cards of this rank. It keeps the cards' memory and kernels from one job to the next.
class Workers {
 public:
  // For all ranks to call. Those that see the same cores, or the same cards, divide them. A card serves one
  // rank, since each would take its own context and buffers there; ranks that get none are idle.
  Workers(const RunOptions& options, const Ranks& ranks);

  Backend backend() const { return backend_; }
  int threads() const { return threads_; }

  // For a job of about so many rays. Those of the last job must be gone. An idle rank has none.
  Tracers tracers_for(const Job& job, const RunOptions& options, std::uint64_t rays);

 private:
  Backend backend_ = Backend::kCpu;
  int threads_ = 1;
  std::optional<gpu::Cards> cards_;
};

// A rank's place among those that see the same things as it does.
struct Sharing {
  int place = 0, sharers = 1;

  // At least one.
  int cores_of(int cores) const;
};

}  // namespace psim
