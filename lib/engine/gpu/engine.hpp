#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/engine/worker.hpp"

namespace psim::gpu {

class Card;

// Cards keep their memory and kernels between jobs, which makes a sweep quick.
class Cards {
 public:
  explicit Cards(std::vector<int> ordinals) : ordinals_(std::move(ordinals)) {}

  // Makes a worker for each card, with its kernels compiled and loaded. `threads` of the CPU serve the
  // sections that run there. The workers of the last job must be gone.
  WorkerList make_workers(const Job& job, const RunOptions& options, int threads);

 private:
  std::vector<int> ordinals_;
  std::vector<std::shared_ptr<Card>> cards_;  // The cards are started when first needed.
};

}  // namespace psim::gpu
