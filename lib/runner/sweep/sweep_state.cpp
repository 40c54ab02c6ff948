#include "lib/runner/sweep/sweep_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/results/combine.hpp"
#include "lib/runner/resume.hpp"
#include "lib/runner/sweep/points.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kFirstAccuracyCheck = 1 << 14;
constexpr std::uint64_t kLeastHitsForAccuracy = 100;  // The error of fewer hits is itself too uncertain.
// Tracing goes on for at least this many times as long as the last checkpoint took.
constexpr double kTracingPerCheckpoint = 4;

// A point's bins wait on disk, and its totals in memory. Too many would end the sweep only after hours.
void require_room_for_points(std::size_t points, const RunResult& heading) {
  constexpr std::uint64_t kMostBins = 100000000000, kMostTotals = 100000000;
  std::uint64_t bins = 0;
  for (const MonitorResult& monitor : heading.monitors) bins += monitor.layout.bin_count();
  const auto require_at_most = [&](std::uint64_t most, std::uint64_t each, const char* things) {
    if (points * each <= most) return;
    throw InputError(
        fmt::format("{0} points of {1} {2} are too many: a sweep may have {3} {2} in all. Take fewer "
                    "points or {2}.",
                    points, each, things, most));
  };
  require_at_most(kMostBins, bins, "bins");
  require_at_most(kMostTotals, heading.monitors.size(), "monitors");
}

}  // namespace

std::size_t monitor_for_until(const std::string& name, const RunResult& heading) {
  std::vector<std::string> names;
  for (const MonitorResult& monitor : heading.monitors) {
    if (monitor.layout.name == name) return names.size();
    names.push_back(monitor.layout.name);
  }
  throw InputError(fmt::format("--until: the instrument has no monitor '{}'; `psim check` lists them.{}",
                               name, did_you_mean(name, names)));
}

std::uint64_t next_accuracy_check(std::uint64_t done) {
  std::uint64_t check = kFirstAccuracyCheck;
  while (check <= done) check += check / 4 / kRaysPerBlock * kRaysPerBlock;
  return check;
}

SweepState::SweepState(const RunRequest& request, const Sweep& sweep, const Runner& runner)
    : request_(request),
      runner_(runner),
      is_resumed_(is_resumed(request)),
      output_(destination_of(request), sweep),
      overview_(output_.overview()),
      ray_shard_(sweep.is_plain_run() ? request.run.shard : kernel::Shard{}),
      next_checkpoint_(request.checkpoint_seconds) {
  overview_.first_ncount = request.run.ncount;
  if (is_resumed_) load_checkpoint(output_, request);
  // `psim submit --resume` replaces the output of its earlier merge, but not the particles of another run.
  if (request.force && request.spares_foreign_files)
    output_.particles().continue_from(ResultFile(request.output).overview(), false);
  events_mark_ = output_.events().mark();
  earlier_ = overview_.heading.seconds;
  overview_.command = request.command;
  if (request.run.ncount) overview_.last_ncount = request.run.ncount;
  const ShardNote shard{request.run.seed, request.run.shard.index, request.run.shard.count};
  if (shard.count > 1 && std::ranges::count(overview_.shards, shard) == 0) overview_.shards.push_back(shard);
  choose_points();
}

void SweepState::choose_points() {
  const kernel::Shard shard = overview_.sweep.is_plain_run() ? kernel::Shard{} : request_.run.shard;
  const std::size_t points = overview_.points.size();
  if (request_.point && shard.count > 1)
    throw InputError("--point and --shard both choose points. Keep one.");
  const std::size_t first = request_.point.value_or(shard.index);
  if (first >= points) {
    throw InputError(fmt::format("{} {} is beyond the sweep, whose points are numbered from 0 to {}.",
                                 request_.point ? "--point" : "shard", first, points - 1));
  }
  std::optional<std::uint64_t> wanted;
  if (overview_.last_ncount) wanted = ray_shard_.rays_among(*overview_.last_ncount);
  for (std::size_t point = first; point < (request_.point ? first + 1 : points); point += shard.count) {
    PointSummary& summary = overview_.points[point];
    const bool wants_rays =
        summary.ncount() < wanted.value_or(ray_shard_.rays_among(summary.ncount_of_scripts));
    if (summary.status != kDone || wants_rays) to_do_.push_back(point);
    if (summary.status == kDone && wants_rays && !request_.until) summary.status = kStopped;
  }
  if (to_do_.empty()) to_do_.push_back(first);
}

void SweepState::require_fit(const RunResult& heading) const {
  const PointSummary& summary = overview_.points[point_];
  std::string difference =
      difference_in_model(overview_.heading, heading, overview_.sweep, !summary.has_result());
  if (!difference.empty() && is_resumed_) refuse_to_resume(output_.path(), difference);
  if (!difference.empty()) {
    throw InputError(
        fmt::format("unlike the earlier points, {} has {}. Restore what they had and add --resume, or "
                    "start afresh.",
                    overview_.sweep.label(point_), difference));
  }
  if (!summary.has_result() || done_ < target_)
    require_same_models(output_.path(), overview_.heading, heading);
  difference = difference_in_monitors(overview_.heading, heading);
  if (!difference.empty()) refuse_unlike_point(overview_.sweep, point_, difference);
  difference = difference_in_point(summary, heading);
  if (!difference.empty()) refuse_to_resume(output_.path(), difference);
}

NextRound SweepState::begin_point(std::size_t point, const Simulation& simulation, const RunResult& heading) {
  point_ = point;
  const std::uint64_t ncount = overview_.last_ncount.value_or(heading.ncount_of_scripts);
  target_ = ray_shard_.rays_among(std::min(ncount, simulation.chain().most_rays.value_or(ncount)));
  first_ = done_ = overview_.points[point].ncount();
  try {
    if (output_.points().has_heading()) require_fit(heading);
  } catch (const InputError&) {
    if (has_unsaved_rays_) output_.write_checkpoint();
    throw;
  }
  if (done_ > 0 && done_ < target_) simulation.refuse_to_divide("resumed");
  if (request_.until) refuse_if_weight_is_measured(heading, "--until");
  if (is_resumed_ && overview_.last_ncount.value_or(heading.ncount_of_scripts) != heading.ncount_of_scripts)
    refuse_if_weight_is_measured(heading, "resuming with another -n");
  if (request_.until) until_monitor_ = monitor_for_until(request_.until->monitor, heading);
  output_.points().take_heading(heading);
  output_.events().set_origin({point, heading.seed});
  events_mark_ = output_.events().mark();

  if (rays_per_point_ == 0) {
    require_room_for_points(to_do_.size(), heading);
    output_.require_room_for_particles(to_do_, places_allowed_by(request_));
    rays_per_point_ = std::clamp(static_cast<double>(target_) - static_cast<double>(done_), 1.0,
                                 1e19 / static_cast<double>(to_do_.size()));
  }
  return next_round();
}

void SweepState::report_progress(double points_done) const {
  runner_.sinks().progress(points_done * rays_per_point_,
                           static_cast<double>(to_do_.size()) * rays_per_point_);
}

bool SweepState::should_pause(std::uint64_t dealt) {
  const auto points_before = std::ranges::lower_bound(to_do_, point_) - to_do_.begin();
  const double share = static_cast<double>(done_ + dealt - first_) / std::max(1.0, 1.0 * (target_ - first_));
  report_progress(static_cast<double>(points_before) + share);
  return request_.is_out_of_time() || request_.seconds_since_start() >= next_checkpoint_;
}

NextRound SweepState::add_round(RunResult round) {
  if (own_.trace == 0) own_.setup = request_.seconds_since_start() - round.seconds.trace;
  own_.trace += round.seconds.trace;
  done_ += round.ncount;
  const RayStream whole{round.seed, ray_shard_.index, ray_shard_.count, done_};
  output_.points().add(point_, std::move(round));
  overview_.points[point_].streams = {whole};
  events_mark_ = output_.events().mark();
  has_unsaved_rays_ = true;
  should_pause(0);
  return next_round();
}

bool SweepState::is_accurate() const {
  if (!request_.until || done_ == 0 || (next_accuracy_check(done_ - 1) != done_ && done_ < target_))
    return false;
  const Estimate total = overview_.total(point_, until_monitor_);
  return overview_.points[point_].monitors[until_monitor_].total.rays >= kLeastHitsForAccuracy &&
         total.error <= request_.until->relative_error * std::abs(total.value);
}

void SweepState::warn_of_unused_particles() const {
  if (!overview_.heading.replays_particles || done_ == 0 || done_ >= target_) return;
  warn({},
       fmt::format("only the first {} of {} rays from the file are traced, and stand for them all. That is a "
                   "bias unless their order is random. --resume, without --until, traces the rest.",
                   done_, target_));
}

NextRound SweepState::next_round() {
  PointSummary& summary = overview_.points[point_];
  if (summary.has_result() && (done_ >= target_ || is_accurate())) {
    summary.status = kDone;
    warn_of_unused_particles();
    if (request_.until && !is_accurate()) {
      warn({},
           fmt::format("'{}' has not reached the error that --until asks for. Raise -n, which is the most "
                       "rays it may take, and add --resume.",
                       request_.until->monitor));
    }
    return {};
  }
  summary.status = summary.has_result() ? kStopped : kPending;
  // A plain run needs a result to write, if only one of no rays.
  has_stopped_ = (runner_.is_cancelled() || request_.is_out_of_time()) &&
                 (summary.has_result() || overview_.points.size() > 1);
  if (has_stopped_) {
    warn_of_unused_particles();
    return {.stop = true};
  }

  if (const double start = request_.seconds_since_start(); start >= next_checkpoint_) {
    update_seconds();
    if (std::exchange(has_unsaved_rays_, false)) output_.write_checkpoint();
    const double end = request_.seconds_since_start();
    next_checkpoint_ = end + std::max(request_.checkpoint_seconds, kTracingPerCheckpoint * (end - start));
  }
  const std::uint64_t goal = request_.until ? std::min(target_, next_accuracy_check(done_)) : target_;
  return {.trace = true, .rays = {done_, goal - done_}};
}

bool SweepState::fail_point(std::size_t point, const std::string& why) {
  if (overview_.points[point].status == kDone) return false;
  overview_.points[point].status = kFailedPrefix + why;
  output_.events().roll_back(events_mark_);
  return true;
}

void SweepState::update_seconds() {
  overview_.heading.seconds = {earlier_.setup + own_.setup, earlier_.trace + own_.trace,
                               earlier_.total + request_.seconds_since_start()};
}

void SweepState::close() {
  report_progress(static_cast<double>(to_do_.size()));
  update_seconds();
  // Whoever sent a signal may not wait for the events to be copied.
  if (has_stopped_ && runner_.is_cancelled() && output_.is_kept()) {
    output_.write_checkpoint();
  } else {
    constexpr double kQuickRunSeconds = 10;
    output_.write(overview_.sweep.is_plain_run() && !is_resumed_ && !request_.spares_foreign_files &&
                  request_.seconds_since_start() < std::min(kQuickRunSeconds, request_.checkpoint_seconds));
  }
  update_seconds();  // The file cannot hold the time that it took to write.
}

}  // namespace psim
