// The ideal devices and the monitors.
#include "kernels/polarisation/ideal.hpp"

#include <fmt/core.h>

#include "kernels/polarisation/monitor.hpp"
#include "lib/components/monitors/preset.hpp"
#include "lib/components/samples/shape.hpp"

namespace psim {
namespace {

// From the three parameters whose names are this prefix and x, y or z.
Vector read_spin_vector(const Arguments& arguments, const std::string& prefix) {
  return {arguments.number(prefix + 'x'), arguments.number(prefix + 'y'), arguments.number(prefix + 'z')};
}

Vector read_spin_axis(const Arguments& arguments, const std::string& prefix) {
  const Vector axis = read_spin_vector(arguments, prefix);
  if (length(axis) == 0)
    arguments.refuse(prefix + 'y', fmt::format("{0}x, {0}y and {0}z are all 0. Give a direction.", prefix));
  return normalized(axis);
}

Kernel build_set_pol(Arguments& arguments) {
  constexpr double kRounding = 1e-6;
  Vector spin = read_spin_vector(arguments, "p");
  const double size = length(spin);
  const bool random = arguments.flag("randomOn");
  const bool normalize = arguments.flag("normalize");
  if (random && size > 0) {
    arguments.warn("randomOn is set, so px, py and pz have no effect.");
  } else if (size > 1 + kRounding && !normalize) {
    arguments.warn(fmt::format("px, py and pz make a polarisation of {:g}, which is taken as 1.", size));
  }
  if (size > 1 || (normalize && size > 0)) spin = normalized(spin);
  return make_kernel(kernel::SpinSetter<double>{spin, random, !normalize});
}

Kernel build_pol_analyser_ideal(Arguments& arguments) {
  return make_kernel(kernel::SpinAnalyser<double>{read_spin_axis(arguments, "m")});
}

Kernel build_pol_sf_ideal(Arguments& arguments) {
  return make_kernel(
      kernel::SpinFlipper<double>{read_sides(arguments) * 0.5, read_spin_axis(arguments, "n")});
}

// With no axis or with one, it records a mean.
Kernel make_spin_monitor(Arguments& arguments, std::vector<AxisLayout> axes) {
  const Vector axis = read_spin_axis(arguments, "m");
  const bool is_mean = axes.size() < 2;
  const bool takes_every_wavelength = axes.empty();
  MonitorLayout layout;
  layout.title = fmt::format("{} along ({:.4g}, {:.4g}, {:.4g})",
                             is_mean ? "Mean polarisation" : "Polarisation", axis.x, axis.y, axis.z);
  layout.axes = std::move(axes);
  if (is_mean) {
    layout.kind = MonitorLayout::Kind::kMean;
    layout.unit = "1";
  }
  kernel::Histogram<double> histogram = arguments.add_monitor(std::move(layout)).histogram;
  histogram.rows.clamped = takes_every_wavelength;
  histogram.columns.clamped = true;
  const double x = arguments.number("xwidth") / 2;
  const double y = arguments.number("yheight") / 2;
  return make_kernel(kernel::SpinMonitor<double>{
      histogram, {-x, x, -y, y}, axis, is_mean, arguments.flag("restore_neutron")});
}

Kernel build_pol_monitor(Arguments& arguments) { return make_spin_monitor(arguments, {}); }

Kernel build_mean_pol_lambda_monitor(Arguments& arguments) {
  return make_spin_monitor(arguments, {read_wavelength_axis(arguments)});
}

Kernel build_pol_lambda_monitor(Arguments& arguments) {
  const AxisLayout wavelengths = read_wavelength_axis(arguments);
  const AxisLayout spins{"polarisation", "1", "Polarisation", -1, 1, arguments.integer("npol")};
  return make_spin_monitor(arguments, {wavelengths, spins});
}

ParameterTypes spin_axis_parameters() {
  using enum Domain;
  return {
      {"mx", "1", 0.0, kAny,
       "x of the direction along which the spin is measured; only the direction counts"},
      {"my", "1", 0.0, kAny, "y of that direction"},
      {"mz", "1", 0.0, kAny, "z of that direction"},
  };
}

ParameterTypes spin_window_parameters() {
  using enum Domain;
  return {{"xwidth", "m", 0.1, kPositive, "Width"}, {"yheight", "m", 0.1, kPositive, "Height"}};
}

}  // namespace

ComponentType set_pol_type() {
  using enum Domain;
  return {
      .name = "Set_pol",
      .summary = "Gives every ray a polarisation, wherever the ray is",
      .parameters =
          {
              {"px", "1", 0.0, kAny, "Polarisation along x"},
              {"py", "1", 0.0, kAny, "Polarisation along y"},
              {"pz", "1", 0.0, kAny, "Polarisation along z"},
              {"randomOn", "1", 0.0, kFlag, "Draw any direction, and a length between 0 and 1"},
              {"normalize", "1", 0.0, kFlag, "Make the length 1"},
          },
      .example = "py = 1\n",
      .build = build_set_pol,
  };
}

ComponentType pol_analyser_ideal_type() {
  return {
      .name = "PolAnalyser_ideal",
      .summary = "Passes one spin state and absorbs the other, wherever the ray is",
      .parameters = spin_axis_parameters(),
      .example = "my = 1\n",
      .build = build_pol_analyser_ideal,
  };
}

ComponentType pol_sf_ideal_type() {
  using enum Domain;
  return {
      .name = "Pol_SF_ideal",
      .summary = "A perfect spin flipper in a box whose sides absorb; rays that miss the box pass on",
      .parameters = spin_window_parameters() +
                    ParameterTypes{
                        {"zdepth", "m", 0.1, kPositive, "Length, centred on the origin"},
                        {"nx", "1", 0.0, kAny, "x of the direction along which the spin is reversed"},
                        {"ny", "1", 1.0, kAny, "y of that direction"},
                        {"nz", "1", 0.0, kAny, "z of that direction"},
                    },
      .example = "zdepth = 0.05\n",
      .build = build_pol_sf_ideal,
  };
}

ComponentType pol_monitor_type() {
  return {
      .name = "Pol_monitor",
      .summary = "The mean polarisation through a rectangle",
      .parameters = spin_axis_parameters() + spin_window_parameters() +
                    ParameterTypes{kRestoreParameter, kNoWriteParameter},
      .example = "my = 1\n",
      .build = build_pol_monitor,
  };
}

ComponentType mean_pol_lambda_monitor_type() {
  return {
      .name = "MeanPolLambda_monitor",
      .summary = "The mean polarisation through a rectangle, by wavelength",
      .parameters = spin_axis_parameters() + wavelength_axis_parameters() + spin_window_parameters() +
                    monitor_parameters(),
      .example = "my = 1\nLmin = 1\nLmax = 9\n",
      .build = build_mean_pol_lambda_monitor,
  };
}

ComponentType pol_lambda_monitor_type() {
  ComponentType type = mean_pol_lambda_monitor_type();
  type.name = "PolLambda_monitor";
  type.summary = "The intensity through a rectangle, by wavelength and polarisation";
  type.parameters.push_back({"npol", "1", 21.0, Domain::kCount, "Number of polarisation bins from -1 to 1"});
  type.build = build_pol_lambda_monitor;
  return type;
}

}  // namespace psim
