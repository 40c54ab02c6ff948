#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "kernels/core/ray.hpp"
#include "lib/simd/pack_math.hpp"
#include "lib/simd/pack_random.hpp"

namespace psim::cpu {

// Only a batch has these fates, for a lane that holds no ray, and for a ray that `when` has set aside.
inline constexpr int kVacant = -1;
inline constexpr int kSkipping = -2;

// A batch's rays go through the components together, and fit the first-level cache.
template <class T>
struct Batch {
  using Rays = kernel::Ray<Pack<T>>;
  static constexpr int kPacks = 2048 / sizeof(Pack<T>);
  static constexpr int kCapacity = kPacks * kLanes<T>;

  std::array<Rays, kPacks> packs;
  int size = 0;           // This many lanes are in use. The rest of the last pack is vacant.
  bool has_spin = false;  // Without spin, the spins are 0 and are not moved.
  // Each ray's cells hold its user variables and then its place in loops.
  int cells_per_ray = 0;
  std::vector<kernel::Cell> cells;

  int packs_in_use() const { return (size + kLanes<T> - 1) / kLanes<T>; }
  std::span<Rays> in_use() { return {packs.data(), static_cast<std::size_t>(packs_in_use())}; }
  Rays& pack_of(unsigned ray) { return packs[ray / kLanes<T>]; }
  const Rays& pack_of(unsigned ray) const { return packs[ray / kLanes<T>]; }
  static int lane_of(unsigned ray) { return static_cast<int>(ray % kLanes<T>); }

  kernel::Cell* cells_of(int ray) { return cells.data() + std::ptrdiff_t{ray} * cells_per_ray; }
  const kernel::Cell* cells_of(int ray) const { return cells.data() + std::ptrdiff_t{ray} * cells_per_ray; }
  T& fate(int ray) { return lane(pack_of(ray).fate, lane_of(ray)); }
  T& output(int ray, int number) { return lane(pack_of(ray).outputs[number], lane_of(ray)); }
  kernel::Stream<T> stream_of(int ray) const { return pack_of(ray).stream.get(lane_of(ray)); }

  // These two leave out the outputs, which only `extend` needs.
  PSIM_FN kernel::Ray<T> get(int index) const {
    const Rays& pack = pack_of(index);
    const int i = lane_of(index);
    kernel::Ray<T> ray;
    ray.outputs = {};
    for_each_field(
        true, [i](T& one, const Pack<T>& all) { one = lane(all, i); }, ray, pack);
    ray.fate = static_cast<int>(lane(pack.fate, i));
    ray.scattered = static_cast<int>(lane(pack.scattered, i));
    ray.restoring = (bits_of(pack.restoring) >> i & 1) != 0;
    ray.stream = pack.stream.get(i);
    return ray;
  }

  PSIM_FN void set(int index, const kernel::Ray<T>& ray) {
    Rays& pack = pack_of(index);
    const int i = lane_of(index);
    for_each_field(
        true, [i](T one, Pack<T>& all) { lane(all, i) = one; }, ray, pack);
    lane(pack.fate, i) = static_cast<T>(ray.fate);
    lane(pack.scattered, i) = static_cast<T>(ray.scattered);
    pack.stream.set(i, ray.stream);
    if (ray.restoring) pack.restoring = pack.restoring || lane_numbers() == Pack<T>(static_cast<T>(i));
  }

  // Often there is only one cell, which needs no call to memmove.
  static PSIM_FN void copy_cells(const kernel::Cell* from, kernel::Cell* to, int count) {
    to[0] = from[0];
    if (count > 1) std::memmove(to + 1, from + 1, (count - 1) * sizeof(kernel::Cell));
  }

  static PSIM_FN Pack<T> lane_numbers() {
    return assemble<T>([](int i) { return static_cast<T>(i); });
  }

  // Marks the lanes from that pack on as alive up to `size`, and as vacant beyond.
  void mark_alive_from(int first_pack) {
    const int end = packs_in_use();
    for (int pack = first_pack; pack < end; ++pack) packs[pack].fate = Pack<T>(kernel::kAlive);
    if (end == first_pack) return;
    const Pack<T> used(static_cast<T>(size - (end - 1) * kLanes<T>));
    packs[end - 1].fate = only_if(lane_numbers() >= used, Pack<T>(kVacant));
  }
};

}  // namespace psim::cpu
