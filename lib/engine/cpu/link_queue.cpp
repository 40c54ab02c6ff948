#include "lib/engine/cpu/link_queue.hpp"

#include <cstddef>

#include "lib/base/narrow.hpp"
#include "lib/simd/ray_list.hpp"

namespace psim::cpu {
namespace {

template <class T>
using Records = const kernel::ParkedRay<T>* const*;

// `AllAlike` says that the records are copies of one ray.
template <bool AllAlike, class T>
PSIM_FN void resume_pack(kernel::Ray<Pack<T>>& rays, Records<T> records, bool has_spin) {
  std::array<const std::byte*, kLanes<T>> starts;
  std::memcpy(starts.data(), records, sizeof starts);
  const auto gather = [&](Pack<T>& field, const auto& first) PSIM_INLINE {
    const std::ptrdiff_t offset = reinterpret_cast<const std::byte*>(&first) - starts[0];
    field = assemble<T>([&](int i) PSIM_INLINE {
      T number;
      std::memcpy(&number, starts[AllAlike ? 0 : i] + offset, sizeof number);
      return number;
    });
  };
  const auto& first = *reinterpret_cast<const kernel::ParkedRay<T>*>(starts[0]);
  for_each_field(has_spin, gather, rays, first.state);
  if (!has_spin) rays.spin = {Pack<T>(0), Pack<T>(0), Pack<T>(0)};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < rays.stream.pieces.size(); ++i)
    gather(rays.stream.pieces[i], reinterpret_cast<const std::byte*>(&first.stream)[i * sizeof(T)]);
  rays.scattered = assemble<T>([&](int i) { return static_cast<T>(records[AllAlike ? 0 : i]->scattered); });
}

}  // namespace

template <class T>
LinkQueue<T>::LinkQueue(const Chain& chain, int link, kernel::RandomKey key)
    : link_(link),
      cells_per_ray_(chain.cells_per_ray),
      reach_cell_(chain.reach_cell),
      key_(key),
      replay_(&chain.links[link].kernel.replay),
      rays_(chain.cells_per_ray + 1) {
  if (chain.links[link].split) split_ = narrow<T>(chain.links[link].split->rule);
}

template <class T>
void LinkQueue<T>::admit(const kernel::ParkedRay<T>& ray, const kernel::Cell* cells) {
  const std::size_t index = rays_.size();
  rays_.resize(index + 1);
  rays_.ray(index) = ray;
  Batch<T>::copy_cells(cells, rays_.cells(index), cells_per_ray_);
  count_copies(index);
}

template <class T>
void LinkQueue<T>::admit_all(Batch<T>& batch) {
  RayList<T> list;
  list.add_living(batch);
  std::size_t index = rays_.size();
  rays_.resize(index + list.size());
  for (const int ray : list) {
    const auto& pack = batch.pack_of(ray);
    const int i = Batch<T>::lane_of(ray);
    kernel::ParkedRay<T>& parked = rays_.ray(index);
    const auto copy_lane = [i](T& one, const Pack<T>& all) { one = lane(all, i); };
    for_each_field(batch.has_spin, copy_lane, parked.state, pack);
    parked.stream = pack.stream.get(i);
    parked.scattered = static_cast<int>(lane(pack.scattered, i));
    Batch<T>::copy_cells(batch.cells_of(ray), rays_.cells(index), cells_per_ray_);
    count_copies(index++);
  }
}

template <class T>
PSIM_FN void LinkQueue<T>::count_copies(std::size_t index) {
  kernel::I64& reach = rays_.cells(index)[reach_cell_].integer;
  kernel::U32 copies = 1;
  if (splits() && reach <= link_) {
    reach = link_ + 1;
    kernel::ParkedRay<T>& ray = rays_.ray(index);
    if (replay_->copies_of) {
      copies = replay_->copies_of(ray.stream.source);
      ray.state.weight /= static_cast<T>(copies);
    } else {
      copies = split_.divide(ray.state.weight, ray.stream, key_);
    }
  }
  copies_of(index) = copies;
  waiting_ += copies;
}

template <class T>
int LinkQueue<T>::top_up(Batch<T>& batch, int capacity) {
  using Bits = PackBits<T>;
  const int first_pack = batch.packs_in_use();
  const int first = first_pack * kLanes<T>;
  const auto count = static_cast<int>(std::min<std::uint64_t>(waiting_, std::max(capacity - first, 0)));
  if (count == 0) return 0;
  std::array<const kernel::ParkedRay<T>*, Batch<T>::kCapacity + kLanes<T>> records;
  std::array<typename Bits::value_type, Batch<T>::kCapacity + kLanes<T>> lineages;
  std::size_t finished = 0;
  kernel::U32 copy = next_copy_;
  const kernel::U32 stride = split_.lineage_stride;
  for (int filled = 0; filled < count;) {
    const kernel::I64 copies = copies_of(finished);
    const kernel::ParkedRay<T>* record = &rays_.ray(finished);
    for (const int end = static_cast<int>(std::min<kernel::I64>(filled + copies - copy, count)); filled < end;
         ++filled) {
      records[filled] = record;
      lineages[filled] = copy++ * stride;
    }
    if (copy < copies) break;
    copy = 0;
    ++finished;
  }
  next_copy_ = copy;
  std::fill_n(&records[count], kLanes<T>, records[count - 1]);
  std::fill_n(&lineages[count], kLanes<T>, 0);

  const int cell_count = cells_per_ray_;
  kernel::Cell* cells = batch.cells_of(first);
  for (int i = 0; i < count; ++i, cells += cell_count)
    Batch<T>::copy_cells(reinterpret_cast<const kernel::Cell*>(records[i] + 1), cells, cell_count);
  for (int i = 0; i < count; i += kLanes<T>) {
    kernel::Ray<Pack<T>>& rays = batch.pack_of(first + i);
    if (records[i] == records[i + kLanes<T> - 1]) {
      resume_pack<true, T>(rays, &records[i], batch.has_spin);
    } else {
      resume_pack<false, T>(rays, &records[i], batch.has_spin);
    }
    rays.stream.add_to(rays.stream.kLineagePiece, Bits::load_unaligned(&lineages[i]));
  }
  batch.size = first + count;
  batch.mark_alive_from(first_pack);
  rays_.drop_first(finished);
  waiting_ -= count;
  return count;
}

template class LinkQueue<double>;
template class LinkQueue<float>;

}  // namespace psim::cpu
