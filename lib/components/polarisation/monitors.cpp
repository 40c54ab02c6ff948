#include "kernels/polarisation/monitor.hpp"
#include "lib/components/monitors/preset.hpp"
#include "lib/components/polarisation/spin_parameters.hpp"

namespace psim {
namespace {

// With no axis or with one, the monitor records a mean.
Kernel make_spin_monitor(Arguments& arguments, std::vector<AxisLayout> axes) {
  const Vector axis = read_spin_axis(arguments, "m");
  const bool is_mean = axes.size() < 2;
  const bool takes_every_wavelength = axes.empty();
  MonitorLayout layout;
  layout.title = fmt::format("{} along ({:.4g}, {:.4g}, {:.4g})",
                             is_mean ? "Mean polarisation" : "Polarisation", axis.x, axis.y, axis.z);
  layout.axes = std::move(axes);
  layout.mccode = {"Pol-wavelength monitor",
                   {kMcCodeWavelength, is_mean ? "Mean Polarisation" : "Polarisation projection"},
                   "Wavelength"};
  if (takes_every_wavelength) {
    const Vector given = arguments.vector("m");
    layout.mccode = {fmt::format("Polarisation monitor m=({:g} {:g} {:g}) {}", given.x, given.y, given.z,
                                 arguments.name())};
  }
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
  if (arguments.integer("nL") > 1)
    arguments.correct_mcstas("whose total for MeanPolLambda_monitor is the sum of its bins' means");
  return make_spin_monitor(arguments, {read_wavelength_axis(arguments)});
}

Kernel build_pol_lambda_monitor(Arguments& arguments) {
  const AxisLayout wavelengths = read_wavelength_axis(arguments);
  const AxisLayout spins{"polarisation", "1", "Polarisation", -1, 1, arguments.integer("npol")};
  return make_spin_monitor(arguments, {wavelengths, spins});
}

}  // namespace

ComponentType pol_monitor_type() {
  return flat_monitor_type({
      .name = "Pol_monitor",
      .summary = "The mean polarisation through a rectangle",
      .parameters = spin_axis_parameters() + spin_window_parameters() +
                    ParameterTypes{kRestoreParameter, kNoWriteParameter, kHistoryParameter},
      .example = "my = 1\n",
      .build = build_pol_monitor,
  });
}

ComponentType mean_pol_lambda_monitor_type() {
  return flat_monitor_type({
      .name = "MeanPolLambda_monitor",
      .summary = "The mean polarisation through a rectangle, by wavelength",
      .parameters = spin_axis_parameters() + wavelength_axis_parameters() + spin_window_parameters() +
                    monitor_parameters(),
      .example = "my = 1\nLmin = 1\nLmax = 9\n",
      .build = build_mean_pol_lambda_monitor,
  });
}

ComponentType pol_lambda_monitor_type() {
  ComponentType type = mean_pol_lambda_monitor_type();
  type.name = "PolLambda_monitor";
  type.summary = "The intensity through a rectangle, by wavelength and polarisation";
  type.parameters.push_back({"npol", "1", 21.0, kCount, "Number of polarisation bins from -1 to 1"});
  type.build = build_pol_lambda_monitor;
  return type;
}

}  // namespace psim
