#pragma once

#include "lib/simd/batch.hpp"

namespace psim::cpu {

// Lists some of a batch's rays, in rising order. Listing them takes no branch that could be mispredicted.
template <class T>
class RayList {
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

  PSIM_FN void add_if(bool wanted, int ray) {
    rays_[size_] = ray;
    size_ += wanted ? 1 : 0;
  }

  // What was listed can still be read, as long as fewer rays have been added than read.
  void start_again() { size_ = 0; }

  void add_living(const Batch<T>& batch) {
    for (int pack = 0, end = batch.packs_in_use(); pack < end; ++pack) add(pack, batch.packs[pack].alive());
  }

  // Repeats the last ray, so that the rays can be read in whole packs.
  PSIM_FN void pad() { std::fill_n(&rays_[size_], kLanes<T>, rays_[size_ - 1]); }

  int size() const { return static_cast<int>(size_); }
  int operator[](int place) const { return rays_[place]; }
  const std::uint16_t* begin() const { return rays_.data(); }
  const std::uint16_t* end() const { return rays_.data() + size_; }

 private:
  static constexpr std::uint64_t kInEachQuarter = 0x0001'0001'0001'0001;
  // For each four bits, the table lists which of them are set.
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

// Refers to as many rays of a batch as make a pack, wherever they lie.
template <class T>
class GatheredPack {
 public:
  using Rays = typename Batch<T>::Rays;

  PSIM_FN GatheredPack(Batch<T>& batch, const RayList<T>& list, int first) {
#pragma GCC unroll 16
    for (int i = 0; i < kLanes<T>; ++i)
      places_[i] = &lane(batch.pack_of(list[first + i]).position.x, Batch<T>::lane_of(list[first + i]));
  }

  // Gathers the rays' states, SCATTERED and streams. The target may be a pack from which some of them come.
  PSIM_FN void gather(Rays& target, bool has_spin) const {
    for_each_pack(target, has_spin, [&](Pack<T>& field) PSIM_INLINE { gather_field(target, field); });
    if (!has_spin) target.spin = {Pack<T>(0), Pack<T>(0), Pack<T>(0)};
  }

  PSIM_FN void gather_field(Rays& target, Pack<T>& field) const {
    const std::ptrdiff_t offset = offset_of(field, target);
    field = assemble<T>([&](int i) PSIM_INLINE { return places_[i][offset]; });
  }

  // Writes the rays back, with their fates but not their spins. Of lanes that hold one ray, the first counts.
  PSIM_FN void scatter(Rays& source) const {
    const auto put = [&](const Pack<T>& field) PSIM_INLINE {
#pragma GCC unroll 16
      for (int i = kLanes<T> - 1; i >= 0; --i) places_[i][offset_of(field, source)] = lane(field, i);
    };
    for_each_pack(source, false, put);
    put(source.fate);
  }

 private:
  static PSIM_FN std::ptrdiff_t offset_of(const Pack<T>& field, const Rays& rays) {
    return (&field - &rays.position.x) * kLanes<T>;
  }

  template <class Visit>
  static PSIM_FN void for_each_pack(Rays& rays, bool has_spin, const Visit& visit) {
    for_each_field(has_spin, visit, rays);
    visit(rays.scattered);
#pragma GCC unroll 4
    for (Pack<T>& piece : rays.stream.pieces) visit(piece);
  }

  std::array<T*, kLanes<T>> places_;
};

}  // namespace psim::cpu
