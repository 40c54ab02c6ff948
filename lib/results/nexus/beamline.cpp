#include <array>
#include <span>

#include "lib/results/nexus/layout.hpp"

namespace psim::nexus {
namespace {

struct ChopperField {
  const char *name, *unit;
  double Chopper::*member;
};

// A Fermi chopper has only the first two.
constexpr std::array<ChopperField, 5> kChopperFields{{{"rotation_speed", "Hz", &Chopper::rotation_speed},
                                                      {"delay", "s", &Chopper::delay},
                                                      {"beam_position", "deg", &Chopper::beam_position},
                                                      {"radius", "m", &Chopper::radius},
                                                      {"slit_height", "m", &Chopper::slit_height}}};

std::span<const ChopperField> fields_of(const Chopper& chopper) {
  return std::span(kChopperFields).first(chopper.slit_edges.empty() ? 2 : kChopperFields.size());
}

hdf5::Group add_placed(const hdf5::Group& parent, const std::string& parent_path,
                       const std::string& users_name, const char* nexus_class, const Placement& placement) {
  return add_named(parent, users_name, [&](const std::string& name) {
    hdf5::Group group = parent.add_group(name, nexus_class);
    const std::string path = parent_path + '/' + name + "/transformations/";
    group.add("depends_on", path + "rotation");
    write_placement(group.add_group("transformations", "NXtransformations"), placement, path);
    return group;
  });
}

hdf5::Group add_to_instrument(const hdf5::Group& entry, const std::string& name, const char* nexus_class,
                              const Placement& placement) {
  return add_placed(entry.group("instrument"), "/entry/instrument", name, nexus_class, placement);
}

void write_chopper(const hdf5::Group& entry, const ComponentResult& component) {
  const Chopper& chopper = component.chopper.value();
  const bool is_disc = !chopper.slit_edges.empty();
  const Placement axle{component.placement.to_absolute({0, chopper.axle_height, 0}),
                       component.placement.rotation};
  const hdf5::Group group =
      add_to_instrument(entry, component.name, is_disc ? "NXdisk_chopper" : "NXfermi_chopper", axle);
  group.set("component", component.name);
  for (const ChopperField& field : fields_of(chopper))
    group.add(field.name, chopper.*field.member).set("units", field.unit);
  if (!is_disc) return;
  group.set<double>("axle_height", {chopper.axle_height});
  group.add("phase", 360 * chopper.rotation_speed * chopper.delay).set("units", "deg");
  group.add("slits", std::ssize(chopper.slit_edges) / 2);
  group.add_array("slit_edges", chopper.slit_edges).set("units", "deg");
}

}  // namespace

// The detectors come first, since readers ask for them by name.
void write_beamline(const hdf5::Group& entry, const Overview& overview, const EventSpool* events) {
  const RunResult& result = overview.heading;
  std::vector<hdf5::Group> detectors;
  std::vector<const MonitorLayout*> lists;
  for (const MonitorResult& monitor : result.monitors) {
    const ComponentResult* component = result.find_component(monitor.layout.component);
    if (!monitor.layout.pixels || component == nullptr || events == nullptr) continue;
    lists.push_back(&monitor.layout);
    detectors.push_back(add_to_instrument(entry, monitor.layout.name, "NXdetector", component->placement));
    write_pixels(detectors.back(), *monitor.layout.pixels);
  }
  if (const ComponentResult* source = result.find_component(result.source)) {
    const hdf5::Group group = add_to_instrument(entry, "source", "NXsource", source->placement);
    group.add("name", source->name);
    group.add("probe", result.particle == Particle::kXray ? "x-ray" : "neutron");
  }
  if (const ComponentResult* sample = result.find_component(result.sample))
    add_placed(entry, "/entry", "sample", "NXsample", sample->placement).add("name", sample->name);
  for (const ComponentResult& component : result.components) {
    if (component.chopper) write_chopper(entry, component);
  }
  if (!lists.empty()) write_detector_events(entry, detectors, lists, overview, *events);
}

void read_choppers(const hdf5::Group& entry, RunResult& heading) {
  const hdf5::Group instrument = entry.group("instrument");
  for (const std::string& name : instrument.names()) {
    if (name == "name" || name == "description") continue;
    const hdf5::Group group = instrument.group(name);
    const auto component =
        std::ranges::find(heading.components, group.text_attribute("component"), &ComponentResult::name);
    if (component == heading.components.end()) continue;
    Chopper& chopper = component->chopper.emplace();
    if (group.has("slit_edges")) {
      chopper.slit_edges = group.dataset("slit_edges").read<double>(group.dataset("slit_edges").size());
      for (const double height : group.attribute<double>("axle_height")) chopper.axle_height = height;
    }
    for (const ChopperField& field : fields_of(chopper))
      chopper.*field.member = group.scalar<double>(field.name);
  }
}

}  // namespace psim::nexus
