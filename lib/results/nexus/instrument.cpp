#include <cmath>
#include <map>
#include <numbers>

#include "lib/base/axis_angle.hpp"
#include "lib/results/nexus/layout.hpp"

namespace psim::nexus {
namespace {

constexpr double kDegreesPerRadian = 180 / std::numbers::pi;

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
    if (!component.repeat_of.empty()) added.set("repeat_of", component.repeat_of);
    add_text(added, "description", component.type);
    add_text(added, "depends_on", "transformations/rotation");
    write_placement(added.add_group("transformations", "NXtransformations"), component.placement);
  }
}

}  // namespace

void write_placement(const hdf5::Group& transformations, const Placement& placement,
                     const std::string& path) {
  const auto add = [&](const char* type, double amount, const char* unit, const Vector& vector,
                       const std::string& next) {
    transformations.add(type, amount)
        .set("units", unit)
        .set("transformation_type", type)
        .set<double>("vector", {vector.x, vector.y, vector.z})
        .set("depends_on", next);
  };
  const AxisAngle turn = axis_angle_of(placement.rotation);
  add("rotation", turn.angle * kDegreesPerRadian, "deg", turn.axis, path + "translation");
  const Vector& origin = placement.origin;
  const double distance = std::hypot(origin.x, origin.y, origin.z);
  add("translation", distance, "m", distance > 0 ? origin * (1 / distance) : Vector{0, 0, 1}, ".");
}

LossWriter write_instrument(const hdf5::Group& entry, const Overview& overview) {
  const RunResult& result = overview.heading;
  write_parameters(entry.add_group("parameters", "NXparameters"), overview);
  const hdf5::Group instrument = entry.add_group("instrument", "NXinstrument");
  instrument.add("name", result.name);
  instrument.add("description", result.description);
  instrument.set("particle", name_of(result.particle));
  const hdf5::Group components = instrument.add_group("components", "NXcollection");
  if (!result.source.empty()) components.set("source", result.source);
  if (!result.sample.empty()) components.set("sample", result.sample);
  write_components(components, result.components);
  write_settings(instrument, overview);
  return write_losses(instrument.add_group("losses", "NXcollection"), overview);
}

void read_instrument(const hdf5::Group& entry, Overview& overview) {
  read_parameters(entry.group("parameters"), overview);
  RunResult& result = overview.heading;
  const hdf5::Group instrument = entry.group("instrument");
  result.name = instrument.scalar<std::string>("name");
  result.description = instrument.scalar<std::string>("description");
  // Layout 2 has only neutrons.
  if (instrument.has_attribute("particle") &&
      instrument.text_attribute("particle") == name_of(Particle::kXray))
    result.particle = Particle::kXray;
  result.has_traffic = has_traffic(instrument.group("losses"));
  const hdf5::Group components = instrument.group("components");
  result.source = components.text_attribute("source");
  result.sample = components.text_attribute("sample");
  for (const std::string& name : components.names()) {
    const hdf5::Group component = components.group(name);
    ComponentResult& read = result.components.emplace_back();
    read.name = component.text_attribute("long_name", name);
    read.type = component.scalar<std::string>("description");
    read.repeat_of = component.text_attribute("repeat_of", "");
    read.placement = read_placement(component.group("transformations"));
  }
  if (!instrument.group("losses").has("distance")) return;
  const auto distances = instrument.dataset("losses/distance").read<double>(result.components.size());
  for (std::size_t i = 0; i < distances.size(); ++i) result.components[i].distance = distances[i];
}

}  // namespace psim::nexus
