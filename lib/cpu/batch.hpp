#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "lib/cpu/pack.hpp"

namespace psim::cpu {

// Fates that only a batch knows: a lane that holds no ray, and one whose ray `when` has set aside.
inline constexpr int kVacant = -1;
inline constexpr int kSkipping = -2;

// Rays that go through the components together. They fit the first-level cache.
template <class T>
struct Batch {
  static constexpr int kPacks = 2048 / sizeof(Pack<T>);
  static constexpr int kCapacity = kPacks * kLanes<T>;

  std::array<kernel::Ray<Pack<T>>, kPacks> packs;
  int size = 0;  // lanes in use; the rest of the last pack is vacant
  // For each ray, its user variables and then its place in loops.
  int cells_per_ray = 0;
  std::vector<kernel::Cell> cells;

  int packs_in_use() const { return (size + kLanes<T> - 1) / kLanes<T>; }
  kernel::Cell* cells_of(int ray) { return cells.data() + std::ptrdiff_t{ray} * cells_per_ray; }
  T& fate(int ray) { return lane(packs[ray / kLanes<T>].fate, ray % kLanes<T>); }

  // These three leave out the outputs, which only `extend` needs.
  kernel::Ray<T> get(int index) const {
    const auto& pack = packs[index / kLanes<T>];
    const int i = index % kLanes<T>;
    kernel::Ray<T> ray;
    ray.outputs = {};
    for_each_number(ray, pack, [i](T& one, const Pack<T>& all) { one = lane(all, i); });
    ray.fate = static_cast<int>(lane(pack.fate, i));
    ray.scattered = static_cast<int>(lane(pack.scattered, i));
    ray.restoring = lane(ones_where(pack.restoring), i) != 0;
    ray.stream = pack.stream.get(i);
    return ray;
  }

  void set(int index, const kernel::Ray<T>& ray) {
    auto& pack = packs[index / kLanes<T>];
    const int i = index % kLanes<T>;
    for_each_number(ray, pack, [i](T one, Pack<T>& all) { lane(all, i) = one; });
    lane(pack.fate, i) = static_cast<T>(ray.fate);
    lane(pack.scattered, i) = static_cast<T>(ray.scattered);
    pack.stream.set(i, ray.stream);
    if (ray.restoring) {
      Pack<T> restoring = ones_where(pack.restoring);
      lane(restoring, i) = 1;
      pack.restoring = restoring != Pack<T>(0);
    }
  }

  // Appends so many of a live ray, whose streams and cells are then still to be set.
  void append_copies(const kernel::Ray<T>& ray, int count) {
    for (const int end = size + count; size < end;) {
      if (size % kLanes<T> != 0 || end - size < kLanes<T>) {
        set(size++, ray);
        continue;
      }
      auto& pack = packs[size / kLanes<T>];
      for_each_number(ray, pack, [](T one, Pack<T>& all) { all = Pack<T>(one); });
      pack.fate = Pack<T>(kernel::kAlive);
      pack.scattered = Pack<T>(static_cast<T>(ray.scattered));
      size += kLanes<T>;
    }
  }

  T& output(int ray, int number) { return lane(packs[ray / kLanes<T>].outputs[number], ray % kLanes<T>); }

  // With its cells.
  void move(int from, int to) {
    auto &source = packs[from / kLanes<T>], &target = packs[to / kLanes<T>];
    const int i = from % kLanes<T>, j = to % kLanes<T>;
    for_each_number(source, target, [i, j](Pack<T>& a, Pack<T>& b) { lane(b, j) = lane(a, i); });
    lane(target.fate, j) = std::exchange(lane(source.fate, i), kVacant);
    lane(target.scattered, j) = lane(source.scattered, i);
    target.stream.set(j, source.stream.get(i));
    copy_cells(cells_of(from), to);
  }

  // Often there is only one, which needs no call to memmove.
  void copy_cells(const kernel::Cell* from, int to) {
    kernel::Cell* target = cells_of(to);
    target[0] = from[0];
    if (cells_per_ray > 1) std::copy_n(from + 1, cells_per_ray - 1, target + 1);
  }

  template <class One, class All, class Visit>
  static PSIM_FN void for_each_number(One& one, All& all, const Visit& visit) {
    const auto visit_vector = [&](auto& a, auto& b) {
      visit(a.x, b.x);
      visit(a.y, b.y);
      visit(a.z, b.z);
    };
    visit_vector(one.position, all.position);
    visit_vector(one.velocity, all.velocity);
    visit_vector(one.spin, all.spin);
    visit(one.time, all.time);
    visit(one.weight, all.weight);
  }
};

}  // namespace psim::cpu
