#include "lib/cpu/detour.hpp"

#include <future>

#include "lib/cpu/worker.hpp"

namespace psim::cpu {

template <class T>
class Detour<T>::HeldEvents : public EventSink {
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
Detour<T>::Detour(const Job& job, int threads) : job_(job), events_(std::make_unique<HeldEvents>()) {
  for (int i = 0; i < threads; ++i) {
    workers_.push_back(std::make_unique<Worker<T>>(job, job.events != nullptr ? events_.get() : nullptr));
  }
}

template <class T>
Detour<T>::~Detour() = default;

template <class T>
typename Detour<T>::Leavers Detour<T>::pass(const Section& section, RayRange sources, const Queue<T>& input,
                                            std::size_t capacity) {
  // All descendants of a source ray go to one worker, which can then add their hits before squaring.
  constexpr std::uint64_t kRun = 64;
  static_assert(kRun <= Batch<T>::kCapacity);
  // In units of a queued ray, which is more than an open sum takes.
  const auto fullness = [&](const Worker<T>& worker) {
    const std::size_t own = worker.outbox.size() + worker.recorder.open_sums();
    const std::size_t held = events_->bytes / input.bytes_per_ray();
    return static_cast<double>(own * workers_.size() + held) / static_cast<double>(capacity);
  };
  const auto work = [&](std::size_t number) {
    const FlushTinyNumbers<T> flush;
    Worker<T>& worker = *workers_[number];
    const auto takes = [&](std::uint64_t source) {
      return source / kRun % workers_.size() == number && fullness(worker) <= 1;
    };
    worker.confine_to(section.begin, section.end);
    const std::uint64_t end = sources.first + sources.count;
    for (std::uint64_t first = sources.first; first < end; first += kRun - first % kRun) {
      if (!takes(job_.shard.source(first))) continue;
      worker.start({first, std::min(kRun - first % kRun, end - first)});
      worker.advance(false);
    }
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (!takes(input.ray(i).stream.source)) continue;
      worker.admit(input.ray(i), input.cells(i));
      worker.advance(false);
    }
    worker.advance(true);
  };
  std::vector<std::future<void>> running;
  for (std::size_t i = 0; i < workers_.size(); ++i)
    running.push_back(std::async(std::launch::async, work, i));
  for (std::future<void>& thread : running) thread.get();

  Leavers leavers{Queue<T>(job_.chain.cells_per_ray)};
  for (const auto& worker : workers_) leavers.fullness = std::max(leavers.fullness, fullness(*worker));
  for (const bool front : {true, false}) {
    if (leavers.fullness > 1) break;
    for (const auto& worker : workers_) {
      for (std::size_t i = 0; i < worker->outbox.size(); ++i) {
        const kernel::ParkedRay<T> ray = worker->outbox.ray(i);
        const kernel::Cell* cells = worker->outbox.cells(i);
        const bool is_fresh = ray.next == section.end && cells[job_.chain.reach_cell].integer <= ray.next;
        if (is_fresh == front) leavers.rays.push(ray, cells);
      }
    }
    if (front) leavers.front = leavers.rays.size();
  }
  for (const auto& worker : workers_) worker->outbox.resize(0);

  return leavers;
}

template <class T>
void Detour<T>::end_batch(bool counts) {
  Tallies sums(job_.chain.plan, job_.chain.links.size());
  for (const auto& worker : workers_) {
    worker->recorder.close_rays();
    worker->recorder.flush_events();
    sums.take(worker->recorder.tallies);
  }
  if (counts) {
    job_.tallies.take(sums);
    for (const auto& [list, rows] : events_->held) job_.events->append(list, rows);
  }
  events_->held.clear();
  events_->bytes = 0;
}

template class Detour<double>;
template class Detour<float>;

}  // namespace psim::cpu
