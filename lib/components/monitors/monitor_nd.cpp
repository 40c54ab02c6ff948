#include "lib/components/monitors/monitor_nd.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/components/monitors/parameters.hpp"
#include "lib/components/monitors/surface_parameters.hpp"

namespace psim {
namespace {

// Kernels for more than kMaskedVariables come in these sizes. Most event lists fit the first.
constexpr int kSomeVariables = 8;
constexpr int kMostVariables = 32;
constexpr double kNoLimit = 1e40;

// The parameters bins, min and max hold for all variables, whatever the text says.
void apply_overrides(nd::Options& options, const Arguments& arguments) {
  for (nd::VariableRequest& variable : options.variables) {
    if (arguments.number("bins") != 0) variable.bins = arguments.number("bins");
    if (arguments.number("min") > -kNoLimit) variable.low = arguments.number("min");
    if (arguments.number("max") < kNoLimit) variable.high = arguments.number("max");
  }
  options.parallel |= arguments.flag(restore_parameter_of(arguments.particle()));
}

}  // namespace

nd::Options read_nd_options(const Arguments& arguments) {
  nd::Options options = nd::parse_options(arguments.text("options"), arguments.particle());
  if (!options.errors.empty()) arguments.refuse("options", options.errors.front());
  for (const std::string& word : options.unknown_words) {
    arguments.object_to("options",
                        fmt::format("'{}' is no option; docs/components/monitors.md lists them.{}", word,
                                    did_you_mean(word, nd::vocabulary(arguments.particle()))));
  }
  if (std::ssize(options.variables) > kMostVariables) {
    arguments.refuse("options", fmt::format("a monitor has at most {} variables. Use two.", kMostVariables));
  }
  for (const std::string& warning : options.warnings) arguments.warn("in options, " + warning);
  for (const std::string& difference : options.differences)
    arguments.correct_mcstas("whose Monitor_nD " + difference);
  apply_overrides(options, arguments);
  return options;
}

namespace {

template <class Surface>
constexpr int kSurfaceKind = std::is_same_v<Surface, kernel::MeshSurface<double>>    ? kernel::kMeshSurface
                             : std::is_same_v<Surface, kernel::SolidSurface<double>> ? kernel::kSolidSurface
                                                                                     : kernel::kFlatSurface;

template <int Capacity, class Surface>
Kernel make_nd_kernel_of(const Surface& surface, const nd::Outputs& outputs, const nd::Options& options) {
  kernel::MonitorND<double, kernel::Fixed<kSurfaceKind<Surface>>, kernel::Fixed<Capacity>> monitor{
      .surface = surface,
      .signal = outputs.signal,
      .events = outputs.events,
      .variable_count = static_cast<int>(outputs.variables.size()),
      .joint = outputs.joint,
      .absorbs = options.absorb && !options.parallel,
      .restores = options.parallel,
  };
  std::ranges::copy(outputs.variables, monitor.variables.elements);
  Kernel made = make_kernel(monitor);
  made.traits |= outputs.traits();
  return made;
}

// The kernel depends on the words of the options, and on none of their numbers.
template <class Surface>
Kernel make_nd_kernel(const Surface& surface, const nd::Outputs& outputs, const nd::Options& options) {
  bool needs_single_rays = options.list || outputs.signal.reading.origin == kernel::Origin::kRayNumber;
  for (const auto& variable : outputs.variables)
    needs_single_rays |= variable.reading.origin == kernel::Origin::kRayNumber;
  const auto count = std::ssize(outputs.variables);
  if constexpr (kSurfaceKind<Surface> != kernel::kMeshSurface) {
    if (count <= kernel::kMaskedVariables && !needs_single_rays)
      return make_nd_kernel_of<kernel::kMaskedVariables>(surface, outputs, options);
  }
  if (count <= kSomeVariables) return make_nd_kernel_of<kSomeVariables>(surface, outputs, options);
  return make_nd_kernel_of<kMostVariables>(surface, outputs, options);
}

void note_differences_at_surface(const Arguments& arguments, const nd::Options& options,
                                 const nd::Geometry& geometry) {
  if (options.absorb && options.parallel) {
    arguments.correct_mcstas(
        "whose Monitor_nD with 'slit' absorbs the rays beyond its limits, even if it restores");
  } else if (options.absorb && geometry.shape != nd::Shape::kPrevious) {
    arguments.correct_mcstas("whose Monitor_nD with 'slit' passes the rays that miss it");
  }
  if (!geometry.is_solid()) return;
  if (options.incoming)
    arguments.correct_mcstas("whose Monitor_nD with 'incoming' displaces a ray that starts inside it");
  if (arguments.gravity())
    arguments.correct_mcstas("whose Monitor_nD ignores gravity in finding where a solid is hit");
}

Kernel build_monitor_nd(Arguments& arguments) {
  const nd::Options options = read_nd_options(arguments);
  const nd::Geometry geometry = nd::read_geometry(arguments, options);
  note_differences_at_surface(arguments, options, geometry);
  const nd::Outputs outputs = nd::add_outputs(arguments, options, geometry);
  if (arguments.may_name_file("geometry"))
    return make_nd_kernel(geometry.mesh_surface(options), outputs, options);
  return geometry.is_solid() ? make_nd_kernel(geometry.solid_surface(options), outputs, options)
                             : make_nd_kernel(geometry.flat_surface(), outputs, options);
}

}  // namespace

ComponentType monitor_nd_type() {
  const ParameterTypes words = {
      {"options", "", "NULL", kText,
       "Shape, variables, limits and bins, in words: see docs/components/monitors.md"}};
  const ParameterTypes own = {
      {"geometry", "", "NULL", kFile,
       "OFF, PLY or STL file of the surface; scaled to xwidth, yheight, zdepth"},
      {"bins", "1", 0.0, kNonNegative, "Number of bins of every variable, unless 0"},
      {"min", "", -kNoLimit, kAny, "Lower limit of every variable"},
      {"max", "", kNoLimit, kAny, "Upper limit of every variable"},
      {"nexus_bins", "1", 0.0, kInteger, "No effect: no table of pixels is stored"},
      {"user0", "", "", kText, "The uservar that the option user0 reads"},
      {"user1", "", "", kText, "The uservar that the option user1 reads"},
      {"user2", "", "", kText, "The uservar that the option user2 reads"},
      {"user3", "", "", kText, "The uservar that the option user3 reads"},
      {"user4", "", "", kText, "The uservar that the option user4 reads"},
      {"user5", "", "", kText, "The uservar that the option user5 reads"},
      {"user6", "", "", kText, "The uservar that the option user6 reads"},
      {"user7", "", "", kText, "The uservar that the option user7 reads"},
      {"user8", "", "", kText, "The uservar that the option user8 reads"},
      {"user9", "", "", kText, "The uservar that the option user9 reads"},
      {"username0", "", "NULL", kText, "Label of user0"},
      {"username1", "", "NULL", kText, "Label of user1"},
      {"username2", "", "NULL", kText, "Label of user2"},
      {"username3", "", "NULL", kText, "Label of user3"},
      {"username4", "", "NULL", kText, "Label of user4"},
      {"username5", "", "NULL", kText, "Label of user5"},
      {"username6", "", "NULL", kText, "Label of user6"},
      {"username7", "", "NULL", kText, "Label of user7"},
      {"username8", "", "NULL", kText, "Label of user8"},
      {"username9", "", "NULL", kText, "Label of user9"},
  };
  return {
      .name = "Monitor_nD",
      .summary = "Histograms or an event list of any variables, on a flat or curved surface",
      .parameters = words + surface_parameters(0) + own + monitor_parameters(),
      .example = "xwidth = 0.1\nyheight = 0.1\noptions = \"x, lambda limits=[1 9] bins=80\"\n",
      .build = build_monitor_nd,
      .role = Role::kMonitor,
      .outline = draw::monitor_nd,
  };
}

}  // namespace psim
