// A value that is the same at all points is a scalar. Any other has the sweep's dimensions.
#include <algorithm>
#include <cmath>
#include <map>

#include "lib/results/nexus/layout.hpp"
#include "lib/results/nexus/units.hpp"

namespace psim::nexus {
namespace {

class SettingsWriter {
 public:
  explicit SettingsWriter(const Overview& overview) : overview_(overview) {
    for (std::size_t point = 0; point < overview.points.size(); ++point) {
      const Changes& changes = overview.points[point].changes;
      for (const Changes::Value& changed : changes.values)
        values_[{changed.owner, changed.index}][point] = &changed.value;
      for (const auto& [component, placement] : changes.placements)
        placements_[component][point] = &placement;
    }
  }

  void write_values(const hdf5::Group& group, int owner, const std::vector<ResolvedParameter>& usual) {
    for (std::size_t i = 0; i < usual.size(); ++i) {
      const ResolvedParameter& named = usual[i];
      const auto changed = values_.find({owner, i});
      const bool varies = changed != values_.end() && !overview_.sweep.is_plain_run();
      // Equal values are stored once, since a long guide repeats most of them.
      const Key key{named.value.index(), plain_text(named.value), named.unit};
      const bool is_shared = !varies && as_nexus_name(named.name) == named.name && !group.has(named.name);
      if (is_shared && scalars_.contains(key)) {
        group.add_link(named.name, scalars_.at(key));
        continue;
      }
      hdf5::Dataset field = add_named(group, named.name, [&](const std::string& name) {
        if (varies) return write_varying(group, name, named.value, changed->second);
        return std::visit([&](const auto& value) { return group.add(name, value); }, named.value);
      });
      if (!named.unit.empty()) field.set("units", nexus_unit(named.unit));
      if (is_shared) scalars_.emplace(key, std::move(field));
    }
  }

  void write_places(const hdf5::Group& group, std::size_t component) const {
    const auto moved = placements_.find(component);
    if (moved == placements_.end() || overview_.sweep.is_plain_run()) return;
    std::vector<double> positions, orientations;
    for (std::size_t point = 0; point < overview_.points.size(); ++point) {
      auto numbers = at(point, moved->second, overview_.heading.components[component].placement).numbers();
      if (!overview_.points[point].has_result()) numbers.fill(NAN);
      positions.insert(positions.end(), numbers.begin(), numbers.begin() + 3);
      orientations.insert(orientations.end(), numbers.begin() + 3, numbers.end());
    }
    hdf5::Shape shape = overview_.sweep.shape();
    shape.push_back(3);
    group.add_array("position", positions, shape).set("units", "m");
    shape.push_back(3);
    group.add_array("orientation", orientations, shape);
  }

 private:
  template <class T>
  using ByPoint = std::map<std::size_t, const T*>;
  using Key = std::tuple<std::size_t, std::string, std::string>;

  template <class T>
  static const T& at(std::size_t point, const ByPoint<T>& changed, const T& usual) {
    return changed.contains(point) ? *changed.at(point) : usual;
  }

  hdf5::Dataset write_varying(const hdf5::Group& group, const std::string& name, const script::Value& usual,
                              const ByPoint<script::Value>& changed) const {
    const auto is_text = [](const script::Value& value) {
      return std::holds_alternative<std::string>(value);
    };
    const auto has_result = [&](std::size_t point) { return overview_.points[point].has_result(); };
    if (is_text(usual) ||
        std::ranges::any_of(changed, [&](const auto& one) { return is_text(*one.second); })) {
      return add_for_points<std::string>(group, name, overview_, [&](std::size_t point) {
        return has_result(point) ? plain_text(at(point, changed, usual)) : "";
      });
    }
    return add_for_points<double>(group, name, overview_, [&](std::size_t point) {
      return has_result(point) ? script::as_real(at(point, changed, usual)) : NAN;
    });
  }

  const Overview& overview_;
  std::map<std::pair<int, std::size_t>, ByPoint<script::Value>> values_;
  std::map<std::size_t, ByPoint<Placement>> placements_;
  std::map<Key, hdf5::Dataset> scalars_;
};

std::size_t first_point_with_result(const Overview& overview) {
  return (std::ranges::find_if(overview.points, &PointSummary::has_result) - overview.points.begin()) %
         overview.points.size();
}

std::vector<ResolvedParameter> read_named_values(const hdf5::Group& group, int owner, Overview& overview) {
  std::vector<ResolvedParameter> usual;
  for (const SweptParameter& field : read_parameter_table(group).parameters) {
    const bool varies = field.values.size() > 1;
    if (varies && field.values.size() != overview.points.size()) throw hdf5::Error("a setting lacks points");
    const script::Value& value = field.values[varies ? first_point_with_result(overview) : 0];
    for (std::size_t point = 0; varies && point < field.values.size(); ++point) {
      if (overview.points[point].has_result() && field.values[point] != value)
        overview.points[point].changes.values.push_back({owner, usual.size(), field.values[point]});
    }
    usual.push_back({field.name, field.unit, value});
  }
  return usual;
}

void read_places(const hdf5::Group& group, std::size_t component, Overview& overview) {
  const std::size_t points = overview.points.size();
  const auto positions = group.dataset("position").read<double>(3 * points);
  const auto axes = group.dataset("orientation").read<double>(9 * points);
  const auto vector_at = [](const std::vector<double>& numbers, std::size_t i) {
    return Vector{numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
  };
  for (std::size_t point = 0; point < points; ++point) {
    if (!overview.points[point].has_result()) continue;
    const Rotation rotation{vector_at(axes, 3 * point), vector_at(axes, 3 * point + 1),
                            vector_at(axes, 3 * point + 2)};
    overview.points[point].changes.placements.emplace_back(component,
                                                           Placement{vector_at(positions, point), rotation});
  }
}

}  // namespace

void write_settings(const hdf5::Group& instrument, const Overview& overview) {
  SettingsWriter writer(overview);
  writer.write_values(instrument.add_group("variables", "NXparameters"), Changes::kVariables,
                      overview.heading.variables);
  const hdf5::Group components = instrument.group("components");
  const std::vector<std::string> names = components.names();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const hdf5::Group component = components.group(names[i]);
    if (const auto& settings = overview.heading.components[i].settings; !settings.empty())
      writer.write_values(component.add_group("settings", "NXparameters"), static_cast<int>(i), settings);
    writer.write_places(component, i);
  }
}

void read_settings(const hdf5::Group& entry, Overview& overview) {
  const hdf5::Group instrument = entry.group("instrument"), components = instrument.group("components");
  if (!instrument.has("variables")) return;
  overview.heading.variables =
      read_named_values(instrument.group("variables"), Changes::kVariables, overview);
  const std::vector<std::string> names = components.names();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const hdf5::Group component = components.group(names[i]);
    if (component.has("settings"))
      overview.heading.components[i].settings =
          read_named_values(component.group("settings"), static_cast<int>(i), overview);
    if (component.has("position")) read_places(component, i, overview);
  }
}

}  // namespace psim::nexus
