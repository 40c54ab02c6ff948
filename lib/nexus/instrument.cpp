#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <numbers>
#include <variant>

#include "lib/base/axis_angle.hpp"
#include "lib/nexus/layout.hpp"
#include "lib/nexus/names.hpp"
#include "lib/nexus/units.hpp"

namespace psim::nexus {
namespace {

constexpr double kDegreesPerRadian = 180 / std::numbers::pi;

constexpr const char* kIntensityEntering = "intensity_entering";

struct LossColumn {
  const char* name;
  std::uint64_t ComponentResult::*member;
  bool needs_traffic = false;
};

constexpr std::array<LossColumn, 4> kLossColumns{{{"rays_entering", &ComponentResult::rays_entering, true},
                                                  {"past_entrance", &ComponentResult::past_entrance},
                                                  {"loop_limit", &ComponentResult::loop_limit},
                                                  {"not_a_number", &ComponentResult::not_a_number}}};

// Calls `add` with a name that NeXus allows and the group lacks. Where that is not the user's name,
// @long_name keeps it.
template <class Add>
auto add_named(const hdf5::Group& group, const std::string& users_name, const Add& add) {
  std::string name = as_nexus_name(users_name);
  while (group.has(name)) name += '_';
  auto added = add(name);
  if (name != users_name) added.set("long_name", users_name);
  return added;
}

// On `parameters`: the swept ones, from the slowest, and whether they are a "grid" or a "table".
constexpr const char* kSweptNames = "psim_swept";
constexpr const char* kSweepKind = "psim_sweep";

void write_parameters(const hdf5::Group& group, const Overview& overview) {
  const Sweep& sweep = overview.sweep;
  for (const ResolvedParameter& parameter : overview.heading.parameters) {
    const hdf5::Dataset field = add_named(group, parameter.name, [&](const std::string& name) {
      if (const SweptParameter* swept = sweep.find(parameter.name)) return write_values(group, name, *swept);
      return std::visit([&](const auto& value) { return group.add(name, value); }, parameter.value);
    });
    if (!parameter.unit.empty()) field.set("units", nexus_unit(parameter.unit));
  }
  if (sweep.is_plain_run()) return;
  std::vector<std::string> names(sweep.parameters.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = sweep.parameters[i].name;
  group.set(kSweptNames, names).set(kSweepKind, sweep.is_table ? "table" : "grid");
}

std::vector<script::Value> read_parameter_values(const hdf5::Dataset& field) {
  const std::size_t count = field.size();
  if (count == 0 || count > kMostPoints) throw hdf5::Error("a parameter has no values, or too many");
  const auto as_values = [](const auto& typed) {
    return std::vector<script::Value>(typed.begin(), typed.end());
  };
  if (field.holds() == hdf5::Dataset::Holds::kText) return as_values(field.read<std::string>(count));
  if (field.holds() == hdf5::Dataset::Holds::kIntegers) return as_values(field.read<std::int64_t>(count));
  return as_values(field.read<double>(count));
}

void read_parameters(const hdf5::Group& group, Overview& overview) {
  const Sweep all = read_parameter_table(group);
  for (const SweptParameter& read : all.parameters)
    overview.heading.parameters.push_back({read.name, read.unit, read.values[0]});
  if (!group.has_attribute(kSweptNames)) return;
  Sweep& sweep = overview.sweep;
  sweep.is_table = group.text_attribute(kSweepKind) == "table";
  for (const std::string& name : group.attribute<std::string>(kSweptNames)) {
    if (all.find(name) == nullptr) throw hdf5::Error("a swept parameter is missing");
    sweep.parameters.push_back(*all.find(name));
    if (sweep.size() > kMostPoints) throw hdf5::Error("its sweep has too many points");
  }
}

void write_placement(const hdf5::Group& transformations, const Placement& placement) {
  const auto add = [&](const char* type, double amount, const char* unit, const Vector& vector,
                       const char* next) {
    transformations.add(type, amount)
        .set("units", unit)
        .set("transformation_type", type)
        .set<double>("vector", {vector.x, vector.y, vector.z})
        .set("depends_on", next);
  };
  const AxisAngle turn = axis_angle_of(placement.rotation);
  add("rotation", turn.angle * kDegreesPerRadian, "deg", turn.axis, "translation");
  const Vector& origin = placement.origin;
  const double distance = std::hypot(origin.x, origin.y, origin.z);
  add("translation", distance, "m", distance > 0 ? origin * (1 / distance) : Vector{0, 0, 1}, ".");
}

Placement read_placement(const hdf5::Group& transformations) {
  const auto vector_of = [&](const char* type) {
    const auto vector = transformations.dataset(type).attribute<double>("vector");
    if (vector.size() != 3) throw hdf5::Error("a transformation's vector does not have three elements");
    return Vector{vector[0], vector[1], vector[2]};
  };
  return {
      vector_of("translation") * transformations.scalar<double>("translation"),
      rotation_of({vector_of("rotation"), transformations.scalar<double>("rotation") / kDegreesPerRadian})};
}

void write_components(const hdf5::Group& group, const std::vector<ComponentResult>& components) {
  // Equal texts are stored once: for a long guide, that saves a third of the time.
  std::map<std::string, hdf5::Dataset> texts;
  const auto add_text = [&](const hdf5::Group& to, const std::string& name, const std::string& text) {
    if (texts.contains(text)) {
      to.add_link(name, texts.at(text));
    } else {
      texts.emplace(text, to.add(name, text));
    }
  };
  for (const ComponentResult& component : components) {
    const hdf5::Group added = add_named(
        group, component.name, [&](const std::string& name) { return group.add_group(name, "NXcomponent"); });
    add_text(added, "description", component.type);
    add_text(added, "depends_on", "transformations/rotation");
    write_placement(added.add_group("transformations", "NXtransformations"), component.placement);
  }
}

template <class T, class Member>
std::vector<T> column_of(const std::vector<ComponentResult>& components, Member member) {
  std::vector<T> values(components.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = components[i].*member;
  return values;
}

PointWriter write_losses(const hdf5::Group& losses, const Overview& overview) {
  const RunResult& heading = overview.heading;
  const hdf5::Shape points = overview.sweep.shape(), rows{heading.components.size()};
  losses.add_array("component", column_of<std::string>(heading.components, &ComponentResult::name));
  const auto fields = std::make_shared<std::map<std::string, hdf5::Dataset>>();
  if (heading.has_traffic) {
    fields->emplace(kIntensityEntering, losses.add_blocks<double>(kIntensityEntering, points, rows, NAN))
        .first->second.set("units", "1/s");
  }
  for (const LossColumn& column : kLossColumns) {
    if (column.needs_traffic && !heading.has_traffic) continue;
    fields->emplace(column.name, losses.add_blocks<std::int64_t>(column.name, points, rows, 0))
        .first->second.set("units", "counts");
  }
  return [fields, points](std::size_t point, const RunResult& result) {
    const auto write = [&](const char* name, const auto& values) {
      if (fields->contains(name)) fields->at(name).write_block(points, point, values);
    };
    write(kIntensityEntering, column_of<double>(result.components, &ComponentResult::intensity_entering));
    for (const LossColumn& column : kLossColumns)
      write(column.name, column_of<std::int64_t>(result.components, column.member));
  };
}

}  // namespace

hdf5::Dataset write_values(const hdf5::Group& group, const std::string& name, const SweptParameter& swept) {
  const auto write_as = [&]<class T>(const T& /*first*/) {
    std::vector<T> values(swept.values.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::get<T>(swept.values[i]);
    return group.add_array(name, values);
  };
  return std::visit(write_as, swept.values.at(0));
}

void write_parameter_table(const hdf5::Group& group, const Sweep& table) {
  for (const SweptParameter& parameter : table.parameters) {
    const hdf5::Dataset field = add_named(
        group, parameter.name, [&](const std::string& name) { return write_values(group, name, parameter); });
    if (!parameter.unit.empty()) field.set("units", nexus_unit(parameter.unit));
  }
}

Sweep read_parameter_table(const hdf5::Group& group) {
  Sweep table{.is_table = true};
  for (const std::string& name : group.names()) {
    const hdf5::Dataset field = group.dataset(name);
    SweptParameter& read = table.parameters.emplace_back();
    read.name = field.text_attribute("long_name", name);
    read.unit = field.text_attribute("units");
    read.values = read_parameter_values(field);
  }
  return table;
}

PointWriter write_instrument(const hdf5::Group& entry, const Overview& overview) {
  const RunResult& result = overview.heading;
  write_parameters(entry.add_group("parameters", "NXparameters"), overview);
  const hdf5::Group instrument = entry.add_group("instrument", "NXinstrument");
  instrument.add("name", result.name);
  instrument.add("description", result.description);
  write_components(instrument.add_group("components", "NXcollection"), result.components);
  return write_losses(instrument.add_group("losses", "NXcollection"), overview);
}

void read_instrument(const hdf5::Group& entry, Overview& overview) {
  read_parameters(entry.group("parameters"), overview);
  RunResult& result = overview.heading;
  const hdf5::Group instrument = entry.group("instrument");
  result.name = instrument.scalar<std::string>("name");
  result.description = instrument.scalar<std::string>("description");
  result.has_traffic = instrument.group("losses").has(kIntensityEntering);
  const hdf5::Group components = instrument.group("components");
  for (const std::string& name : components.names()) {
    const hdf5::Group component = components.group(name);
    ComponentResult& read = result.components.emplace_back();
    read.name = component.text_attribute("long_name", name);
    read.type = component.scalar<std::string>("description");
    read.placement = read_placement(component.group("transformations"));
  }
}

void read_losses(const hdf5::Group& entry, const Sweep& sweep, std::size_t point, RunResult& result) {
  const hdf5::Group losses = entry.group("instrument/losses");
  const auto read = [&]<class T>(T /*type*/, const char* name, auto member) {
    const auto values = losses.dataset(name).read_block<T>(sweep.shape(), point, result.components.size());
    for (std::size_t i = 0; i < values.size(); ++i) result.components[i].*member = values[i];
  };
  if (result.has_traffic) read(0.0, kIntensityEntering, &ComponentResult::intensity_entering);
  for (const LossColumn& column : kLossColumns) {
    if (result.has_traffic || !column.needs_traffic) read(std::int64_t{}, column.name, column.member);
  }
}

}  // namespace psim::nexus
