#include "lib/engine/cpu/scheduler.hpp"

#include <algorithm>

#include "lib/base/narrow.hpp"

namespace psim::cpu {
namespace {

// Counts the tallies before the first link that a ray can reach by a jump or out of a group, or that
// shares a tally with a later one.
int tallies_met_in_order(const Chain& chain) {
  int end = chain.size();
  for (int i = 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    if (link.in_group()) end = std::min(end, link.group_end);
    if (link.jump) end = std::min(end, link.jump->rule.to);
    if (std::ranges::any_of(link.tallies, [&](int tally) { return chain.plan.tallies[tally].scored_later; }))
      end = std::min(end, i);
  }
  return chain.tallies_before(end);
}

}  // namespace

template <class T>
Scheduler<T>::Scheduler(const Job& job, EventSink* events)
    : recorder(job.chain.plan, job.chain.links.size(), events),
      stepper(job, recorder, [this](const auto& ray, const kernel::Cell* cells) { admit(ray, cells); }),
      outbox(job.chain.cells_per_ray),
      job_(job),
      capacity_(job.chain.traces_singly ? 1 : Batch<T>::kCapacity),
      end_(job.chain.size()),
      entered_(job.chain.size()),
      next_choice_(4 * Batch<T>::kCapacity),
      batch_(std::make_unique<Batch<T>>()) {
  recorder.tallies_in_order = tallies_met_in_order(job.chain);
  batch_->has_spin = job.chain.has_spin;
  batch_->cells_per_ray = job.chain.cells_per_ray;
  batch_->cells.resize(std::size_t{Batch<T>::kCapacity} * job.chain.cells_per_ray);
  for (int link = 0; link < job.chain.size(); ++link) queues_.emplace_back(job.chain, link, job.key);
  choose_stops(0);
}

template <class T>
void Scheduler<T>::confine_to(int begin, int end) {
  begin_ = begin;
  end_ = end;
  recorder.tallies_in_order = 0;
}

// No ray may be waiting when this is called. A stop pays where the links up to the next split, which each
// cost a little for every batch however thin, would cost more than a stay in the link queue.
template <class T>
void Scheduler<T>::choose_stops(int entrance) {
  constexpr double kStayInLinks = 30;  // A stay costs as much as this many links of a full batch.
  const int links = job_.chain.size();
  is_stop_.assign(links, 0);
  for (const Section& section : job_.sections) is_stop_[section.begin] = section.begin > 0;
  std::vector<int> ahead(links + 1, 0);
  for (int i = links - 1; i >= 0; --i) {
    is_stop_[i] = is_stop_[i] != 0 || queues_[i].splits();
    ahead[i] = is_stop_[i] != 0 ? 0 : ahead[i + 1] + (job_.chain.links[i].is_inert() ? 0 : 1);
  }
  for (int i = entrance + 1, last = entrance; i < links; ++i) {
    const double thinning = static_cast<double>(entered_[last] + 1) / static_cast<double>(entered_[i] + 1);
    const bool may_stop = capacity_ > 1 && !job_.chain.links[i - 1].in_group();
    if (may_stop && std::min<double>(ahead[i], kStayInLinks / 2) * (thinning - 1) > kStayInLinks)
      is_stop_[i] = 1;
    if (is_stop_[i] != 0) last = i;
  }
}

template <class T>
void Scheduler<T>::review_stops(int entrance) {
  if (entered_[entrance] < next_choice_) return;
  advance(true);
  choose_stops(entrance);
  next_choice_ = 16 * entered_[entrance];
}

template <class T>
void Scheduler<T>::start(RayRange rays) {
  for (; rays.count > static_cast<std::uint64_t>(capacity_); rays = {rays.first + 1, rays.count - 1}) {
    start({rays.first, 1});
    advance(true);
  }
  review_stops(0);
  Batch<T>& batch = *batch_;
  const kernel::State<T> start = narrow<T>(job_.chain.start);
  kernel::State<Pack<T>> fresh;
  for_each_field(
      true, [](Pack<T>& all, T one) { all = Pack<T>(one); }, fresh, start);
  const kernel::Shard shard = job_.shard;
  live_ = batch.size = static_cast<int>(rays.count);
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    kernel::Ray<Pack<T>>& pack = batch.packs[p];
    static_cast<kernel::State<Pack<T>>&>(pack) = fresh;
    pack.scattered = Pack<T>(0);
    const std::uint64_t first = rays.first + p * kLanes<T>;
    for (int i = 0; i < kLanes<T>; ++i)
      pack.stream.set(i, {shard.count == 1 ? first + i : shard.source(first + i), 0, 0});
  }
  batch.mark_alive_from(0);
  std::fill_n(batch.cells.begin(), batch.size * batch.cells_per_ray, kernel::Cell{});
  rays_loaded += rays.count;
  if (is_stop_[0] != 0) {
    unload(0);
  } else {
    run_batch(0);
  }
}

template <class T>
void Scheduler<T>::admit(const kernel::ParkedRay<T>& ray, const kernel::Cell* cells) {
  if (ray.next == job_.chain.size()) return;
  if (ray.next < begin_ || ray.next >= end_) return outbox.push(ray, cells);
  if (queues_[ray.next].waiting() == 0) occupied_.insert(ray.next);
  queues_[ray.next].admit(ray, cells);
}

template <class T>
void Scheduler<T>::advance(bool to_the_end) {
  const auto is_full = [&](int link) {
    return queues_[link].waiting() >= static_cast<std::uint64_t>(capacity_);
  };
  while (!occupied_.empty()) {
    const auto full = std::find_if(occupied_.rbegin(), occupied_.rend(), is_full);
    if (full == occupied_.rend() && !to_the_end) return;
    const int link = full != occupied_.rend() ? *full : *occupied_.begin();
    live_ = batch_->size = 0;
    load(link);
    run_batch(link);
  }
}

template <class T>
void Scheduler<T>::run_batch(int first_link) {
  for (int link = first_link; live_ > 0; ++link) {
    entered_[link] += live_;
    live_ = stepper.step(*batch_, link, live_);
    if (link + 1 == job_.chain.size()) return;
    if (link + 1 == end_ || is_stop_[link + 1] != 0) return unload(link + 1);
    if (live_ > 0 && live_ + kLanes<T> <= batch_->size * 13 / 16) compact();
    if (queues_[link + 1].waiting() > 0) load(link + 1);
  }
}

template <class T>
void Scheduler<T>::load(int link) {
  const int count = queues_[link].top_up(*batch_, capacity_);
  live_ += count;
  rays_loaded += count;
  if (queues_[link].waiting() == 0) occupied_.erase(link);
}

template <class T>
void Scheduler<T>::unload(int link) {
  if (live_ == 0) return;
  Batch<T>& batch = *batch_;
  if (link < end_) {
    occupied_.insert(link);
    return queues_[link].admit_all(batch);
  }
  for (int i = 0; i < batch.size; ++i) {
    if (batch.fate(i) != kVacant) outbox.push(kernel::park(batch.get(i), link), batch.cells_of(i));
  }
}

// Closes the gaps, and keeps the order.
template <class T>
void Scheduler<T>::compact() {
  Batch<T>& batch = *batch_;
  RayList<T> list;
  list.add_living(batch);
  list.pad();
  const int count = list.size(), cell_count = batch.cells_per_ray;
  const bool has_spin = batch.has_spin;
  for (int first = 0; first < count; first += kLanes<T>)
    GatheredPack<T>(batch, list, first).gather(batch.pack_of(first), has_spin);
  kernel::Cell* cells = batch.cells_of(0);
  for (std::ptrdiff_t i = 0; i < count; ++i)
    Batch<T>::copy_cells(cells + std::ptrdiff_t{list[i]} * cell_count, cells + i * cell_count, cell_count);
  batch.size = count;
  batch.mark_alive_from(0);
}

template class Scheduler<double>;
template class Scheduler<float>;

}  // namespace psim::cpu
