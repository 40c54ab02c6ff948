#include "lib/results/overview.hpp"

#include <algorithm>
#include <cmath>

namespace psim {

std::uint64_t PointSummary::ncount() const {
  std::uint64_t rays = 0;
  for (const RayStream& stream : streams) rays += stream.rays;
  return rays;
}

std::uint64_t Overview::ncount_requested() const {
  std::uint64_t most = 0;
  for (const PointSummary& point : points) most = std::max(most, point.ncount_of_scripts);
  return last_ncount.value_or(most);
}

Estimate Overview::total(std::size_t point, std::size_t monitor) const {
  const PointSummary& summary = points[point];
  if (!summary.has_result()) return {NAN, NAN};
  const MonitorResult of_its_kind{.layout = {.kind = heading.monitors[monitor].layout.kind},
                                  .ncount = summary.ncount(),
                                  .replayed = summary.replayed};
  return of_its_kind.estimate(summary.monitors[monitor].total);
}

void Overview::describe_point(std::size_t point, RunResult& result) const {
  const PointSummary& summary = points[point];
  const std::vector<script::Value> values = sweep.values_at(point);
  for (ResolvedParameter& parameter : result.parameters) {
    if (const SweptParameter* swept = sweep.find(parameter.name))
      parameter.value = values[swept - sweep.parameters.data()];
  }
  result.ncount = summary.ncount();
  result.streams = summary.streams;
  result.ncount_of_scripts = summary.ncount_of_scripts;
  result.replayed = summary.replayed;
  for (std::size_t i = 0; i < summary.monitors.size(); ++i) {
    const MonitorTotal& total = summary.monitors[i];
    MonitorResult& monitor = result.monitors[i];
    monitor.total = total.total;
    monitor.under = total.under;
    monitor.over = total.over;
    monitor.ncount = result.ncount;
    monitor.replayed = result.replayed;
    for (std::size_t axis = 0; axis < monitor.layout.axes.size(); ++axis) {
      monitor.layout.axes[axis].low = total.limits.at(axis)[0];
      monitor.layout.axes[axis].high = total.limits.at(axis)[1];
    }
  }
}

}  // namespace psim
