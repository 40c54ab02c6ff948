#pragma once

#include "lib/engine/cpu/scheduler.hpp"

namespace psim::cpu {

// Traces a few rays on the calling thread, and shows each of them after each link. What they bring to the
// monitors is thrown away.
template <class T>
class RayFollower {
 public:
  // If `silent` is set, scripts print nothing.
  RayFollower(const Chain& chain, kernel::RandomKey key, bool silent)
      : sections_(one_section(chain)),
        tallies_(chain),
        job_{.chain = chain,
             .sections = sections_,
             .mode = Mode::kFused,
             .key = key,
             .silent = silent,
             .tallies = tallies_},
        scheduler_(job_, nullptr) {}

  // The rays must fit a batch. They are numbered among all source rays, whatever the shard.
  void follow(RayRange rays, typename Stepper<T>::Observer observer) {
    const FlushTinyNumbers<T> flush;
    scheduler_.stepper.observer = std::move(observer);
    scheduler_.start(rays);
    scheduler_.advance(true);
    scheduler_.recorder.close_rays();
  }

  // From now on, `listener` is told where rays turn within a component. See Recorder::on_turn.
  void on_turn(const decltype(Recorder::on_turn)& listener) { scheduler_.recorder.on_turn = listener; }

 private:
  std::vector<Section> sections_;
  SharedTallies tallies_;
  Job job_;
  Scheduler<T> scheduler_;
};

}  // namespace psim::cpu
