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
