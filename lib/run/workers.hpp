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
  // For all ranks to call. Those that see the same cores, or the same cards, divide them.
  Workers(const RunOptions& options, const Ranks& ranks);

  Backend backend() const { return cards_ ? Backend::kGpu : Backend::kCpu; }
  int threads() const { return threads_; }

  // For a job of about so many rays. Those of the last job must be gone.
  Tracers tracers_for(const Job& job, const RunOptions& options, std::uint64_t rays);

 private:
  int threads_ = 1;
  std::optional<gpu::Cards> cards_;
};

// A rank's place among those that see the same things as it does.
struct Sharing {
  int place = 0, sharers = 1;

  // At least one.
  int cores_of(int cores) const;
  // Where there are more ranks than cards, they take turns.
  std::vector<int> cards_of(int cards) const;
};

}  // namespace psim
