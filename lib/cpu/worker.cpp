#include "lib/cpu/worker.hpp"

#include <algorithm>

#include "lib/components/narrow.hpp"

namespace psim::cpu {

template <class T>
Worker<T>::Worker(const Job& job, EventSink* events)
    : recorder(job.chain.plan, job.chain.links.size(), events),
      stepper(job, recorder, [this](const auto& ray, const kernel::Cell* cells) { admit(ray, cells); }),
      outbox(job.chain.cells_per_ray),
      job_(job),
      end_(job.chain.size()),
      batch_(std::make_unique<Batch<T>>()) {
  batch_->cells_per_ray = job.chain.cells_per_ray;
  batch_->cells.resize(std::size_t{Batch<T>::kCapacity} * job.chain.cells_per_ray);
  for (const Link& link : job.chain.links) {
    const kernel::Split<T> split = link.split ? narrow<T>(link.split->rule) : kernel::Split<T>{};
    stations_.push_back({outbox, outbox, split, 0, split.most > 1});
  }
  for (const Section& section : job.sections) stations_[section.begin].stops_batches |= section.begin > 0;
}

template <class T>
void Worker<T>::confine_to(int begin, int end) {
  begin_ = begin;
  end_ = end;
}

template <class T>
void Worker<T>::start(RayRange rays) {
  Batch<T>& batch = *batch_;
  const kernel::State<T> start = narrow<T>(job_.chain.start);
  const Pack<T> zero(0);
  const kernel::State<Pack<T>> fresh{start.position.template as<Pack<T>>(),
                                     start.velocity.template as<Pack<T>>(),
                                     {zero, zero, zero},
                                     zero,
                                     Pack<T>(start.weight)};
  const kernel::Shard shard = job_.shard;
  live_ = batch.size = static_cast<int>(rays.count);
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    kernel::Ray<Pack<T>>& pack = batch.packs[p];
    static_cast<kernel::State<Pack<T>>&>(pack) = fresh;
    pack.fate = pack.scattered = zero;
    pack.restoring = kernel::Mask<Pack<T>>(false);
    const std::uint64_t first = rays.first + p * kLanes<T>;
    for (int i = 0; i < kLanes<T>; ++i)
      pack.stream.set(i, {shard.count == 1 ? first + i : shard.source(first + i), 0, 0});
  }
  for (int i = batch.size; i % kLanes<T> != 0; ++i) batch.fate(i) = kVacant;
  std::fill_n(batch.cells.begin(), batch.size * batch.cells_per_ray, kernel::Cell{});
  rays_loaded += rays.count;
  if (stations_[0].stops_batches) {
    unload(0);
  } else {
    run_batch(0);
  }
}

template <class T>
void Worker<T>::admit(const kernel::ParkedRay<T>& ray, const kernel::Cell* cells) {
  if (ray.next == job_.chain.size()) return;
  if (ray.next < begin_ || ray.next >= end_) return outbox.push(ray, cells);
  Station& station = stations_[ray.next];
  if (station.whole.empty() && station.to_split.empty()) occupied_.insert(ray.next);
  const bool splits = station.split.most > 1 && cells[job_.chain.reach_cell].integer <= ray.next;
  if (!splits) return station.whole.push(ray, cells);
  station.to_split.push(ray, cells);
  // The ray whose copies are partly made stays the last.
  if (station.next_copy > 0) station.to_split.swap_last_two();
}

template <class T>
void Worker<T>::advance(bool to_the_end) {
  const auto is_ready = [&](int link) {
    return to_the_end || stations_[link].waiting() >= Batch<T>::kCapacity;
  };
  for (;;) {
    const auto ready = std::find_if(occupied_.rbegin(), occupied_.rend(), is_ready);
    if (ready == occupied_.rend()) return;
    const int link = *ready;
    live_ = batch_->size = 0;
    load(link);
    run_batch(link);
  }
}

template <class T>
void Worker<T>::run_batch(int first_link) {
  for (int link = first_link; live_ > 0; ++link) {
    live_ = stepper.step(*batch_, link, live_);
    if (live_ == 0) return;
    if (link + 1 == end_ || stations_[link + 1].stops_batches) return unload(link + 1);
    if (live_ + kLanes<T> <= batch_->size * 7 / 8) compact();
    if (!stations_[link + 1].whole.empty()) load(link + 1);
  }
}

// Tops the batch up from a link's queues.
template <class T>
void Worker<T>::load(int link) {
  Batch<T>& batch = *batch_;
  Station& station = stations_[link];
  for (; batch.size < batch.kCapacity && !station.whole.empty(); station.whole.pop()) {
    const std::size_t last = station.whole.size() - 1;
    load_ray(station.whole.ray(last).resume(), station.whole.cells(last));
  }
  while (batch.size < batch.kCapacity && !station.to_split.empty()) {
    const std::size_t last = station.to_split.size() - 1;
    load_copies(link, station.to_split.ray(last).resume(), station.to_split.cells(last));
    if (station.next_copy < station.split.most) break;
    station.next_copy = 0;
    station.to_split.pop();
  }
  for (int i = batch.size; i % kLanes<T> != 0; ++i) batch.fate(i) = kVacant;
  if (station.waiting() == 0) occupied_.erase(link);
}

// As many of those still to come as fit. They differ only in their streams.
template <class T>
void Worker<T>::load_copies(int link, const kernel::Ray<T>& parent, const kernel::Cell* cells) {
  Batch<T>& batch = *batch_;
  Station& station = stations_[link];
  const int first = batch.size;
  int end = first;
  std::array<kernel::Stream<T>, Batch<T>::kCapacity> streams;
  kernel::Ray<T> made = parent;
  for (; end < batch.kCapacity && station.next_copy < station.split.most; ++station.next_copy) {
    kernel::Ray<T> copy{};
    copy.stream = parent.stream;
    copy.weight = parent.weight;
    if (!station.split.make_copy(copy, station.next_copy, job_.key)) continue;
    made.weight = copy.weight;
    streams[end++] = copy.stream;
  }
  batch.append_copies(made, end - first);
  for (int i = first; i < end; ++i) {
    batch.packs[i / kLanes<T>].stream.set(i % kLanes<T>, streams[i]);
    batch.copy_cells(cells, i);
    batch.cells_of(i)[job_.chain.reach_cell].integer = link + 1;
  }
  live_ += end - first;
  rays_loaded += end - first;
}

template <class T>
void Worker<T>::load_ray(const kernel::Ray<T>& ray, const kernel::Cell* cells) {
  Batch<T>& batch = *batch_;
  batch.copy_cells(cells, batch.size);
  batch.set(batch.size++, ray);
  ++live_;
  ++rays_loaded;
}

template <class T>
void Worker<T>::unload(int link) {
  Batch<T>& batch = *batch_;
  for (int i = 0; i < batch.size; ++i) {
    if (batch.fate(i) != kVacant) admit(kernel::park(batch.get(i), link), batch.cells_of(i));
  }
}

// Fills the vacant lanes with rays from the end.
template <class T>
void Worker<T>::compact() {
  Batch<T>& batch = *batch_;
  int last = batch.size - 1;
  for (int hole = 0; hole < live_; ++hole) {
    if (hole % kLanes<T> == 0 && all(batch.packs[hole / kLanes<T>].alive())) hole += kLanes<T> - 1;
    if (batch.fate(hole) != kVacant) continue;
    while (batch.fate(last) == kVacant) --last;
    batch.move(last, hole);
  }
  batch.size = live_;
}

template class Worker<double>;
template class Worker<float>;

}  // namespace psim::cpu
