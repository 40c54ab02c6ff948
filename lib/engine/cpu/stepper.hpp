// Takes a batch through one link: `when`, the component, `extend`, restore, jump and group.
#pragma once

#include <functional>
#include <memory>

#include "lib/engine/cpu/compiled_tallies.hpp"
#include "lib/engine/cpu/script_runner.hpp"
#include "lib/engine/worker.hpp"
#include "lib/simd/field_marks.hpp"
#include "lib/simd/trace_batch.hpp"

namespace psim::cpu {

template <class T>
class Stepper {
 public:
  // A Divert is given each ray that goes elsewhere than to the next link, and its cells.
  using Divert = std::function<void(const kernel::ParkedRay<T>&, const kernel::Cell*)>;
  // An Observer sees each ray, living or not, as a link has left it, and still in that link's frame.
  using Observer = std::function<void(int link, const kernel::Ray<T>&, const kernel::Cell*, bool skipped)>;

  Stepper(const Job& job, Recorder& recorder, Divert divert);

  // Afterwards each lane is vacant or holds a live ray in the next link's frame. Returns how many live.
  int step(Batch<T>& batch, int index, int live);

  Observer observer;
  // This sees the whole batch at the same point. Its lanes that are not vacant have entered the link.
  std::function<void(int link, const Batch<T>&)> batch_observer;
  std::optional<CompiledTallies> compiled;  // This is set if the chain has compiled C.

 private:
  void count_traffic(Batch<T>& batch, Traffic& traffic, int live);
  void enter_boxes(Batch<T>& batch, const kernel::BoxChoice<T>& aim);
  void leave_boxes(Batch<T>& batch, bool keeps_arrivals);
  int ask_when(Batch<T>& batch, const Link& link, int live);
  void note_arrivals(Batch<T>& batch, bool runs, bool some_skip);
  void trace(Batch<T>& batch, int index);
  void restore(Batch<T>& batch, int index);
  void count_faults(const kernel::Ray<Pack<T>>& rays, const Pack<T>& causes, int index);
  void observe(Batch<T>& batch, int index);
  int jump(Batch<T>& batch, const Link& link);
  int leave_group(Batch<T>& batch, int index);
  int depart(Batch<T>& batch, int index);
  void divert(Batch<T>& batch, int index, const kernel::Ray<T>& ray, int next);

  const Job& job_;
  Recorder& recorder_;
  Divert divert_;
  Context<T> context_;
  ScriptRunner<T> scripts_;
  FieldMarks<T> field_marks_{};
  std::vector<kernel::FrameChange<T>> onward_, out_of_group_;

  // Holds a pack as it arrived, in case the link has to put rays back.
  struct Arrival {
    kernel::State<Pack<T>> state;
    Pack<T> scattered;
    kernel::Mask<Pack<T>> skipping;
    Pack<T> draws, aim_factor;  // At an aimed link, `draws` is the last piece of the rays' own streams.
  };
  std::vector<Arrival> arrivals_;
};

}  // namespace psim::cpu
