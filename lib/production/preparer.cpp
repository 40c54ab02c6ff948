#include "lib/production/preparer.hpp"

#include <fmt/core.h>

#include <set>

#include "lib/base/message_scope.hpp"
#include "lib/results/combine.hpp"

namespace psim {

RunOptions Study::options_at(std::size_t point) const {
  RunOptions own = options;
  own.stream_point = common_random ? 0 : point;
  const std::vector<script::Value> values = sweep.values_at(point);
  for (std::size_t i = 0; i < values.size(); ++i)
    own.assignments.push_back({sweep.parameters[i].name, plain_text(values[i])});
  return own;
}

std::string Study::label(std::size_t point) const { return sweep.is_plain_run() ? "" : sweep.label(point); }

PointPreparer::PointPreparer(const Study& study, const std::vector<std::size_t>& points, Backend backend,
                             int ahead)
    : study_(study), points_(points), backend_(backend), ahead_(ahead) {}

ReadyPoint PointPreparer::next() {
  const auto prepare = [this, quiet = MessageScope::is_quiet()](std::size_t point) {
    const MessageScope scope(quiet, study_.label(point));
    ReadyPoint ready{std::make_unique<Simulation>(study_.instrument, study_.options_at(point))};
    ready.plan = ready.simulation->prepared().plan_for(backend_);
    return ready;
  };
  // The first goes alone, so that its messages come first.
  if (started_ == 0 || ahead_ == 0) return prepare(points_.at(started_++));
  while (coming_.size() <= ahead_ && started_ < points_.size())
    coming_.push_back(std::async(std::launch::async, prepare, points_[started_++]));
  std::future<ReadyPoint> ready = std::move(coming_.front());
  coming_.pop_front();
  return ready.get();
}

std::optional<RunResult> quiet_outline(const Study& study, std::size_t point) {
  const MessageScope quiet(true);
  try {
    return Simulation(study.instrument, study.options_at(point)).prepared().outline();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void require_unchanged_data(const Simulation& simulation, const Ranks& ranks) {
  const Chain& chain = simulation.prepared().chain;
  if (chain.most_rays) ranks.together([&] { chain.files.require_unchanged(); });
}

void refuse_varying_monitors(const Study& study) {
  std::set<std::size_t> probes{0};
  std::size_t stride = study.sweep.size();
  for (const std::size_t length : study.sweep.shape()) probes.insert((length - 1) * (stride /= length));
  if (probes.size() == 1) return;
  std::optional<RunResult> first;
  for (const std::size_t point : probes) {
    std::optional<RunResult> outline = quiet_outline(study, point);
    if (!outline) continue;
    const std::string difference = first ? difference_in_monitors(*first, *outline) : "";
    if (!difference.empty()) refuse_unlike_point(study.sweep, point, difference);
    first = std::move(outline);
  }
}

void refuse_unlike_point(const Sweep& sweep, std::size_t point, const std::string& difference) {
  throw InputError(
      fmt::format("{} has {}. The points of a sweep may differ in their monitors' limits, but not in that: "
                  "make it several runs.",
                  sweep.label(point), difference));
}

}  // namespace psim
