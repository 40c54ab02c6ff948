#include "lib/results/overview.hpp"

#include <algorithm>
#include <cmath>

namespace psim {

namespace {

void add_changed_values(int owner, const std::vector<ResolvedParameter>& usual,
                        const std::vector<ResolvedParameter>& own, std::vector<Changes::Value>& changed) {
  for (std::size_t i = 0; i < usual.size(); ++i) {
    const auto found = i < own.size() && own[i].name == usual[i].name
                           ? own.begin() + static_cast<std::ptrdiff_t>(i)
                           : std::ranges::find(own, usual[i].name, &ResolvedParameter::name);
    const script::Value value = found != own.end() ? found->value : script::Value(double{NAN});
    if (value != usual[i].value) changed.push_back({owner, i, value});
  }
}

}  // namespace

Changes Changes::between(const RunResult& heading, const RunResult& point) {
  Changes changes;
  add_changed_values(kVariables, heading.variables, point.variables, changes.values);
  for (std::size_t i = 0; i < heading.components.size(); ++i) {
    const ComponentResult &usual = heading.components[i], &own = point.components[i];
    add_changed_values(static_cast<int>(i), usual.settings, own.settings, changes.values);
    if (usual.placement.numbers() != own.placement.numbers())
      changes.placements.emplace_back(i, own.placement);
  }
  return changes;
}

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

std::size_t Overview::index_of(const std::string& monitor) const {
  const auto name_of = [](const MonitorResult& one) { return one.layout.name; };
  return std::ranges::find(heading.monitors, monitor, name_of) - heading.monitors.begin();
}

void Overview::describe_point(std::size_t point, RunResult& result) const {
  const PointSummary& summary = points[point];
  const std::vector<script::Value> values = sweep.values_at(point);
  for (ResolvedParameter& parameter : result.parameters) {
    if (const SweptParameter* swept = sweep.find(parameter.name))
      parameter.value = values[swept - sweep.parameters.data()];
  }
  result.variables = heading.variables;
  for (std::size_t i = 0; i < heading.components.size(); ++i) {
    result.components[i].settings = heading.components[i].settings;
    result.components[i].placement = heading.components[i].placement;
  }
  for (const auto& [owner, index, value] : summary.changes.values)
    (owner == Changes::kVariables ? result.variables : result.components[owner].settings)[index].value =
        value;
  for (const auto& [component, placement] : summary.changes.placements)
    result.components[component].placement = placement;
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
    if (total.pixels) monitor.layout.pixels = total.pixels;
    monitor.ncount = result.ncount;
    monitor.replayed = result.replayed;
    for (std::size_t axis = 0; axis < monitor.layout.axes.size(); ++axis) {
      monitor.layout.axes[axis].low = total.limits.at(axis)[0];
      monitor.layout.axes[axis].high = total.limits.at(axis)[1];
    }
  }
}

}  // namespace psim
