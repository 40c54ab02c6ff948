#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/engine/gpu/engine.hpp"
#include "lib/engine/ranks/ranks.hpp"

namespace psim {

// The cores and cards of this rank. It keeps the cards' memory and kernels from one job to the next.
class Hardware {
 public:
  // For all ranks to call. Those that see the same cores, or the same cards, divide them. A card serves one
  // rank, since each would take its own context and buffers there; ranks that get none are idle.
  Hardware(const RunOptions& options, const Ranks& ranks);

  Backend backend() const { return backend_; }
  // Whether these options ask for the same backend and cards.
  bool serves(const RunOptions& options) const {
    return options.backend == asked_backend_ && options.gpus == asked_gpus_;
  }
  int threads_for(const RunOptions& options) const { return options.threads > 0 ? options.threads : cores_; }

  // Makes workers for a job of about so many rays. Those of the last job must be gone. An idle rank gets
  // none.
  WorkerList workers_for(const Job& job, const RunOptions& options, std::uint64_t rays);

 private:
  Backend asked_backend_;
  std::vector<int> asked_gpus_;
  Backend backend_ = Backend::kCpu;
  int cores_ = 1;
  std::optional<gpu::Cards> cards_;
};

// A rank's place among those that see the same things as it does.
struct Sharing {
  int place = 0, sharers = 1;

  // At least one.
  int cores_of(int cores) const;
};

}  // namespace psim
