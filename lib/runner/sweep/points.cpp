#include "lib/runner/sweep/points.hpp"

#include <fmt/core.h>

#include <set>

#include "lib/base/message_scope.hpp"
#include "lib/results/combine.hpp"

namespace psim {

RunOptions SweepPoints::options_at(std::size_t point) const {
  RunOptions own = options;
  own.stream_point = options.common_random ? 0 : point;
  const std::vector<script::Value> values = sweep.values_at(point);
  for (std::size_t i = 0; i < values.size(); ++i)
    own.assignments.push_back({sweep.parameters[i].name, plain_text(values[i])});
  return own;
}

std::string SweepPoints::label(std::size_t point) const {
  return sweep.is_plain_run() ? "" : sweep.label(point);
}

PointPreparer::PointPreparer(const SweepPoints& points, const std::vector<std::size_t>& order,
                             Backend backend, int ahead)
    : points_(points), order_(order), backend_(backend), ahead_(ahead) {
  if (points.options.aim.empty() || points.sweep.size() == 1) return;
  // Every shard aims the sweep's middle point first, so that no point depends on which others its shard has.
  const MessageScope quiet(true);
  try {
    Simulation middle(points.instrument, points.options_at(points.sweep.size() / 2));
    middle.reduce_variance(static_cast<double>(points.sweep.size()));
    learned_ = middle.learned();
  } catch (const std::runtime_error&) {
    learned_.reset();  // The point will report its fault when its turn comes, and the others learn alone.
  }
}

std::unique_ptr<Simulation> PointPreparer::next() {
  const auto prepare = [this](std::size_t point) {
    const MessageScope scope(false, points_.label(point));
    auto simulation = std::make_unique<Simulation>(points_.instrument, points_.options_at(point));
    simulation->reduce_variance(1, learned_.get());
    simulation->plan_for(backend_);
    return simulation;
  };
  // The first point is built alone, so that its messages come first.
  if (started_ == 0 || ahead_ == 0) return prepare(order_.at(started_++));
  while (coming_.size() <= ahead_ && started_ < order_.size())
    coming_.push_back(start_thread([prepare, point = order_[started_++]] { return prepare(point); }));
  std::future<std::unique_ptr<Simulation>> ready = std::move(coming_.front());
  coming_.pop_front();
  return ready.get();
}

std::optional<RunResult> quiet_empty_result(const SweepPoints& points, std::size_t point) {
  const MessageScope quiet(true);
  try {
    return Simulation(points.instrument, points.options_at(point)).empty_result();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void refuse_varying_monitors(const SweepPoints& points) {
  std::set<std::size_t> probes{0};
  std::size_t stride = points.sweep.size();
  for (const std::size_t length : points.sweep.shape()) probes.insert((length - 1) * (stride /= length));
  if (probes.size() == 1) return;
  std::optional<RunResult> first;
  for (const std::size_t point : probes) {
    std::optional<RunResult> heading = quiet_empty_result(points, point);
    if (!heading) continue;
    const std::string difference = first ? difference_in_monitors(*first, *heading) : "";
    if (!difference.empty()) refuse_unlike_point(points.sweep, point, difference);
    first = std::move(heading);
  }
}

void refuse_unlike_point(const Sweep& sweep, std::size_t point, const std::string& difference) {
  throw InputError(
      fmt::format("{} has {}. The points of a sweep may differ in their monitors' limits, but not in that: "
                  "make it several runs.",
                  sweep.label(point), difference));
}

}  // namespace psim
