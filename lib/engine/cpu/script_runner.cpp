#include "lib/engine/cpu/script_runner.hpp"

#include <bit>
#include <cstring>

#include "lib/components/compiled/trace.hpp"

namespace psim::cpu {
namespace {

using Column = script::BatchInterpreter::Column;

constexpr int kFewestRaysTogether = 4;
// These are the cells of kernel::visit_real_fields: a ray's place, velocity, time and spin, and the outputs.
constexpr kernel::U32 kStateCells = (1U << kernel::kCellWeight) - 1,
                      kOutputCells = ~0U << kernel::kCellOutputs;

// Calls visit(ray, lane, place in a column) for each lane of the packs.
template <class T, class Visit>
PSIM_FN void for_each_lane(std::span<kernel::Ray<Pack<T>>> packs, const Visit& visit) {
  for (std::size_t p = 0; p < packs.size(); ++p) {
#pragma GCC unroll 16
    for (int i = 0; i < kLanes<T>; ++i) visit(packs[p], i, p * kLanes<T> + i);
  }
}

template <class T>
PSIM_FN void put_pack(Column& column, std::size_t pack, const Pack<T>& values, double divisor = 1) {
  if constexpr (std::is_same_v<T, double>) {
    const Pack<T> quotients = values / divisor;
    std::memcpy(&column.bits[pack * kLanes<T>], &quotients, sizeof quotients);
  } else {
    for (int i = 0; i < kLanes<T>; ++i)
      column.set(pack * kLanes<T> + i, kernel::real_cell(lane(values, i) / divisor));
  }
}

template <class T, class Value>
PSIM_FN Pack<T> pack_at(const Column& column, std::size_t pack, const Value& value_of) {
  return assemble<T>([&](int i)
                         PSIM_INLINE { return static_cast<T>(value_of(column[pack * kLanes<T> + i])); });
}

}  // namespace

template <class T>
ScriptRunner<T>::ScriptRunner(const Job& job, Context<T>& context)
    : context_(context),
      ncount_(static_cast<double>(job.chain.ncount)),
      machine_(job.chain.scripts, job.chain.ncount, job.silent),
      interpreter_(job.chain.scripts, job.chain.ncount) {}

template <class T>
std::span<const unsigned> ScriptRunner<T>::run(const script::RayScript& script, const Link& link,
                                               Batch<T>& batch) {
  const bool can_run_together = interpreter_.can_run(script);
  const int packs = batch.packs_in_use();
  for (int first = 0; first < packs; first += kPacksAtOnce) {
    const int count = std::min(kPacksAtOnce, packs - first);
    Rays living = 0;
#pragma GCC unroll 4
    for (int p = 0; p < count; ++p) living |= Rays{bits_of(batch.packs[first + p].alive())} << p * kLanes<T>;
    std::optional<Rays> holds;
    if (can_run_together && std::popcount(living) >= kFewestRaysTogether)
      holds = run_together(script, batch, first * kLanes<T>, living);
    if (!holds) holds = run_singly(script, link, batch, first * kLanes<T>, living);
#pragma GCC unroll 4
    for (int p = 0; p < count; ++p) results_[first + p] = *holds >> p * kLanes<T> & ((1U << kLanes<T>)-1);
  }
  return std::span(results_).first(packs);
}

template <class T>
auto ScriptRunner<T>::run_singly(const script::RayScript& script, const Link& link, Batch<T>& batch,
                                 int first, Rays rays) -> Rays {
  Rays holding = 0;
  for (; rays != 0; rays &= rays - 1) {
    const int index = first + std::countr_zero(rays);
    kernel::Ray<T> ray = batch.get(index);
    for (int k = 0; k < kernel::kRayOutputs && context_.keeps_outputs; ++k)
      ray.outputs[k] = batch.output(index, k);
    kernel::Cell* cells = batch.cells_of(index);
    const bool holds = script.own_code >= 0
                           ? compiled::run_own_script(script.own_code, link.compiled, ray, cells, context_)
                           : machine_.run(script, ray, cells, context_);
    if (script.changes_ray) batch.set(index, ray);
    holding |= Rays{holds} << (index - first);
  }
  return holding;
}

template <class T>
auto ScriptRunner<T>::run_together(const script::RayScript& script, Batch<T>& batch, int first, Rays rays)
    -> std::optional<Rays> {
  const script::Effects& effects = interpreter_.effects_of(script);
  const int count = std::min(script::BatchInterpreter::kRays, batch.size - first);
  const auto packs = std::span(batch.packs).subspan(first / kLanes<T>, (count + kLanes<T> - 1) / kLanes<T>);
  kernel::Cell* const cells = batch.cells_of(first);
  const std::ptrdiff_t stride = batch.cells_per_ray;

  to_columns(packs, effects.reads);
  for (const int cell : effects.uservars) {
    Column& column = interpreter_.column(kernel::kRayCells + cell);
    if (stride == 1) {
      std::memcpy(column.bits.data(), cells, count * sizeof(kernel::Cell));
    } else {
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) column.set(i, cells[i * stride + cell]);
    }
  }
  for (int i = 0; i < count && effects.draws; ++i) {
    const kernel::Stream<T> stream = batch.stream_of(first + i);
    interpreter_.streams[i] = {stream.source, stream.lineage, stream.draws};
  }

  const std::optional<Rays> holding = interpreter_.run(
      script, rays, {context_.key, context_.has_gravity, context_.gravity.template as<double>()});
  if (!holding || !script.changes_ray) return holding;

  if (effects.writes != 0) from_columns(packs, effects.writes);
  for (const int cell : effects.uservars_written) {
    const Column& column = interpreter_.column(kernel::kRayCells + cell);
    for (int i = 0; i < count; ++i) {
      if ((rays >> i & 1) != 0) cells[i * stride + cell] = column[i];
    }
  }
  for (int i = 0; i < count && effects.draws; ++i) {
    const kernel::Stream<double>& stream = interpreter_.streams[i];
    packs[i / kLanes<T>].stream.set(i % kLanes<T>, {stream.source, stream.lineage, stream.draws});
  }
  return holding;
}

template <class T>
void ScriptRunner<T>::to_columns(std::span<kernel::Ray<Pack<T>>> packs, kernel::U32 wanted) {
  using namespace kernel;
  if (wanted == 0) return;
  for (std::size_t p = 0; p < packs.size() && (wanted & (kStateCells | kOutputCells)) != 0; ++p) {
    visit_real_fields(packs[p], [&](int cell, const Pack<T>& field) PSIM_INLINE {
      if ((wanted >> cell & 1) != 0) put_pack<T>(interpreter_.column(cell), p, field);
    });
  }
  for (std::size_t p = 0; p < packs.size() && (wanted >> kCellWeight & 1) != 0; ++p)
    put_pack<T>(interpreter_.column(kCellWeight), p, packs[p].weight, ncount_);
  const auto fill = [&](int cell, const auto& value_of) PSIM_INLINE {
    if ((wanted >> cell & 1) == 0) return;
    Column& column = interpreter_.column(cell);
    for_each_lane<T>(packs, [&](const auto& rays, int i, std::size_t place)
                                PSIM_INLINE { column.set(place, value_of(rays, i)); });
  };
  fill(kCellScattered,
       [](const auto& rays, int i) { return integer_cell(static_cast<int>(lane(rays.scattered, i))); });
  fill(kCellFate, [](const auto& /*rays*/, int /*i*/) { return integer_cell(kAlive); });
  fill(kCellRestoring,
       [](const auto& rays, int i) { return integer_cell(bits_of(rays.restoring) >> i & 1); });
  fill(kCellBackprop, [](const auto& /*rays*/, int /*i*/) { return integer_cell(0); });
  fill(kCellSource,
       [](const auto& rays, int i) { return integer_cell(static_cast<I64>(rays.stream.get(i).source)); });
  fill(kCellFreeTime, [](const auto& rays, int i) { return real_cell(lane(rays.free_time, i)); });
  for (int i = 0; i < 6 && (wanted >> kCellFreeTime & 1) != 0; ++i)
    interpreter_.column(kCellLastFlown + i) = interpreter_.column(i);
}

template <class T>
void ScriptRunner<T>::from_columns(std::span<kernel::Ray<Pack<T>>> packs, kernel::U32 wanted) {
  using namespace kernel;
  const auto real = [](Cell cell) { return cell.real; };
  const bool may_have_flown = (wanted >> kCellFreeTime & 1) != 0;
  for (std::size_t p = 0; p < packs.size(); ++p) {
    Ray<Pack<T>>& rays = packs[p];
    const PackMask<T> alive = rays.alive();
    const auto take = [&](int cell, Pack<T>& field, const auto& value_of) PSIM_INLINE {
      if ((wanted >> cell & 1) != 0)
        field = select(alive, pack_at<T>(interpreter_.column(cell), p, value_of), field);
    };
    take(kCellFreeTime, rays.free_time, real);
    const auto take_state = [&](int cell, Pack<T>& field) PSIM_INLINE {
      if (cell >= kCellOutputs || (wanted >> cell & 1) == 0) return;
      if (cell < 6) {
        const Column &now = interpreter_.column(cell), &flown = interpreter_.column(kCellLastFlown + cell);
        const Pack<T> has_changed = assemble<T>([&](int i) PSIM_INLINE {
          const std::size_t ray = p * kLanes<T> + i;
          return T(now[ray].real != (may_have_flown ? flown[ray].real : lane(field, i)) ? 1 : 0);
        });
        rays.start_flight(alive && has_changed != Pack<T>(0));
      }
      take(cell, field, real);
    };
    if ((wanted & kStateCells) != 0) visit_real_fields(rays, take_state);
    take(kCellWeight, rays.weight, [ncount = ncount_](Cell cell) { return cell.real * ncount; });
    take(kCellScattered, rays.scattered, [](Cell cell) { return static_cast<int>(cell.integer); });
    if ((wanted >> kCellRestoring & 1) != 0) {
      Pack<T> restoring(0);
      take(kCellRestoring, restoring, [](Cell cell) { return cell.integer != 0 ? 1 : 0; });
      rays.restore(restoring != Pack<T>(0));
    }
    take(kCellFate, rays.fate,
         [](Cell cell) { return U64(cell.integer) < kFates ? int(cell.integer) : int{kAbsorbed}; });
  }
}

template class ScriptRunner<double>;
template class ScriptRunner<float>;

}  // namespace psim::cpu
