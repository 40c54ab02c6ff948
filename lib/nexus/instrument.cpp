#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <variant>

#include "lib/base/axis_angle.hpp"
#include "lib/nexus/layout.hpp"
#include "lib/nexus/names.hpp"
#include "lib/nexus/units.hpp"

namespace psim::nexus {
namespace {

constexpr double kDegreesPerRadian = 180 / std::numbers::pi;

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

void write_parameters(const hdf5::Group& group, const std::vector<ResolvedParameter>& parameters) {
  for (const ResolvedParameter& parameter : parameters) {
    const hdf5::Dataset field = add_named(group, parameter.name, [&](const std::string& name) {
      return std::visit([&](const auto& value) { return group.add(name, value); }, parameter.value);
    });
    if (!parameter.unit.empty()) field.set("units", nexus_unit(parameter.unit));
  }
}

script::Value read_parameter_value(const hdf5::Dataset& field) {
  if (field.holds() == hdf5::Dataset::Holds::kText) return field.read<std::string>(1)[0];
  if (field.holds() == hdf5::Dataset::Holds::kIntegers) return field.read<std::int64_t>(1)[0];
  return field.read<double>(1)[0];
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

template <class T, class Member>
void read_column(const hdf5::Dataset& column, std::vector<ComponentResult>& components, Member member) {
  const auto values = column.read<T>(components.size());
  for (std::size_t i = 0; i < values.size(); ++i) components[i].*member = values[i];
}

void write_losses(const hdf5::Group& losses, const RunResult& result) {
  losses.add_array("component", column_of<std::string>(result.components, &ComponentResult::name));
  if (result.has_traffic) {
    losses
        .add_array("intensity_entering",
                   column_of<double>(result.components, &ComponentResult::intensity_entering))
        .set("units", "1/s");
  }
  for (const LossColumn& column : kLossColumns) {
    if (column.needs_traffic && !result.has_traffic) continue;
    losses.add_array(column.name, column_of<std::int64_t>(result.components, column.member))
        .set("units", "counts");
  }
}

void read_losses(const hdf5::Group& losses, RunResult& result) {
  result.has_traffic = losses.has("intensity_entering");
  if (result.has_traffic) {
    read_column<double>(losses.dataset("intensity_entering"), result.components,
                        &ComponentResult::intensity_entering);
  }
  for (const LossColumn& column : kLossColumns) {
    if (column.needs_traffic && !result.has_traffic) continue;
    read_column<std::int64_t>(losses.dataset(column.name), result.components, column.member);
  }
}

}  // namespace

void write_instrument(const hdf5::Group& entry, const RunResult& result) {
  write_parameters(entry.add_group("parameters", "NXparameters"), result.parameters);
  const hdf5::Group instrument = entry.add_group("instrument", "NXinstrument");
  instrument.add("name", result.name);
  instrument.add("description", result.description);
  write_components(instrument.add_group("components", "NXcollection"), result.components);
  write_losses(instrument.add_group("losses", "NXcollection"), result);
}

void read_instrument(const hdf5::Group& entry, RunResult& result) {
  const hdf5::Group parameters = entry.group("parameters");
  for (const std::string& name : parameters.names()) {
    const hdf5::Dataset field = parameters.dataset(name);
    result.parameters.push_back({field.text_attribute("long_name", name), field.text_attribute("units"),
                                 read_parameter_value(field)});
  }
  const hdf5::Group instrument = entry.group("instrument");
  result.name = instrument.scalar<std::string>("name");
  result.description = instrument.scalar<std::string>("description");
  const hdf5::Group components = instrument.group("components");
  for (const std::string& name : components.names()) {
    const hdf5::Group component = components.group(name);
    result.components.push_back({component.text_attribute("long_name", name),
                                 component.scalar<std::string>("description"),
                                 read_placement(component.group("transformations"))});
  }
  read_losses(instrument.group("losses"), result);
}

}  // namespace psim::nexus
