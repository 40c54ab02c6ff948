#include "lib/engine/cpu/host_sections.hpp"

#include <algorithm>
#include <future>

#include "lib/base/message_scope.hpp"
#include "lib/engine/cpu/scheduler.hpp"

namespace psim::cpu {
namespace {

template <class T, class Test>
void move_out_unless(const Test& stays, Queue<T>& rays, Queue<T>& others) {
  others.resize(0);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < rays.size(); ++i) {
    if (!stays(rays.ray(i), rays.cells(i))) {
      others.push(rays.ray(i), rays.cells(i));
    } else if (kept++ < i) {
      std::memcpy(rays.record(kept - 1), rays.record(i), rays.bytes_per_ray());
    }
  }
  rays.resize(kept);
}

template <class T>
std::span<const std::byte> bytes_in(const Queue<T>& rays) {
  return {rays.record(0), rays.size() * rays.bytes_per_ray()};
}

}  // namespace

template <class T>
class HostSections<T>::HeldEvents : public EventSink {
 public:
  void append(int list, std::span<const kernel::Cell> rows) override {
    const std::lock_guard lock(mutex_);
    held.push_back({list, {rows.begin(), rows.end()}});
    bytes += rows.size_bytes();
  }

  std::vector<std::pair<int, std::vector<kernel::Cell>>> held;
  std::atomic<std::size_t> bytes = 0;

 private:
  std::mutex mutex_;
};

template <class T>
HostSections<T>::HostSections(const Job& job, int threads)
    : job_(job),
      events_(std::make_unique<HeldEvents>()),
      skipping_(threads, Queue<T>(job.chain.cells_per_ray)),
      has_tallies_(job.chain.compiled || std::ranges::any_of(job.chain.links, [](const Link& link) {
                     return !link.cpu_reason.empty() && (!link.tallies.empty() || link.repeats_hits());
                   })) {
  for (int i = 0; i < threads; ++i) {
    schedulers_.push_back(
        std::make_unique<Scheduler<T>>(job, job.events != nullptr ? events_.get() : nullptr));
  }
}

template <class T>
HostSections<T>::~HostSections() = default;

template <class T>
typename HostSections<T>::Output HostSections<T>::pass(const Section& section, RayRange batch,
                                                       bool starts_rays, const Queue<T>& input,
                                                       std::size_t capacity) {
  // All descendants of a source ray go to one scheduler, which can then add their hits before squaring.
  constexpr std::uint64_t kRun = 64;
  static_assert(kRun <= Batch<T>::kCapacity);
  // Memory is counted in queued rays, each of which takes more than an open sum.
  const auto fullness = [&](const Scheduler<T>& scheduler) {
    const std::size_t own = scheduler.outbox.size() + scheduler.recorder.open_sums();
    const std::size_t held = events_->bytes / input.bytes_per_ray();
    return static_cast<double>(own * schedulers_.size() + held) / static_cast<double>(capacity);
  };
  const auto work = [&](std::size_t number) {
    const FlushTinyNumbers<T> flush;
    Scheduler<T>& scheduler = *schedulers_[number];
    scheduler.outbox.resize(0);
    // The groups of compiled monitors lie within blocks.
    std::optional<CompiledTallies>& compiled = scheduler.stepper.compiled;
    const bool has_groups = compiled && compiled->needs_groups();
    const std::uint64_t run = has_groups ? kRaysPerBlock : kRun;
    const auto is_own = [&](std::uint64_t source) { return source / run % schedulers_.size() == number; };
    std::vector<std::size_t> queued;
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (is_own(input.ray(i).stream.source)) queued.push_back(i);
    }
    if (has_groups) std::ranges::sort(queued, {}, [&](std::size_t i) { return input.ray(i).stream.source; });
    auto next = queued.begin();
    const auto trace = [&](RayRange rays) {
      const std::uint64_t end = rays.first + rays.count;
      for (std::uint64_t first = rays.first; starts_rays && first < end; first += kRun - first % kRun) {
        if (!is_own(job_.shard.source(first)) || fullness(scheduler) > 1) continue;
        scheduler.start({first, std::min(kRun - first % kRun, end - first)});
        scheduler.advance(false);
      }
      for (; next != queued.end() && input.ray(*next).stream.source <= job_.shard.source(end - 1); ++next) {
        if (fullness(scheduler) > 1) continue;
        scheduler.admit(input.ray(*next), input.cells(*next));
        scheduler.advance(false);
      }
      scheduler.advance(true);
    };
    scheduler.confine_to(section.begin, section.end);
    if (!has_groups) return trace(batch);
    const std::uint64_t end = batch.first + batch.count;
    for (std::uint64_t first = batch.first; first < end; first += run - first % run) {
      const RayRange block{first, std::min(run - first % run, end - first)};
      const bool has_rays =
          starts_rays || (next != queued.end() &&
                          input.ray(*next).stream.source <= job_.shard.source(first + block.count - 1));
      if (has_rays && is_own(job_.shard.source(first))) compiled->trace_in_groups(block, trace);
    }
  };
  const auto work_and_sort = [&](std::size_t number) {
    work(number);
    const double own_fullness = fullness(*schedulers_[number]);
    const auto is_fresh = [&](const kernel::ParkedRay<T>& ray, const kernel::Cell* cells) {
      return ray.next == section.end && cells[job_.chain.reach_cell].integer <= ray.next;
    };
    move_out_unless(is_fresh, schedulers_[number]->outbox, skipping_[number]);
    return own_fullness;
  };
  std::vector<std::future<double>> running;
  for (std::size_t i = 0; i < schedulers_.size(); ++i)
    running.push_back(start_thread([&work_and_sort, i] { return work_and_sort(i); }));
  Output output;
  for (std::size_t i = 0; i < schedulers_.size(); ++i) {
    output.fullness = std::max(output.fullness, running[i].get());
    output.front.push_back(bytes_in(schedulers_[i]->outbox));
    output.back.push_back(bytes_in(skipping_[i]));
  }
  return output;
}

template <class T>
void HostSections<T>::end_batch(bool counts) {
  Tallies sums(job_.chain.plan, job_.chain.links.size());
  if (!has_tallies_) sums.slots.clear();  // Large monitors on the GPU would take long to look through.
  for (const auto& scheduler : schedulers_) {
    scheduler->recorder.close_rays();
    if (scheduler->stepper.compiled) scheduler->stepper.compiled->hand_in();
    scheduler->recorder.flush_events();
    if (has_tallies_) sums.take(0, scheduler->recorder.tallies.slots);
    sums.take_counts(scheduler->recorder.tallies);
  }
  if (counts) {
    job_.tallies.take(sums);
    for (const auto& [list, rows] : events_->held) job_.events->append(list, rows);
  }
  events_->held.clear();
  events_->bytes = 0;
}

template class HostSections<double>;
template class HostSections<float>;

}  // namespace psim::cpu
