#include "lib/engine/cpu/engine.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <numeric>
#include <thread>

#include "lib/base/narrow.hpp"
#include "lib/engine/cpu/scheduler.hpp"

namespace psim::cpu {
namespace {

template <class T>
class CpuWorker : public Worker {
 public:
  CpuWorker(const Job& job, std::uint64_t batch_rays)
      : job_(job),
        largest_batch_(batch_rays == 0 ? Batch<T>::kCapacity
                                       : std::min<std::uint64_t>(batch_rays, Batch<T>::kCapacity)),
        scheduler_(job, job.events) {}

  std::uint64_t rays_wanted() const override { return rays_wanted_; }

  void trace(RayRange rays) override {
    const FlushTinyNumbers<T> flush;
    const auto started = std::chrono::steady_clock::now();
    if (job_.keeps_beam()) {
      const BeamPiece piece = trace_to_cut(rays);
      resume(piece, {});
      job_.pieces->add(piece, piece.rays * scheduler_.outbox.bytes_per_ray());
    } else {
      trace_to_the_end(rays, [this](RayRange batch) { scheduler_.start(batch); });
    }
    if (rays.count == rays_wanted_) adjust_rays_wanted(std::chrono::steady_clock::now() - started);
  }

  void finish() override {
    const FlushTinyNumbers<T> flush;
    close_rays();
    if (scheduler_.stepper.compiled) scheduler_.stepper.compiled->hand_in();
    scheduler_.recorder.flush_events();
    hand_in();
  }

  std::size_t room_for_beam() const override { return kRoomForBeam; }
  bool can_reach(const BeamPiece& /*piece*/) const override { return true; }

  void resume(const BeamPiece& piece, const kernel::FrameChange<double>& move) override {
    const FlushTinyNumbers<T> flush;
    const kernel::FrameChange<T> change = narrow<T>(move);
    const std::size_t stride = scheduler_.outbox.bytes_per_ray();
    const std::byte *record = piece.records.get(), *const end = record + piece.rays * stride;
    scheduler_.review_stops(job_.beam_cut);
    trace_to_the_end(piece.sources, [&](RayRange batch) {
      const std::uint64_t last = job_.shard.source(batch.first + batch.count - 1);
      for (; record != end && source_of(record) <= last; record += stride) {
        kernel::ParkedRay<T> ray = *reinterpret_cast<const kernel::ParkedRay<T>*>(record);
        change.apply(ray.state, job_.chain.has_spin);
        scheduler_.admit(ray, reinterpret_cast<const kernel::Cell*>(record + sizeof ray));
      }
    });
  }

 private:
  static constexpr std::size_t kRoomForBeam = std::size_t{1} << 29;
  // This limit keeps the table of source rays' sums in the second-level cache.
  static constexpr std::size_t kMostOpenSums = 1 << 13;
  // Summing in two stages keeps rounding below 1e-10, however many equal weights one bin gets.
  static constexpr std::size_t kRaysPerHandIn = 1 << 17;

  static std::uint64_t source_of(const std::byte* record) {
    return reinterpret_cast<const kernel::ParkedRay<T>*>(record)->stream.source;
  }

  // Jumps and groups let rays overtake each other, so the piece may need sorting.
  BeamPiece trace_to_cut(RayRange rays) {
    close_rays();
    scheduler_.end_at(job_.beam_cut);
    trace_batches(rays, [this](RayRange batch) { scheduler_.start(batch); });
    close_rays();
    scheduler_.end_at(job_.chain.size());
    Queue<T>& arrived = scheduler_.outbox;
    std::vector<const std::byte*> order(arrived.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = arrived.record(i);
    if (!std::ranges::is_sorted(order, {}, source_of)) std::ranges::stable_sort(order, {}, source_of);
    const std::size_t stride = arrived.bytes_per_ray();
    const std::shared_ptr<std::byte[]> records(new std::byte[order.size() * stride]);
    for (std::size_t i = 0; i < order.size(); ++i) std::memcpy(records.get() + i * stride, order[i], stride);
    arrived.resize(0);
    return {rays, order.size(), {records, records.get()}};
  }

  // `start` gives the scheduler the rays of some sources.
  template <class Start>
  void trace_to_the_end(RayRange rays, const Start& start) {
    job_.tallies.count_sources(rays.count);
    std::optional<CompiledTallies>& compiled = scheduler_.stepper.compiled;
    const auto trace_all = [&](RayRange range) {
      if (compiled) compiled->sources += range.count;
      trace_batches(range, start);
    };
    if (!compiled || !compiled->needs_groups()) return trace_all(rays);
    compiled->trace_in_groups(rays, [&](RayRange group) {
      trace_all(group);
      close_rays();
    });
  }

  template <class Start>
  void trace_batches(RayRange rays, const Start& start) {
    for (std::uint64_t done = 0; done < rays.count;) {
      const std::uint64_t count = std::min(batch_, rays.count - done);
      const std::size_t sums_before = scheduler_.recorder.open_sums();
      start({rays.first + done, count});
      scheduler_.advance(false);
      done += count;

      const bool too_many_sums = scheduler_.recorder.open_sums() - sums_before > kMostOpenSums;
      batch_ = too_many_sums ? (batch_ + 1) / 2 : std::min(2 * batch_, largest_batch_);
      if (scheduler_.recorder.open_sums() > kMostOpenSums) close_rays();
      if (scheduler_.rays_loaded > std::max(kRaysPerHandIn, 8 * scheduler_.recorder.tallies.slots.size()))
        hand_in();
    }
  }

  // Aims at a millisecond's work, so that threads seldom meet at the queue. It takes at least a whole block,
  // unless that would keep a signal waiting.
  void adjust_rays_wanted(std::chrono::duration<double> took) {
    if (took.count() < (rays_wanted_ < kRaysPerBlock ? 0.02 : 0.0005)) rays_wanted_ *= 2;
    if (took.count() > (rays_wanted_ > kRaysPerBlock ? 0.002 : 0.1)) rays_wanted_ = (rays_wanted_ + 1) / 2;
  }

  void close_rays() {
    scheduler_.advance(true);
    scheduler_.recorder.close_rays();
  }

  void hand_in() {
    job_.tallies.take(scheduler_.recorder.tallies);
    scheduler_.rays_loaded = 0;
  }

  const Job& job_;
  std::uint64_t largest_batch_;
  std::uint64_t rays_wanted_ = first_rays_wanted(job_.chain);
  std::uint64_t batch_ = 1;  // The batch starts small, in case each ray has a million copies.
  Scheduler<T> scheduler_;
};

}  // namespace

std::vector<int> available_cores() {
  std::vector<int> cores;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {  // There are more cores than a cpu_set_t holds.
    cores.resize(std::thread::hardware_concurrency());
    std::iota(cores.begin(), cores.end(), 0);
    return cores;
  }
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

std::uint64_t first_rays_wanted(const Chain& chain) {
  double rays = 1e6;  // This is a fraction of a second's work.
  for (const Link& link : chain.links) rays /= link.split ? link.split->copies : 1;
  return std::clamp<std::uint64_t>(static_cast<std::uint64_t>(rays), 1, kRaysPerBlock);
}

WorkerList make_workers(const Job& job, int threads, std::uint64_t batch_rays) {
  WorkerList workers;
  for (int i = 0; i < threads; ++i) {
    if (job.precision == Precision::kDouble) {
      workers.push_back(std::make_unique<CpuWorker<double>>(job, batch_rays));
    } else {
      workers.push_back(std::make_unique<CpuWorker<float>>(job, batch_rays));
    }
  }
  return workers;
}

}  // namespace psim::cpu
