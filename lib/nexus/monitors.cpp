#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "lib/nexus/layout.hpp"
#include "lib/nexus/units.hpp"

namespace psim::nexus {
namespace {

using Kind = MonitorLayout::Kind;

constexpr std::array kKindNames{"histogram", "mean", "events"};  // in the order of Kind

struct Accumulator {
  const char* name;
  double Sums::*member;
};

std::span<const Accumulator> accumulators_of(Kind kind) {
  static constexpr std::array<Accumulator, 5> kAll{{{"sum_w", &Sums::w},
                                                    {"sum_w2", &Sums::w2},
                                                    {"sum_a", &Sums::a},
                                                    {"sum_a2", &Sums::a2},
                                                    {"sum_aw", &Sums::aw}}};
  return std::span(kAll).first(kind == Kind::kMean ? kAll.size() : 2);
}

hdf5::Shape bin_shape(const MonitorLayout& layout) {
  hdf5::Shape shape;
  for (const AxisLayout& axis : layout.axes) shape.push_back(axis.bins);
  return shape;
}

// intensity, intensity_errors and rays: of the bins, or with a prefix, of their total.
void write_estimates(const hdf5::Group& data, const std::string& prefix, const MonitorResult& monitor,
                     std::span<const Sums> bins, const hdf5::Shape& shape) {
  std::vector<double> values(bins.size()), errors(bins.size());
  std::vector<std::int64_t> rays(bins.size());
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Estimate estimate = monitor.estimate(bins[i]);
    values[i] = estimate.value;
    errors[i] = estimate.error;
    rays[i] = static_cast<std::int64_t>(bins[i].rays);
  }
  const std::string unit = nexus_unit(monitor.layout.unit);
  data.add_array(prefix + "intensity", values, shape).set("units", unit);
  data.add_array(prefix + "intensity_errors", errors, shape).set("units", unit);
  data.add_array(prefix + "rays", rays, shape).set("units", "counts");
}

void write_axes(const hdf5::Group& data, const std::vector<AxisLayout>& axes) {
  if (axes.empty()) return;  // an empty @axes crashes silx
  std::vector<std::string> names;
  std::vector<std::int64_t> dimensions;
  for (const AxisLayout& axis : axes) {
    std::vector<double> edges(axis.bins + 1), centres(axis.bins);
    for (int i = 0; i <= axis.bins; ++i)
      edges[i] = std::lerp(axis.low, axis.high, static_cast<double>(i) / axis.bins);
    for (int i = 0; i < axis.bins; ++i) centres[i] = std::midpoint(edges[i], edges[i + 1]);
    const std::string unit = nexus_unit(axis.unit);
    const hdf5::Dataset field = data.add_array(axis.name, centres);
    field.set("units", unit);
    if (!axis.label.empty()) field.set("long_name", axis.label);
    data.add_array(axis.name + "_edges", edges).set("units", unit);

    dimensions.push_back(std::ssize(names));
    names.push_back(axis.name);
    data.set<std::int64_t>(axis.name + "_indices", {dimensions.back()});
    data.set<std::int64_t>(axis.name + "_edges_indices", {dimensions.back()});
  }
  data.set("axes", names).set("rays_indices", dimensions);
}

void write_data(const hdf5::Group& data, const MonitorResult& monitor, const EventSpool& events) {
  const MonitorLayout& layout = monitor.layout;
  data.set("signal", "intensity").set("psim_kind", kKindNames[static_cast<int>(layout.kind)]);
  if (!layout.title.empty()) data.set("title", layout.title);
  if (layout.particle_file) data.set("mcpl_file", layout.particle_file->name);
  if (layout.kind == Kind::kEvents) {
    write_event_list(data, monitor, events);
  } else {
    write_estimates(data, "", monitor, monitor.bins, bin_shape(layout));
    write_axes(data, layout.axes);
  }
  write_estimates(data, "total_", monitor, {&monitor.total, 1}, {});
}

void write_sums(const hdf5::Group& sums, const MonitorResult& monitor) {
  std::vector<double> values(monitor.bins.size());
  for (const Accumulator& sum : accumulators_of(monitor.layout.kind)) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = monitor.bins[i].*sum.member;
    sums.add_array(sum.name, values, bin_shape(monitor.layout));
    sums.add(std::string("total_") + sum.name, monitor.total.*sum.member);
  }
  sums.add("under", monitor.under);
  sums.add("over", monitor.over);
}

AxisLayout read_axis(const hdf5::Group& data, const std::string& name) {
  const hdf5::Dataset centres = data.dataset(name);
  const auto edges = data.dataset(name + "_edges").read<double>(centres.size() + 1);
  return {name,         centres.text_attribute("units"), centres.text_attribute("long_name"), edges.front(),
          edges.back(), static_cast<int>(centres.size())};
}

MonitorLayout read_layout(const hdf5::Group& data, const std::string& name) {
  const auto kind = std::find(kKindNames.begin(), kKindNames.end(), data.text_attribute("psim_kind"));
  if (kind == kKindNames.end()) throw hdf5::Error("monitor '" + name + "' is of no known kind");
  MonitorLayout layout{name, data.text_attribute("title"), static_cast<Kind>(kind - kKindNames.begin()),
                       data.dataset("intensity").text_attribute("units")};
  if (data.has_attribute("mcpl_file")) layout.particle_file = {data.text_attribute("mcpl_file")};
  if (layout.kind == Kind::kEvents) {
    layout.columns = read_event_columns(data);
  } else if (data.has_attribute("axes")) {
    for (const std::string& axis : data.attribute<std::string>("axes"))
      layout.axes.push_back(read_axis(data, axis));
  }
  return layout;
}

void read_sums(const hdf5::Group& data, const hdf5::Group& sums, MonitorResult& monitor) {
  std::size_t bins = 1;
  for (const AxisLayout& axis : monitor.layout.axes) bins *= axis.bins;
  const auto rays =
      data.dataset(monitor.layout.kind == Kind::kEvents ? "total_rays" : "rays").read<std::int64_t>(bins);
  for (const std::int64_t count : rays) monitor.bins.push_back({static_cast<std::uint64_t>(count)});
  monitor.total.rays = data.scalar<std::int64_t>("total_rays");
  for (const Accumulator& sum : accumulators_of(monitor.layout.kind)) {
    const auto values = sums.dataset(sum.name).read<double>(bins);
    for (std::size_t i = 0; i < bins; ++i) monitor.bins[i].*sum.member = values[i];
    monitor.total.*sum.member = sums.scalar<double>(std::string("total_") + sum.name);
  }
  monitor.under = sums.scalar<double>("under");
  monitor.over = sums.scalar<double>("over");
}

}  // namespace

void write_monitors(const hdf5::Group& entry, const std::vector<MonitorResult>& monitors,
                    const EventSpool& events) {
  for (const MonitorResult& monitor : monitors)
    write_data(entry.add_group(monitor.layout.name, "NXdata"), monitor, events);
  const hdf5::Group accumulators = entry.add_group("accumulators", "NXcollection");
  for (const MonitorResult& monitor : monitors)
    write_sums(accumulators.add_group(monitor.layout.name, "NXcollection"), monitor);

  if (monitors.empty()) return;
  const auto with_axis = std::find_if(monitors.begin(), monitors.end(), [](const MonitorResult& monitor) {
    return !monitor.layout.axes.empty();
  });
  entry.set("default", (with_axis == monitors.end() ? monitors.front() : *with_axis).layout.name);
}

std::vector<MonitorResult> read_monitors(const hdf5::Group& entry, std::uint64_t ncount) {
  const hdf5::Group accumulators = entry.group("accumulators");
  std::vector<MonitorResult> monitors;
  for (const std::string& name : accumulators.names()) {
    const hdf5::Group data = entry.group(name);
    monitors.push_back({.layout = read_layout(data, name), .ncount = ncount});
    read_sums(data, accumulators.group(name), monitors.back());
  }
  return monitors;
}

}  // namespace psim::nexus
