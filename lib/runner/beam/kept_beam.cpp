#include "lib/runner/beam/kept_beam.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "lib/base/message_scope.hpp"
#include "lib/data/text.hpp"

namespace psim::beam {
namespace {

using FrameChange = kernel::FrameChange<double>;

// Both changes start from one frame. The result leads from the end of the first to that of the second.
FrameChange change_between(const FrameChange& from, const FrameChange& to) {
  const Placement before{from.origin, from.rotation}, after{to.origin, to.rotation};
  if (before.numbers() == after.numbers()) return {FrameChange::kNone};
  const Rotation& turn = to.rotation;
  return {FrameChange::kGeneral,
          before.to_local(to.origin),
          {from.rotation(turn.x), from.rotation(turn.y), from.rotation(turn.z)}};
}

std::size_t room_for_beam(const WorkerList& workers, bool is_on_host) {
  constexpr double kMegabyte = 1e6, kMostMegabytes = 1e9;
  if (const char* text = std::getenv("PSIM_BEAM_MEGABYTES"); text != nullptr && *text != 0) {
    const double megabytes = parse_number(text).value_or(-1);
    if (!(megabytes >= 0 && megabytes <= kMostMegabytes))
      throw InputError(fmt::format("PSIM_BEAM_MEGABYTES={}: give a number from 0 on, such as 500.", text));
    return static_cast<std::size_t>(megabytes * kMegabyte);
  }
  std::size_t bytes = 0;
  for (const auto& worker : workers) bytes += worker->room_for_beam();
  const auto on_host = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return is_on_host ? std::min(bytes, on_host / 8) : bytes;
}

bool holds_on_any_rank(const Ranks& ranks, bool holds) {
  const auto join = [](const std::vector<std::string>& all) { return *std::ranges::max_element(all); };
  return !ranks.gather_and_broadcast(holds ? "1" : "", join).empty();
}

}  // namespace

void KeptBeam::clear() {
  stretches_.clear();
  pieces_.close();
  policy_.forget();
}

int KeptBeam::prepare(Simulation& simulation, Backend backend, std::uint64_t rays, EventSink* events) {
  const Policy::Decision decision =
      ranks_.ask_root([&] { return policy_.decide(simulation, backend, rays, events != nullptr); });
  const Chain& chain = simulation.chain();
  cut_ = decision.cut;
  bytes_per_source_ = decision.bytes_per_source;
  is_on_host_ = backend == Backend::kCpu;
  events_ = events;
  pieces_.close();  // A round that failed may have left it open.
  if (decision.is_new) {
    stretches_.clear();
    bytes_ = 0;
    is_full_ = false;
  }
  if (cut_ == 0) return 0;
  if (decision.is_new) onward_ = chain.links[cut_ - 1].onward;
  move_ = change_between(onward_, chain.links[cut_ - 1].onward);
  lists_of_head_ =
      static_cast<int>(std::ranges::count_if(chain.plan.monitors, [&](const MonitorLayout& monitor) {
        return monitor.event_list >= 0 && monitor.tally < chain.tallies_before(cut_);
      }));
  return cut_;
}

void KeptBeam::append(int list, std::span<const kernel::Cell> rows) {
  events_->append(list, rows);
  if (list >= lists_of_head_ || !pieces_.reserve(rows.size_bytes())) return;
  const std::lock_guard lock(mutex_);
  new_events_[list].insert(new_events_[list].end(), rows.begin(), rows.end());
}

// A new stretch is expected to fill a small share of the room, since the one that overflows is lost.
KeptBeam::Step KeptBeam::next_step(RayRange rest, std::uint64_t grain) const {
  constexpr double kShareOfRoom = 1.0 / 8;
  const auto next = stretches_.upper_bound(rest.first);
  if (next != stretches_.begin()) {
    const auto& [first, stretch] = *std::prev(next);
    if (first == rest.first && stretch.count <= rest.count) return {Step::kResume, {first, stretch.count}};
    if (first + stretch.count > rest.first)
      return {Step::kTrace, {rest.first, std::min(rest.count, first + stretch.count - rest.first)}};
  }
  if (next != stretches_.end()) rest.count = std::min(rest.count, next->first - rest.first);
  if (is_full_) return {Step::kTrace, rest};
  const double fitting = kShareOfRoom * static_cast<double>(room_ * ranks_.size()) / bytes_per_source_;
  if (fitting < static_cast<double>(rest.count))
    rest.count = std::min(rest.count, (static_cast<std::uint64_t>(fitting) / grain + 1) * grain);
  return {Step::kKeep, rest};
}

// Each worker takes the next piece that it can reach.
void KeptBeam::resume(const Round& round, const Stretch& stretch) const {
  std::vector<std::atomic<bool>> is_taken(stretch.pieces.size());
  const auto work = [&](Worker& worker) {
    for (std::size_t i = 0; i < is_taken.size(); ++i) {
      if (worker.can_reach(stretch.pieces[i]) && !is_taken[i].exchange(true))
        worker.resume(stretch.pieces[i], move_);
    }
    worker.finish();
  };
  std::vector<std::future<void>> threads;
  for (const auto& worker : round.workers) threads.push_back(start_thread([&] { work(*worker); }));
  relay_events_while(round, threads);
}

void KeptBeam::restore_head(const Stretch& stretch, Tallies& sums) const {
  for (auto [slot, bin] : stretch.slots) sums.take(slot, {&bin, 1});
  for (std::size_t link = 0; link < stretch.traffic.size(); ++link)
    sums.traffic[link].include(stretch.traffic[link]);
  for (const auto& [list, rows] : stretch.events) events_->append(list, rows);
}

void KeptBeam::keep(const Job& job, RayRange rays, const Tallies& sums) {
  Stretch stretch{.count = rays.count, .events = std::exchange(new_events_, {})};
  if (ranks_.is_root()) {
    const std::vector<kernel::TallyLayout>& tallies = job.chain.plan.tallies;
    const std::size_t of_head = job.chain.tallies_before(cut_);
    const std::size_t end = of_head < tallies.size() ? tallies[of_head].first : sums.slots.size();
    for (std::size_t slot = 0; slot < end; ++slot) {
      if (sums.slots[slot].rays != 0 || sums.slots[slot].weight2 != 0)
        stretch.slots.emplace_back(slot, sums.slots[slot]);
    }
    stretch.traffic.assign(sums.traffic.begin(), sums.traffic.begin() + cut_);
    pieces_.reserve(std::span(stretch.slots).size_bytes() + std::span(stretch.traffic).size_bytes());
  }
  is_full_ = holds_on_any_rank(ranks_, !pieces_.is_open());
  bytes_ += pieces_.bytes();
  stretch.pieces = pieces_.close();
  if (!is_full_ && rays.count > 0) stretches_[rays.first] = std::move(stretch);
}

std::uint64_t KeptBeam::trace(const Round& round, const Job& job, RayRange rays,
                              const ShouldPause& should_pause, Tallies& sums) {
  // A stretch cannot be interrupted when it is reused, so none may take long.
  constexpr std::chrono::seconds kLongestStretch(1);
  ranks_.together([&] { room_ = room_for_beam(round.workers, is_on_host_); });
  if (ranks_.is_root() && room_ == 0) is_full_ = true;
  std::uint64_t done = 0;
  for (bool has_paused = false;;) {
    const auto pauses = [&](std::uint64_t dealt) {
      return has_paused = has_paused || (should_pause && should_pause(done + dealt));
    };
    if (holds_on_any_rank(ranks_, round.stop)) round.stop = true;
    const Step step = ranks_.ask_root([&] {
      const bool ends = done == rays.count || round.stop || (done > 0 && pauses(0));
      return ends ? Step{} : next_step({rays.first + done, rays.count - done}, round.grain);
    });
    if (step.kind == Step::kEnd) return done;
    std::uint64_t traced = step.rays.count;
    if (step.kind == Step::kResume) {
      resume(round, stretches_.at(step.rays.first));
    } else {
      const auto end = std::chrono::steady_clock::now() + kLongestStretch;
      new_events_.clear();
      if (step.kind == Step::kKeep) pieces_.open(room_ - std::min(room_, bytes_));
      traced = trace_round(round, step.rays, [&](std::uint64_t dealt) {
        return pauses(dealt) || (step.kind == Step::kKeep && std::chrono::steady_clock::now() > end);
      });
      traced = value_in<std::uint64_t>(ranks_.broadcast(bytes_of(traced)));
    }
    Tallies part = job.tallies.release();
    add_up_tallies(ranks_, part);
    if (step.kind == Step::kKeep) keep(job, {step.rays.first, traced}, part);
    ranks_.together([&] {
      if (step.kind != Step::kResume || !ranks_.is_root()) return;
      restore_head(stretches_.at(step.rays.first), part);
      rays_reused_ += traced;
      if (const std::string& name = job.chain.instances[cut_].name; std::exchange(told_name_, name) != name) {
        MessageScope::send({Message::Kind::kNote,
                            fmt::format("nothing before '{}' has changed, so its rays are reused.", name)});
      }
    });
    sums.take(part);
    done += traced;
  }
}

}  // namespace psim::beam
