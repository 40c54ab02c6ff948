// This is the GPU's version of the context that kernels/core/component.hpp describes.
#pragma once

#include "kernels/gpu/scoring.hpp"
#include "kernels/tally/histogram.hpp"

namespace psim::kernel {

// Needs is what the chain asks of a kernel: see lib/engine/gpu/source.cpp.
template <class Needs>
struct GpuContext {
  using T = typename Needs::Real;
  static constexpr bool has_gravity = Needs::kGravity, has_photons = Needs::kPhotons;
  static constexpr bool keeps_outputs = true;  // The compiler drops the outputs that no script reads.

  const Launch& launch;
  const TallyPlace* places;
  AimedKey key = launch.key;
  Vec3<T> gravity{};
  const T* numbers = static_cast<const T*>(launch.numbers);
  const int* integers = launch.integers;
  Cell cells[Needs::kCells]{};  // These belong to the thread's present ray.
  Scorer<Needs::kCorrelated> scorer{launch, places};
  const typename Needs::Field* field = nullptr;  // This is null where there can be no field.
  FlightMark<T> mark{};

  PSIM_FN void score(int tally, const Ray<T>& ray, bool hit, T slot, T main_weight, T extra) {
    if (!hit) return;
    const double weight = extra == 0 ? double(main_weight) : double(main_weight) + extra;
    scorer.note(tally, U32(ray.stream.source), int(slot), weight);
    if constexpr (Needs::kHistoryCell >= 0) {
      const int step = places[tally].layout.history_step;
      if (step > 0)
        scorer.note(tally + step * (1 + int(cells[Needs::kHistoryCell].integer)), U32(ray.stream.source),
                    int(slot), weight);
    }
  }

  // A chain of selects keeps the cells in registers, as an index would not.
  static constexpr bool kCellsInRegisters = Needs::kCells <= 32;

  PSIM_FN Cell cell(int index) const {
    Cell found = cells[kCellsInRegisters ? 0 : index];
    if constexpr (kCellsInRegisters) {
#pragma unroll
      for (int i = 1; i < Needs::kCells; ++i) found.integer = i == index ? cells[i].integer : found.integer;
    }
    return found;
  }

  PSIM_FN void set_cell(int index, Cell value) {
    if constexpr (kCellsInRegisters) {
#pragma unroll
      for (int i = 0; i < Needs::kCells; ++i)
        cells[i].integer = i == index ? value.integer : cells[i].integer;
    } else {
      cells[index] = value;
    }
  }

  PSIM_FN T uservar(const Ray<T>& /*ray*/, UserCell variable) const {
    const Cell value = cell(variable.cell);
    return variable.is_integer ? T(value.integer) : T(value.real);
  }

  PSIM_FN void apply_field(Ray<T>& ray) {
    if constexpr (Needs::kFields) {
      if (field == nullptr) return;
      const FlightMark<T> last = mark;
      mark = {ray.position, ray.time};
      field->act(ray, last, *this);
    }
  }

  // Pilot runs and pictures are made on the CPU.
  PSIM_FN void note_turn(const State<T>& /*state*/) const {}
  PSIM_FN void observe(int /*range*/, bool /*seen*/, T /*value*/, T /*weight*/ = 1) const {}

  PSIM_FN Cell* new_event(int list, const Ray<T>& ray, T weight) const {
    if (launch.event_lists == nullptr) return nullptr;
    const EventBuffer& events = launch.event_lists[list];
    const U64 place = atomicAdd(events.count, U64(1));
    if (place >= events.capacity) {
      atomicOr(&launch.status->overflow, U64(kEventsFull));
      return nullptr;
    }
    Cell* row = events.rows + place * events.row_cells;
    row[0].integer = I64(ray.stream.source);
    row[1].real = weight;
    return row + kEventHeaderCells;
  }
};

}  // namespace psim::kernel
