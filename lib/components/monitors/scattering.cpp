#include "kernels/monitors/scattering.hpp"

#include "lib/components/angles.hpp"
#include "lib/components/monitors/preset.hpp"

namespace psim {
namespace {

Kernel build_psd_monitor_rad(Arguments& arguments) {
  const double radius = arguments.number("rmax");
  const AxisLayout rings{"radius", "m", "Radius", 0, radius, arguments.integer("nr")};
  const auto sum = add_histogram(arguments, "Intensity in rings", {rings},
                                 {"PSD monitor radial sum", {"Radius [m]"}, "r"});
  MonitorLayout layout{
      .name = arguments.name() + "_avg", .title = "Intensity per area", .unit = "1/s/m^2", .axes = {rings}};
  layout.mccode = {"PSD monitor radial average", {"Radius [m]", "Intensity/m^2"}, "r"};
  layout.mccode.file = arguments.text("filename_av").empty() ? layout.name : arguments.text("filename_av");
  const auto per_area = arguments.add_monitor(layout).histogram;
  return make_kernel(kernel::RingMonitor<double>{clamped(sum), per_area, radius,
                                                 kernel::square(rings.bins / radius) / kernel::kPi});
}

kernel::InnerWall<double> read_inner_wall(const Arguments& arguments) {
  if (arguments.flag("radius") && arguments.flag("yheight"))
    arguments.correct_mcstas(
        "in which this monitor misses a ray whose line, drawn backwards, leaves by a lid");
  return {arguments.number("radius"), arguments.number("yheight") / 2};
}

Kernel build_cyl_monitor(Arguments& arguments) {
  const AxisLayout axis = read_axis(arguments, {"longitude", "deg", "Longitude"}, "thmin", "thmax", "nr");
  const double middle = middle_of_turn(arguments, axis.low, axis.high);
  kernel::Histogram<double> histogram =
      add_histogram(arguments, "Position on a cylinder", {axis},
                    {"Cylindrical monitor", {"radial position [deg]"}, "Theta"});
  histogram.rows.low -= middle;
  return make_preset<kernel::CylindricalMonitor, kernel::Quantity::kLongitude>(
      arguments, histogram, read_inner_wall(arguments), kernel::sin_cos(middle * kernel::kDegree));
}

Kernel build_sqw_monitor(Arguments& arguments) {
  kernel::InnerWall<double> wall = read_inner_wall(arguments);
  if (arguments.flag("radius") != arguments.flag("yheight")) {
    arguments.warn("one of radius and yheight has no effect without the other. Give both.");
    wall = {};
  }
  const AxisLayout q = read_axis(arguments, {"q", "1/angstrom", "Momentum transfer"}, "qmin", "qmax", "nq");
  const AxisLayout gain = read_axis(arguments, {"energy_gain", "meV", "Energy gain"}, "Emin", "Emax", "nE");
  return make_kernel(kernel::TransferMonitor<double>{
      add_histogram(arguments, "Momentum and energy transfer", {q, gain},
                    {"q vs E monitor", {"q [AA^-1]", "E [meV]"}}),
      wall,
      {{arguments.uservar("vix"), arguments.uservar("viy"), arguments.uservar("viz")}}});
}

}  // namespace

ComponentType psd_monitor_rad_type() {
  return flat_monitor_type({
      .name = "PSD_monitor_rad",
      .summary = "The intensity in the rings of a disc, and as NAME_avg the same per area",
      .parameters =
          {
              {"rmax", "m", 0.2, kPositive, "Radius of the disc"},
              {"nr", "1", 100.0, kCount, "Number of rings"},
              kFilenameParameter,
              {"filename_av", "", "", kText, kFilenameParameter.doc},
          },
      .example = "rmax = 0.3\nnr = 60\n",
      .build = build_psd_monitor_rad,
  });
}

ComponentType cyl_monitor_type() {
  const ParameterTypes own = {
      {"radius", "m", 1.0, kPositive, "Radius of the cylinder"},
      {"yheight", "m", 10.0, kPositive, "Height of the cylinder"},
      {"thmin", "deg", -180.0, kAny, "Lower end of the first bin, from z towards x"},
      {"thmax", "deg", 180.0, kAny, "Upper end of the last bin"},
      {"nr", "1", 20.0, kCount, "Number of bins"},
  };
  return {
      .name = "Cyl_monitor",
      .summary = "The longitudes at which rays from within leave an upright cylinder",
      .parameters = own + monitor_parameters(),
      .example = "radius = 1\nyheight = 0.3\nnr = 360\n",
      .build = build_cyl_monitor,
      .role = Role::kMonitor,
      .outline = draw::cylinder_monitor,
  };
}

ComponentType sqw_monitor_type() {
  return {
      .name = "Sqw_monitor",
      .summary = "The momentum and energy that rays have gained since user variables noted their velocity",
      .parameters =
          {
              {"vix", "", "", kText, "The user variable with the earlier vx, in this monitor's axes"},
              {"viy", "", "", kText, "The same for vy"},
              {"viz", "", "", kText, "The same for vz"},
              {"qmin", "1/angstrom", 0.0, kAny, "Lower end of the first momentum bin"},
              {"qmax", "1/angstrom", 2.0, kAny, "Upper end of the last momentum bin"},
              {"nq", "1", 90.0, kCount, "Number of momentum bins"},
              {"Emin", "meV", 0.0, kAny, "Lower end of the first bin of the neutron's energy gain"},
              {"Emax", "meV", 5.0, kAny, "Upper end of the last energy bin"},
              {"nE", "1", 90.0, kCount, "Number of energy bins"},
              {"radius", "m", 0.0, kNonNegative, "Count only rays that leave by the wall of this cylinder"},
              {"yheight", "m", 0.0, kNonNegative, "Height of that cylinder"},
              kFilenameParameter,
              kNoWriteParameter,
              kHistoryParameter,
          },
      .example = "vix = \"vix\"\nviy = \"viy\"\nviz = \"viz\"\n",
      .build = build_sqw_monitor,
      .role = Role::kMonitor,
      .outline = draw::cylinder_monitor,
  };
}

}  // namespace psim
