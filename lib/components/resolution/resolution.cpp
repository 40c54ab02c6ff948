#include "kernels/resolution/resolution.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/components/monitors/nd_geometry.hpp"
#include "lib/components/monitors/nd_mccode.hpp"
#include "lib/components/monitors/parameters.hpp"
#include "lib/components/monitors/surface_parameters.hpp"
#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/shape.hpp"

namespace psim {
namespace {

int first_note_cell(Arguments& arguments, const std::string& sample) {
  return arguments.cells("note of " + sample, kernel::kNoteCells);
}

kernel::Shape<double> read_res_sample_shape(const Arguments& arguments) {
  const Vector half = read_sides(arguments) * 0.5;
  const double radius = arguments.number("radius");
  const double wall = arguments.number("thickness");
  if (radius == 0) {
    if (half.x == 0 || half.z == 0)
      arguments.refuse("the sample has no volume. Give radius, or xwidth and zdepth.");
    if (wall > 0) arguments.warn("thickness has no effect on a box.");
    return {.solid = kernel::SampleForm::kBox, .outer = half};
  }
  if (half.x > 0 || half.z > 0)
    arguments.warn("the sample is a cylinder, so xwidth and zdepth have no effect. A box needs radius = 0.");
  if (wall > radius) arguments.warn("thickness is more than radius, so the sample is solid.");
  return {.solid = kernel::SampleForm::kCylinder,
          .hollow = wall > 0 && wall < radius,
          .outer = {radius, half.y, radius},
          .inner = {radius - wall, half.y, radius - wall}};
}

Kernel build_res_sample(Arguments& arguments) {
  arguments.neglect_gravity("within the sample");
  const double centre = arguments.number("E0");
  const double half_band = std::abs(arguments.number("dE"));
  if (half_band > centre)
    arguments.refuse("dE", fmt::format("the band reaches below 0. It may be as large as E0 = {}.", centre));
  return make_kernel(kernel::ResolutionSample<double>{read_res_sample_shape(arguments), read_aim(arguments),
                                                      centre, half_band,
                                                      first_note_cell(arguments, arguments.name())});
}

nd::Options read_res_monitor_options(const Arguments& arguments) {
  nd::Options options = nd::parse_options(arguments.text("options"));
  if (!options.errors.empty()) arguments.refuse("options", options.errors.front());
  for (const std::string& word : options.unknown_words) {
    arguments.object_to("options",
                        fmt::format("'{}' is no shape.{}", word, did_you_mean(word, nd::vocabulary())));
  }
  if (!options.variables.empty() || options.signal || options.list || options.absorb || options.capture ||
      options.per_cm2 || options.pressure > 0) {
    arguments.refuse("options",
                     "this monitor's columns are fixed. Give only a shape, and perhaps 'incoming'.");
  }
  return options;
}

MonitorLayout resolution_list_layout() {
  MonitorLayout layout{.title = "Scattering events", .kind = MonitorLayout::Kind::kEvents};
  for (const char* name : {"ki_x", "ki_y", "ki_z", "kf_x", "kf_y", "kf_z"})
    layout.columns.push_back({name, "1/angstrom"});
  for (const char* name : {"x", "y", "z"}) layout.columns.push_back({name, "m"});
  layout.columns.push_back({.name = "p_i", .unit = "1/s", .is_weight = true});
  layout.columns.push_back({"p_f", "1"});
  return layout;
}

Kernel build_res_monitor(Arguments& arguments) {
  const std::string sample = arguments.text("res_sample_comp");
  const std::vector<std::string> samples = arguments.names_of_type("Res_sample");
  if (std::ranges::find(samples, sample) == samples.end()) {
    arguments.refuse("res_sample_comp", "the instrument has no Res_sample of that name. Name one." +
                                            did_you_mean(sample, samples));
  }
  const nd::Options options = read_res_monitor_options(arguments);
  const kernel::MeshSurface<double> surface = nd::read_geometry(arguments, options).mesh_surface(options);
  MonitorLayout layout = resolution_list_layout();
  for (const EventColumn& column : layout.columns)
    layout.mccode.columns.push_back({column.name, column.name});
  layout.mccode.file = nd::list_file(nd::file_stem(arguments, {}), layout.mccode);
  const Arguments::Output output = arguments.add_monitor(layout);
  return make_kernel(kernel::ResolutionMonitor<double>{
      surface, output.histogram, output.event_list, first_note_cell(arguments, sample),
      arguments.flag("restore_neutron") || options.parallel});
}

}  // namespace

ComponentType res_sample_type() {
  const ParameterTypes own = {
      {"E0", "meV", 14.0, kPositive, "Centre of the band of final energies"},
      {"dE", "meV", 2.0, kAny, "Half width of that band"},
      {"radius", "m", 0.01, kNonNegative, "Outer radius of a cylinder along y; 0 for a box"},
      {"thickness", "m", 0.0, kNonNegative, "Wall of a tube; 0 for a solid cylinder"},
      {"xwidth", "m", 0.0, kNonNegative, "Width of a box"},
      {"yheight", "m", 0.05, kPositive, "Height"},
      {"zdepth", "m", 0.0, kNonNegative, "Depth of a box"},
  };
  return {
      .name = "Res_sample",
      .summary = "Scatters evenly into a band of energies and a target, and notes each event for Res_monitor",
      .parameters = own + aim_parameters(0.5, 0.05),
      .example = "E0 = 5\ndE = 0.5\n",
      .build = build_res_sample,
      .role = Role::kSample,
      .outline = draw::round_body,
  };
}

ComponentType res_monitor_type() {
  return {
      .name = "Res_monitor",
      .summary = "Lists the wavevectors with which each ray that reaches it scattered in a Res_sample",
      .parameters =
          ParameterTypes{
              {"res_sample_comp", "", kRequired, kText, "Name of the Res_sample"},
              {"options", "", "", kText, "A shape, in Monitor_nD's words"},
          } +
          surface_parameters(0.1) +
          ParameterTypes{
              not_in_mcstas({"geometry", "", "", kFile,
                             "OFF, PLY or STL file of the surface, as in Monitor_nD; McStas lacks it"}),
              {"bufsize", "1", 0.0, kNonNegative, "No effect: every event is kept"},
              {"live_calc", "1", 1.0, kFlag,
               "No effect: docs/components/inelastic.md gets the matrix from the list"},
              kRestoreParameter,
              kHistoryParameter,
              kFilenameParameter,
          },
      .example = "res_sample_comp = \"a_Res_sample\"\n",
      .build = build_res_monitor,
      .role = Role::kMonitor,
      .outline = draw::monitor_nd,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
