#pragma once

#include <span>

#include "lib/engine/worker.hpp"
#include "lib/script/batch_interpreter.hpp"
#include "lib/script/machine.hpp"
#include "lib/simd/trace_batch.hpp"

namespace psim::cpu {

// Runs a link's scripts for the live rays of a batch: many rays at once where it can, and else ray by ray.
template <class T>
class ScriptRunner {
 public:
  ScriptRunner(const Job& job, Context<T>& context);

  // Returns, for each pack, a bit for each ray for which the script was true.
  std::span<const unsigned> run(const script::RayScript& script, const Link& link, Batch<T>& batch);

 private:
  using Rays = script::BatchInterpreter::Rays;
  static constexpr int kPacksAtOnce = script::BatchInterpreter::kRays / kLanes<T>;

  // The rays are counted from the batch's ray `first`. These return those for which the script is true.
  Rays run_singly(const script::RayScript& script, const Link& link, Batch<T>& batch, int first, Rays rays);
  std::optional<Rays> run_together(const script::RayScript& script, Batch<T>& batch, int first, Rays rays);

  // These do for packs what kernel::ray_to_cells and kernel::cells_to_ray do for one ray.
  void to_columns(std::span<kernel::Ray<Pack<T>>> packs, kernel::U32 wanted);
  void from_columns(std::span<kernel::Ray<Pack<T>>> packs, kernel::U32 wanted);

  Context<T>& context_;
  double ncount_;
  script::Machine machine_;
  script::BatchInterpreter interpreter_;
  std::array<unsigned, Batch<T>::kPacks> results_{};
};

}  // namespace psim::cpu
