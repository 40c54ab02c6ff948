#include "lib/production/ledger.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

#include "lib/base/stop.hpp"
#include "lib/production/preparer.hpp"
#include "lib/production/resume.hpp"
#include "lib/results/combine.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kFirstAccuracyCheck = 1 << 14;
constexpr std::uint64_t kLeastHitsForAccuracy = 100;  // the error of fewer is itself too uncertain
constexpr double kTracingPerCheckpoint = 4;           // at the least, in units of the time that it took

// A point's bins wait on disk, and its totals in memory. Too many would end the sweep only after hours.
void require_room_for_points(std::size_t points, const RunResult& outline) {
  constexpr std::uint64_t kMostBins = 100000000000, kMostTotals = 100000000;
  std::uint64_t bins = 0;
  for (const MonitorResult& monitor : outline.monitors) bins += monitor.layout.bin_count();
  const auto require_at_most = [&](std::uint64_t most, std::uint64_t each, const char* things) {
    if (points * each <= most) return;
    throw InputError(
        fmt::format("{0} points of {1} {2} are too many: a sweep may have {3} {2} in all. Take fewer "
                    "points or {2}.",
                    points, each, things, most));
  };
  require_at_most(kMostBins, bins, "bins");
  require_at_most(kMostTotals, outline.monitors.size(), "monitors");
}

}  // namespace

std::size_t monitor_for_until(const std::string& name, const RunResult& outline) {
  std::vector<std::string> names;
  for (const MonitorResult& monitor : outline.monitors) {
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

Ledger::Ledger(const Request& request, const Sweep& sweep, const CommandLine& line)
    : request_(request),
      line_(line),
      is_resumed_(is_resumed(request)),
      output_(request.output, request.force || is_resumed_, sweep),
      overview_(output_.overview()),
      ray_shard_(sweep.is_plain_run() ? request.run.shard : kernel::Shard{}),
      next_checkpoint_(request.checkpoint_seconds) {
  overview_.first_ncount = request.run.ncount;
  overview_.common_random = request.common_random;
  if (is_resumed_) take_up(output_, request);
  // `psim submit --resume` replaces the output of its earlier merge, but not the particles of another run.
  if (request.force && request.spares_foreign_files)
    output_.particles().continue_from(ResultFile(request.output).overview(), false);
  events_mark_ = output_.events().mark();
  earlier_ = overview_.heading.seconds;
  overview_.command = line.text;
  if (request.run.ncount) overview_.last_ncount = request.run.ncount;
  const ShardNote shard{request.run.seed, request.run.shard.index, request.run.shard.count};
  if (shard.count > 1 && std::count(overview_.shards.begin(), overview_.shards.end(), shard) == 0)
    overview_.shards.push_back(shard);
  choose_agenda();
}

void Ledger::choose_agenda() {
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
    if (summary.status != kDone || wants_rays) agenda_.push_back(point);
    if (summary.status == kDone && wants_rays && !request_.until) summary.status = kStopped;
  }
  if (agenda_.empty()) agenda_.push_back(first);
}

void Ledger::require_fit(const RunResult& outline) const {
  const PointSummary& summary = overview_.points[point_];
  std::string difference =
      difference_in_model(overview_.heading, outline, overview_.sweep, !summary.has_result());
  if (!difference.empty() && is_resumed_) refuse_to_resume(output_.path(), difference);
  if (!difference.empty()) {
    throw InputError(
        fmt::format("unlike the earlier points, {} has {}. Restore what they had and add --resume, or "
                    "start afresh.",
                    overview_.sweep.label(point_), difference));
  }
  if (!summary.has_result() || done_ < target_)
    require_same_models(output_.path(), overview_.heading, outline);
  difference = difference_in_monitors(overview_.heading, outline);
  if (!difference.empty()) refuse_unlike_point(overview_.sweep, point_, difference);
  difference = difference_in_point(summary, outline);
  if (!difference.empty()) refuse_to_resume(output_.path(), difference);
}

Order Ledger::begin_point(std::size_t point, const RunResult& outline,
                          std::optional<std::uint64_t> most_rays) {
  point_ = point;
  const std::uint64_t ncount = overview_.last_ncount.value_or(outline.ncount_of_scripts);
  target_ = ray_shard_.rays_among(std::min(ncount, most_rays.value_or(ncount)));
  first_ = done_ = overview_.points[point].ncount();
  try {
    if (output_.points().has_heading()) require_fit(outline);
  } catch (const InputError&) {
    if (has_news_) output_.write_checkpoint();
    throw;
  }
  if (request_.until) refuse_if_weight_is_measured(outline, "--until");
  if (is_resumed_ && overview_.last_ncount.value_or(outline.ncount_of_scripts) != outline.ncount_of_scripts)
    refuse_if_weight_is_measured(outline, "resuming with another -n");
  if (request_.until) until_monitor_ = monitor_for_until(request_.until->monitor, outline);
  output_.points().take_heading(outline);
  output_.events().set_origin({point, outline.seed});
  events_mark_ = output_.events().mark();

  if (!meter_) {
    require_room_for_points(agenda_.size(), outline);
    output_.require_room_for_particles(agenda_, places_allowed_by(line_, request_));
    meter_rays_per_point_ = std::clamp(static_cast<double>(target_) - static_cast<double>(done_), 1.0,
                                       1e19 / static_cast<double>(agenda_.size()));
    const auto style = isatty(STDERR_FILENO) != 0 ? ProgressMeter::Style::kBar : ProgressMeter::Style::kLog;
    meter_.emplace(std::cerr, style, meter_rays_per_point_ * static_cast<double>(agenda_.size()),
                   [this] { return line_.seconds_since_start(); });
  }
  return next_order();
}

bool Ledger::should_pause(std::uint64_t dealt) {
  const auto points_before = std::lower_bound(agenda_.begin(), agenda_.end(), point_) - agenda_.begin();
  const double share = static_cast<double>(done_ + dealt - first_) / std::max(1.0, 1.0 * (target_ - first_));
  meter_->update((static_cast<double>(points_before) + share) * meter_rays_per_point_);
  return is_out_of_time() || line_.seconds_since_start() >= next_checkpoint_;
}

Order Ledger::account_for(RunResult round) {
  if (own_.trace == 0) own_.setup = line_.seconds_since_start() - round.seconds.trace;
  own_.trace += round.seconds.trace;
  done_ += round.ncount;
  const RayStream whole{round.seed, ray_shard_.index, ray_shard_.count, done_};
  output_.points().add(point_, std::move(round));
  overview_.points[point_].streams = {whole};
  events_mark_ = output_.events().mark();
  has_news_ = true;
  should_pause(0);
  return next_order();
}

bool Ledger::is_accurate() const {
  if (!request_.until || done_ == 0 || (next_accuracy_check(done_ - 1) != done_ && done_ < target_))
    return false;
  const Estimate total = overview_.total(point_, until_monitor_);
  return overview_.points[point_].monitors[until_monitor_].total.rays >= kLeastHitsForAccuracy &&
         total.error <= request_.until->relative_error * std::abs(total.value);
}

bool Ledger::is_out_of_time() const {
  return request_.max_seconds && line_.seconds_since_start() >= *request_.max_seconds;
}

void Ledger::warn_of_unused_particles() const {
  if (!overview_.heading.replays_particles || done_ == 0 || done_ >= target_) return;
  warn({},
       fmt::format("only the first {} of {} rays from the file are traced, and stand for them all. That is a "
                   "bias unless their order is random. --resume, without --until, traces the rest.",
                   done_, target_));
}

Order Ledger::next_order() {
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
  has_stopped_ =
      (stop_requested() || is_out_of_time()) && (summary.has_result() || overview_.points.size() > 1);
  if (has_stopped_) {
    warn_of_unused_particles();
    return {.stop = true};
  }

  if (const double start = line_.seconds_since_start(); start >= next_checkpoint_) {
    update_seconds();
    if (std::exchange(has_news_, false)) output_.write_checkpoint();
    const double end = line_.seconds_since_start();
    next_checkpoint_ = end + std::max(request_.checkpoint_seconds, kTracingPerCheckpoint * (end - start));
  }
  const std::uint64_t goal = request_.until ? std::min(target_, next_accuracy_check(done_)) : target_;
  return {.trace = true, .rays = {done_, goal - done_}};
}

bool Ledger::fail_point(std::size_t point, const std::string& why) {
  if (overview_.points[point].status == kDone) return false;
  overview_.points[point].status = kFailedPrefix + why;
  output_.events().roll_back(events_mark_);
  return true;
}

void Ledger::update_seconds() {
  overview_.heading.seconds = {earlier_.setup + own_.setup, earlier_.trace + own_.trace,
                               earlier_.total + line_.seconds_since_start()};
}

void Ledger::close() {
  meter_.reset();
  update_seconds();
  // Whoever sent a signal may not wait for the events to be copied.
  if (has_stopped_ && stop_requested()) {
    output_.write_checkpoint();
  } else {
    output_.write();
  }
  update_seconds();  // the file cannot hold the time that it took to write
}

}  // namespace psim
