#include <algorithm>
#include <array>
#include <cmath>

#include "lib/results/nexus/bin_writer.hpp"
#include "lib/results/nexus/layout.hpp"
#include "lib/results/nexus/particle_files.hpp"
#include "lib/results/nexus/units.hpp"

namespace psim::nexus {
namespace {

using Kind = MonitorLayout::Kind;

constexpr std::array kKindNames{"histogram", "mean", "events", "amplitude",
                                "phase"};  // These are in the order of Kind.

// A point without a result has totals of zero.
MonitorTotal total_at(const Overview& overview, std::size_t point, std::size_t monitor) {
  return overview.points[point].has_result() ? overview.points[point].monitors[monitor] : MonitorTotal{};
}

void write_totals(const hdf5::Group& data, const Overview& overview, std::size_t monitor) {
  const std::string unit = nexus_unit(overview.heading.monitors[monitor].layout.unit);
  const auto value = [&](std::size_t point) { return overview.total(point, monitor).value; };
  const auto error = [&](std::size_t point) { return overview.total(point, monitor).error; };
  const auto rays = [&](std::size_t point) { return total_at(overview, point, monitor).total.rays; };
  add_for_points<double>(data, "total_intensity", overview, value).set("units", unit);
  add_for_points<double>(data, "total_intensity_errors", overview, error).set("units", unit);
  add_for_points<std::int64_t>(data, "total_rays", overview, rays).set("units", "counts");
}

// The rows of all points are one list, with one total. The errors of points that share their rays are added
// in full, which is an upper bound.
void write_list_totals(const hdf5::Group& data, const Overview& overview, std::size_t monitor) {
  Estimate sum;
  std::uint64_t rays = 0;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    const Estimate total = overview.total(point, monitor);
    sum.value += total.value;
    sum.error = overview.heading.options.flag("common_random") ? sum.error + total.error
                                                               : std::hypot(sum.error, total.error);
    rays += total_at(overview, point, monitor).total.rays;
  }
  const std::string unit = nexus_unit(overview.heading.monitors[monitor].layout.unit);
  data.add("total_intensity", sum.value).set("units", unit);
  data.add("total_intensity_errors", sum.error).set("units", unit);
  data.add("total_rays", static_cast<std::int64_t>(rays)).set("units", "counts");
}

void write_total_sums(const hdf5::Group& sums, const Overview& overview, std::size_t monitor) {
  const auto total = [&](std::size_t point) { return total_at(overview, point, monitor); };
  const Kind kind = overview.heading.monitors[monitor].layout.kind;
  for (const Accumulator& sum : accumulators_of(kind)) {
    add_for_points<double>(sums, std::string("total_") + sum.name, overview,
                           [&](std::size_t point) { return total(point).total.*sum.member; });
  }
  add_for_points<double>(sums, "under", overview, [&](std::size_t point) { return total(point).under; });
  add_for_points<double>(sums, "over", overview, [&](std::size_t point) { return total(point).over; });
  if (kind == Kind::kEvents)
    add_for_points<std::int64_t>(sums, "rays", overview,
                                 [&](std::size_t point) { return total(point).total.rays; });
}

MonitorLayout read_layout(const hdf5::Group& data, const std::string& name) {
  const auto kind = std::ranges::find(kKindNames, data.text_attribute("psim_kind"));
  if (kind == kKindNames.end()) throw hdf5::Error("monitor '" + name + "' is of no known kind");
  const std::string title = data.text_attribute("title"),
                    unit = data.dataset("intensity").text_attribute("units");
  MonitorLayout layout{name, title, static_cast<Kind>(kind - kKindNames.begin()), unit};
  if (layout.kind == Kind::kEvents) layout.columns = read_event_columns(data);
  read_particle_settings(data, layout);
  return layout;
}

// Calls `set` with each point's total and value.
template <class T, class Set>
void read_totals(const hdf5::Dataset& field, Overview& overview, const Set& set) {
  const auto values = field.read<T>(overview.points.size());
  for (std::size_t point = 0; point < values.size(); ++point) {
    if (overview.points[point].has_result()) set(overview.points[point].monitors.back(), values[point]);
  }
}

}  // namespace

void write_monitors(const hdf5::Group& entry, const Overview& overview, const BinWriter& bins,
                    const EventSpool* events) {
  const std::vector<MonitorResult>& monitors = overview.heading.monitors;
  const hdf5::Group accumulators = entry.add_group("accumulators", "NXcollection");
  for (std::size_t i = 0; i < monitors.size(); ++i) {
    const MonitorLayout& layout = monitors[i].layout;
    const hdf5::Group data = entry.add_group(layout.name, "NXdata");
    const hdf5::Group sums = accumulators.add_group(layout.name, "NXcollection");
    data.set("signal", "intensity").set("psim_kind", kKindNames[static_cast<int>(layout.kind)]);
    if (!layout.title.empty()) data.set("title", layout.title);
    write_particle_settings(data, layout);
    bins.add_links(i, data, sums);
    write_total_sums(sums, overview, i);
    write_export_notes(sums, overview, i);
    if (layout.kind == Kind::kEvents) {
      write_event_list(data, layout, overview, events);
      write_list_totals(data, overview, i);
    } else {
      write_axes(data, overview, i);
      write_totals(data, overview, i);
    }
  }
  const auto with_axis = std::ranges::find_if(
      monitors, [](const MonitorResult& monitor) { return !monitor.layout.axes.empty(); });
  if (!monitors.empty())
    entry.set("default", (with_axis == monitors.end() ? monitors.front() : *with_axis).layout.name);
}

void read_monitors(const hdf5::Group& entry, Overview& overview) {
  const hdf5::Group accumulators = entry.group("accumulators");
  std::vector<MonitorResult>& monitors = overview.heading.monitors;
  int lists = 0;
  for (const std::string& name : accumulators.names()) {
    const hdf5::Group data = entry.group(name), sums = accumulators.group(name);
    MonitorLayout& layout = monitors.emplace_back().layout = read_layout(data, name);
    for (PointSummary& point : overview.points) {
      if (point.has_result()) point.monitors.emplace_back();
    }
    read_export_notes(sums, overview, monitors.size() - 1);
    const bool is_list = layout.kind == Kind::kEvents;
    if (is_list || layout.particle_file) layout.event_list = lists++;
    if (!is_list) read_axes(data, overview, monitors.size() - 1);
    read_totals<std::int64_t>(is_list ? sums.dataset("rays") : data.dataset("total_rays"), overview,
                              [](MonitorTotal& total, std::int64_t rays) { total.total.rays = rays; });
    for (const Accumulator& sum : accumulators_of(layout.kind)) {
      read_totals<double>(sums.dataset(std::string("total_") + sum.name), overview,
                          [&](MonitorTotal& total, double value) { total.total.*sum.member = value; });
    }
    read_totals<double>(sums.dataset("under"), overview,
                        [](MonitorTotal& total, double w) { total.under = w; });
    read_totals<double>(sums.dataset("over"), overview,
                        [](MonitorTotal& total, double w) { total.over = w; });
  }
}

void read_bins(const hdf5::Group& entry, const Sweep& sweep, std::size_t point, RunResult& result) {
  const hdf5::Shape points = sweep.shape();
  for (MonitorResult& monitor : result.monitors) {
    const MonitorLayout& layout = monitor.layout;
    const hdf5::Group data = entry.group(layout.name), sums = entry.group("accumulators/" + layout.name);
    const std::size_t bins = layout.bin_count();
    const auto rays = (layout.kind == Kind::kEvents ? sums : data)
                          .dataset("rays")
                          .read_block<std::int64_t>(points, point, bins);
    monitor.bins.resize(bins);
    for (std::size_t i = 0; i < bins; ++i) monitor.bins[i].rays = rays[i];
    for (const Accumulator& sum : accumulators_of(layout.kind)) {
      const auto values = sums.dataset(sum.name).read_block<double>(points, point, bins);
      for (std::size_t i = 0; i < bins; ++i) monitor.bins[i].*sum.member = values[i];
    }
  }
}

}  // namespace psim::nexus
