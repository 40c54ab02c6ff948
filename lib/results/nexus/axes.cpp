#include <cmath>
#include <numeric>

#include "lib/results/nexus/layout.hpp"
#include "lib/results/nexus/units.hpp"
#include "lib/results/tally/names.hpp"

namespace psim::nexus {
namespace {

using Limits = std::array<double, 2>;
using Dimensions = std::vector<std::int64_t>;

// An index stands in @axes for an axis whose limits vary. This attribute of the index names that axis.
constexpr const char* kStandsFor = "psim_axis";

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<double> edges_of(const Limits& limits, int bins) {
  std::vector<double> edges(bins + 1);
  for (int i = 0; i <= bins; ++i) edges[i] = std::lerp(limits[0], limits[1], static_cast<double>(i) / bins);
  return edges;
}

std::vector<double> centres_of(std::vector<double> edges) {
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) edges[i] = std::midpoint(edges[i], edges[i + 1]);
  edges.pop_back();
  return edges;
}

void add_index(const hdf5::Group& data, std::string name, std::size_t length,
               std::vector<std::string>& names) {
  while (data.has(name)) name += '_';
  data.add_array(name, counting<std::int64_t>(length)).set("units", "1");
  data.set<std::int64_t>(name + "_indices", {std::ssize(names)});
  names.push_back(name);
}

// Returns the names for @axes. Readers want numbers there, so text stands beside an index.
std::vector<std::string> write_sweep_axes(const hdf5::Group& data, const Sweep& sweep) {
  std::vector<std::string> names;
  if (sweep.is_table) add_index(data, "sweep_point", sweep.size(), names);
  for (const SweptParameter& swept : sweep.parameters) {
    std::string name = sweep_axis_name(swept.name);
    while (data.has(name)) name += '_';
    const hdf5::Dataset field = write_values(data, name, swept);
    const bool is_text = field.holds() == hdf5::Dataset::Holds::kText;
    field.set("long_name", swept.name);
    if (!is_text) field.set("units", swept.unit.empty() ? "1" : nexus_unit(swept.unit));
    data.set<std::int64_t>(name + "_indices", {sweep.is_table ? 0 : std::ssize(names)});
    if (sweep.is_table) continue;
    if (is_text) {
      add_index(data, name + "_number", swept.values.size(), names);
    } else {
      names.push_back(name);
    }
  }
  return names;
}

// Returns nullopt if the limits vary between points.
std::optional<Limits> common_limits(const Overview& overview, std::size_t monitor, std::size_t axis) {
  std::optional<Limits> common;
  for (const PointSummary& point : overview.points) {
    if (!point.has_result()) continue;
    if (common && *common != point.monitors[monitor].limits.at(axis)) return std::nullopt;
    common = point.monitors[monitor].limits.at(axis);
  }
  const AxisLayout& usual = overview.heading.monitors[monitor].layout.axes[axis];
  return common.value_or(Limits{usual.low, usual.high});
}

void write_axis(const hdf5::Group& data, const Overview& overview, std::size_t monitor, std::size_t number,
                std::vector<std::string>& names) {
  const AxisLayout& axis = overview.heading.monitors[monitor].layout.axes[number];
  const std::optional<Limits> common = common_limits(overview, monitor, number);
  const hdf5::Shape points = common ? hdf5::Shape{} : overview.sweep.shape();
  const auto bins = static_cast<std::size_t>(axis.bins);
  const hdf5::Dataset centres = data.add_blocks<double>(axis.name, points, {bins}, NAN);
  const hdf5::Dataset edges = data.add_blocks<double>(axis.name + "_edges", points, {bins + 1}, NAN);
  for (std::size_t point = 0; point < (common ? 1 : overview.points.size()); ++point) {
    if (!common && !overview.points[point].has_result()) continue;
    const std::vector<double> values =
        edges_of(common ? *common : overview.points[point].monitors[monitor].limits.at(number), axis.bins);
    edges.write_block(points, point, values);
    centres.write_block(points, point, centres_of(values));
  }
  centres.set("units", nexus_unit(axis.unit));
  edges.set("units", nexus_unit(axis.unit));
  if (!axis.label.empty()) centres.set("long_name", axis.label);

  Dimensions dimensions = counting<std::int64_t>(points.size());
  dimensions.push_back(std::ssize(names));
  data.set(axis.name + "_indices", dimensions).set(axis.name + "_edges_indices", dimensions);
  if (common) {
    names.push_back(axis.name);
  } else {
    add_index(data, axis.name + "_bin", bins, names);
    data.dataset(names.back()).set(kStandsFor, axis.name);
  }
}

}  // namespace

void write_axes(const hdf5::Group& data, const Overview& overview, std::size_t monitor) {
  std::vector<std::string> names = write_sweep_axes(data, overview.sweep);
  if (!names.empty()) {
    for (const char* field :
         {"total_intensity_indices", "total_intensity_errors_indices", "total_rays_indices"})
      data.set(field, counting<std::int64_t>(names.size()));
  }
  for (std::size_t axis = 0; axis < overview.heading.monitors[monitor].layout.axes.size(); ++axis)
    write_axis(data, overview, monitor, axis, names);
  if (names.empty()) return;  // An empty @axes crashes silx.
  data.set("axes", names).set("rays_indices", counting<std::int64_t>(names.size()));
}

void read_axes(const hdf5::Group& data, Overview& overview, std::size_t monitor) {
  if (!data.has_attribute("axes")) return;
  const auto names = data.attribute<std::string>("axes");
  const hdf5::Shape sweep = overview.sweep.shape();
  std::vector<AxisLayout>& axes = overview.heading.monitors[monitor].layout.axes;
  if (names.size() > sweep.size() + 2) throw hdf5::Error("a monitor has more than two axes");
  for (std::size_t i = sweep.size(); i < names.size(); ++i) {
    const hdf5::Dataset listed = data.dataset(names[i]);
    const std::string name = listed.text_attribute(kStandsFor, names[i]);
    const hdf5::Shape points = name == names[i] ? hdf5::Shape{} : sweep;
    const hdf5::Dataset centres = data.dataset(name), edges = data.dataset(name + "_edges");
    const std::size_t bins = listed.size();
    const auto limits_at = [&](std::size_t point) {
      const auto values = edges.read_block<double>(points, point, bins + 1);
      return Limits{values.front(), values.back()};
    };
    const Limits first = limits_at(0);
    for (std::size_t point = 0; point < overview.points.size(); ++point) {
      if (overview.points[point].has_result())
        overview.points[point].monitors[monitor].limits.at(axes.size()) =
            points.empty() ? first : limits_at(point);
    }
    const std::string unit = centres.text_attribute("units"), label = centres.text_attribute("long_name");
    axes.push_back({name, unit, label, first[0], first[1], static_cast<int>(bins)});
  }
}

}  // namespace psim::nexus
