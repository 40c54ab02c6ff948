#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "kernels/core/ray.hpp"
#include "lib/cpu/pack_math.hpp"
#include "lib/cpu/pack_random.hpp"

namespace psim::cpu {

// Fates that only a batch knows: a lane that holds no ray, and one whose ray `when` has set aside.
inline constexpr int kVacant = -1;
inline constexpr int kSkipping = -2;

// Calls visit(a, b) for the matching numbers of two states.
template <class A, class B, class Visit>
PSIM_FN void for_each_number(A& a, B& b, const Visit& visit, bool with_spin = true) {
  const auto visit_vector = [&](auto& u, auto& v) __attribute__((always_inline)) {
    visit(u.x, v.x);
    visit(u.y, v.y);
    visit(u.z, v.z);
  };
  visit_vector(a.position, b.position);
  visit_vector(a.velocity, b.velocity);
  if (with_spin) visit_vector(a.spin, b.spin);
  visit(a.time, b.time);
  visit(a.weight, b.weight);
}

// Rays that go through the components together. They fit the first-level cache.
template <class T>
struct Batch {
  using Rays = kernel::Ray<Pack<T>>;
  static constexpr int kPacks = 2048 / sizeof(Pack<T>);
  static constexpr int kCapacity = kPacks * kLanes<T>;

  std::array<Rays, kPacks> packs;
  int size = 0;           // lanes in use; the rest of the last pack is vacant
  bool has_spin = false;  // otherwise spins are 0, and are not moved
  // For each ray, its user variables and then its place in loops.
  int cells_per_ray = 0;
  std::vector<kernel::Cell> cells;

  int packs_in_use() const { return (size + kLanes<T> - 1) / kLanes<T>; }
  Rays& pack_of(unsigned ray) { return packs[ray / kLanes<T>]; }
  const Rays& pack_of(unsigned ray) const { return packs[ray / kLanes<T>]; }
  static int lane_of(unsigned ray) { return static_cast<int>(ray % kLanes<T>); }

  kernel::Cell* cells_of(int ray) { return cells.data() + std::ptrdiff_t{ray} * cells_per_ray; }
  T& fate(int ray) { return lane(pack_of(ray).fate, lane_of(ray)); }
  T& output(int ray, int number) { return lane(pack_of(ray).outputs[number], lane_of(ray)); }
  kernel::Stream<T> stream_of(int ray) const { return pack_of(ray).stream.get(lane_of(ray)); }

  // These two leave out the outputs, which only `extend` needs.
  PSIM_FN kernel::Ray<T> get(int index) const {
    const Rays& pack = pack_of(index);
    const int i = lane_of(index);
    kernel::Ray<T> ray;
    ray.outputs = {};
    for_each_number(ray, pack, [i](T& one, const Pack<T>& all) { one = lane(all, i); });
    ray.fate = static_cast<int>(lane(pack.fate, i));
    ray.scattered = static_cast<int>(lane(pack.scattered, i));
    ray.restoring = (bits_of(pack.restoring) >> i & 1) != 0;
    ray.stream = pack.stream.get(i);
    return ray;
  }

  PSIM_FN void set(int index, const kernel::Ray<T>& ray) {
    Rays& pack = pack_of(index);
    const int i = lane_of(index);
    for_each_number(ray, pack, [i](T one, Pack<T>& all) { lane(all, i) = one; });
    lane(pack.fate, i) = static_cast<T>(ray.fate);
    lane(pack.scattered, i) = static_cast<T>(ray.scattered);
    pack.stream.set(i, ray.stream);
    if (ray.restoring) pack.restoring = pack.restoring || lane_numbers() == Pack<T>(static_cast<T>(i));
  }

  // Often there is only one, which needs no call to memmove.
  static PSIM_FN void copy_cells(const kernel::Cell* from, kernel::Cell* to, int count) {
    to[0] = from[0];
    if (count > 1) std::memmove(to + 1, from + 1, (count - 1) * sizeof(kernel::Cell));
  }

  static PSIM_FN Pack<T> lane_numbers() {
    return assemble<T>([](int i) { return static_cast<T>(i); });
  }

  // Of live rays up to `size`, from that pack on.
  void mark_alive_from(int first_pack) {
    const int end = packs_in_use();
    for (int pack = first_pack; pack < end; ++pack) packs[pack].fate = Pack<T>(kernel::kAlive);
    if (end == first_pack) return;
    const Pack<T> used(static_cast<T>(size - (end - 1) * kLanes<T>));
    packs[end - 1].fate = only_if(lane_numbers() >= used, Pack<T>(kVacant));
  }
};

// Some of a batch's rays, in rising order. Listing them takes no branch that could be mispredicted.
template <class T>
class Roll {
 public:
  PSIM_FN void add(int pack, const PackMask<T>& lanes) {
    const unsigned bits = bits_of(lanes);
#pragma GCC unroll 4
    for (int first = 0; first < kLanes<T>; first += 4) {
      const unsigned four = bits >> first & 15;
      const std::uint64_t rays = kSetBits[four] + kInEachQuarter * (pack * kLanes<T> + first);
      std::memcpy(&rays_[size_], &rays, sizeof rays);
      size_ += std::popcount(four);
    }
  }

  void add_living(const Batch<T>& batch) {
    for (int pack = 0, end = batch.packs_in_use(); pack < end; ++pack) add(pack, batch.packs[pack].alive());
  }

  // Repeats the last, so that the rays can be read in whole packs.
  PSIM_FN void pad() { std::fill_n(&rays_[size_], kLanes<T>, rays_[size_ - 1]); }

  int size() const { return static_cast<int>(size_); }
  int operator[](int place) const { return rays_[place]; }
  const std::uint16_t* begin() const { return rays_.data(); }
  const std::uint16_t* end() const { return rays_.data() + size_; }

 private:
  static constexpr std::uint64_t kInEachQuarter = 0x0001'0001'0001'0001;
  // For each four bits, which of them are set.
  static constexpr std::array<std::uint64_t, 16> kSetBits = [] {
    std::array<std::uint64_t, 16> table{};
    for (unsigned bits = 0; bits < table.size(); ++bits) {
      for (int bit = 3; bit >= 0; --bit)
        table[bits] = (bits >> bit & 1) != 0 ? table[bits] << 16 | bit : table[bits];
    }
    return table;
  }();

  std::array<std::uint16_t, Batch<T>::kCapacity + kLanes<T> + 4> rays_;
  std::size_t size_ = 0;
};

// As many rays of a batch as make a pack, wherever they lie.
template <class T>
class Picked {
 public:
  using Rays = typename Batch<T>::Rays;

  PSIM_FN Picked(Batch<T>& batch, const Roll<T>& roll, int first) {
#pragma GCC unroll 16
    for (int i = 0; i < kLanes<T>; ++i)
      places_[i] = &lane(batch.pack_of(roll[first + i]).position.x, Batch<T>::lane_of(roll[first + i]));
  }

  // Their states, SCATTERED and streams. The target may be a pack from which some of them come.
  PSIM_FN void gather(Rays& target, bool has_spin) const {
    for_each_field(
        target, has_spin, [&](Pack<T> & field, std::ptrdiff_t offset) __attribute__((always_inline)) {
          field = assemble<T>([&](int i) __attribute__((always_inline)) { return places_[i][offset]; });
        });
    if (!has_spin) target.spin = {Pack<T>(0), Pack<T>(0), Pack<T>(0)};
  }

 private:
  template <class Visit>
  static PSIM_FN void for_each_field(Rays& rays, bool has_spin, const Visit& visit) {
    const auto at = [&](Pack<T> & field, const Pack<T>& /*same*/) __attribute__((always_inline)) {
      visit(field, &lane(field, 0) - &lane(rays.position.x, 0));
    };
    for_each_number(rays, rays, at, has_spin);
    at(rays.scattered, rays.scattered);
#pragma GCC unroll 4
    for (Pack<T>& piece : rays.stream.pieces) at(piece, piece);
  }

  std::array<T*, kLanes<T>> places_;
};

}  // namespace psim::cpu
