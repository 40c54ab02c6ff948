#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/engine/gpu/engine.hpp"
#include "lib/engine/ranks/ranks.hpp"

namespace psim {

// This holds a rank's cores and cards, and keeps the cards' memory and kernels from one job to the next.
class Hardware {
 public:
  // All ranks must call this. Ranks that see the same cores or cards divide them. A card serves one rank,
  // since each would take its own context and buffers there. Ranks that get no card are idle.
  Hardware(const RunOptions& options, const Ranks& ranks);

  bool has_cards() const { return cards_.has_value(); }
  Backend backend() const { return backend_; }
  // Returns whether these options ask for the same backend and cards.
  bool serves(const RunOptions& options) const {
    return options.backend == asked_backend_ && options.gpus == asked_gpus_;
  }
  int threads_for(const RunOptions& options) const { return options.threads > 0 ? options.threads : cores_; }

  // Makes workers for about so many rays, or none on an idle rank. The last job's workers must be gone.
  WorkerList workers_for(Backend backend, const Job& job, const RunOptions& options, std::uint64_t rays);

 private:
  Backend asked_backend_;
  std::vector<int> asked_gpus_;
  Backend backend_ = Backend::kCpu;
  int cores_ = 1;
  std::optional<gpu::Cards> cards_;
};

// This is a rank's place among the ranks that see the same cores as it does.
struct CoreShare {
  int place = 0, sharers = 1;

  // Returns the rank's share of so many cores, which is at least one.
  int cores_of(int cores) const;
};

}  // namespace psim
