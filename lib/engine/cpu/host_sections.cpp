#include "lib/engine/cpu/host_sections.hpp"

#include <future>

#include "lib/base/message_scope.hpp"
#include "lib/engine/cpu/scheduler.hpp"

namespace psim::cpu {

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
    : job_(job), events_(std::make_unique<HeldEvents>()) {
  for (int i = 0; i < threads; ++i) {
    schedulers_.push_back(
        std::make_unique<Scheduler<T>>(job, job.events != nullptr ? events_.get() : nullptr));
  }
}

template <class T>
HostSections<T>::~HostSections() = default;

template <class T>
typename HostSections<T>::Output HostSections<T>::pass(const Section& section, RayRange sources,
                                                       const Queue<T>& input, std::size_t capacity) {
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
    const auto takes = [&](std::uint64_t source) {
      return source / kRun % schedulers_.size() == number && fullness(scheduler) <= 1;
    };
    scheduler.confine_to(section.begin, section.end);
    const std::uint64_t end = sources.first + sources.count;
    for (std::uint64_t first = sources.first; first < end; first += kRun - first % kRun) {
      if (!takes(job_.shard.source(first))) continue;
      scheduler.start({first, std::min(kRun - first % kRun, end - first)});
      scheduler.advance(false);
    }
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (!takes(input.ray(i).stream.source)) continue;
      scheduler.admit(input.ray(i), input.cells(i));
      scheduler.advance(false);
    }
    scheduler.advance(true);
  };
  std::vector<std::future<void>> running;
  for (std::size_t i = 0; i < schedulers_.size(); ++i)
    running.push_back(start_thread([&work, i] { work(i); }));
  for (std::future<void>& thread : running) thread.get();

  Output output{Queue<T>(job_.chain.cells_per_ray)};
  for (const auto& scheduler : schedulers_) output.fullness = std::max(output.fullness, fullness(*scheduler));
  for (const bool front : {true, false}) {
    if (output.fullness > 1) break;
    for (const auto& scheduler : schedulers_) {
      for (std::size_t i = 0; i < scheduler->outbox.size(); ++i) {
        const kernel::ParkedRay<T> ray = scheduler->outbox.ray(i);
        const kernel::Cell* cells = scheduler->outbox.cells(i);
        const bool is_fresh = ray.next == section.end && cells[job_.chain.reach_cell].integer <= ray.next;
        if (is_fresh == front) output.rays.push(ray, cells);
      }
    }
    if (front) output.front = output.rays.size();
  }
  for (const auto& scheduler : schedulers_) scheduler->outbox.resize(0);

  return output;
}

template <class T>
void HostSections<T>::end_batch(bool counts) {
  Tallies sums(job_.chain.plan, job_.chain.links.size());
  for (const auto& scheduler : schedulers_) {
    scheduler->recorder.close_rays();
    scheduler->recorder.flush_events();
    sums.take(scheduler->recorder.tallies);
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
