#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/components/compiled/program.hpp"
#include "lib/engine/worker.hpp"

namespace psim::gpu {

class Card;

// Compiled code has changed a variable on the GPU other than by adding to it, which would be a race.
struct SharedWriteError : RunError {
  SharedWriteError(const compiled::Program& program, int owner)
      : RunError(program.place_of(owner),
                 "its code has set a variable that all rays on the GPU share. Keep it on the CPU, with "
                 "CPU COMPONENT, device = \"cpu\" or --backend cpu."),
        component(owner) {}

  int component;
};

// Returns NVRTC's first objection to a piece of CUDA source, or "" if it has none or is not installed.
std::string objection_to(const std::string& source);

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
