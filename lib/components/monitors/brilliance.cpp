#include "kernels/monitors/brilliance.hpp"

#include "lib/components/monitors/preset.hpp"

namespace psim {
namespace {

Kernel build_brilliance_monitor(Arguments& arguments) {
  const AxisLayout wavelengths =
      read_axis(arguments, {"wavelength", "angstrom", "Wavelength"}, "lambda_0", "lambda_1", "nlam");
  const AxisLayout times = read_axis(arguments, {"time", "us", "Time of flight"}, "t_0", "t_1", "nt");
  arguments.correct_mcstas("whose Brilliance_monitor is too low by one part in nlam");
  MonitorLayout mean{.title = "Mean brilliance", .unit = "1/s/cm^2/sr/angstrom", .axes = {wavelengths}};
  MonitorLayout instant = mean;
  instant.name = arguments.name() + "_pulse";
  instant.title = "Brilliance within the pulse";
  instant.axes = {times, wavelengths};
  const std::string file = arguments.text("filename").empty() ? arguments.name() : arguments.text("filename");
  mean.mccode = {"Mean brilliance", {kMcCodeWavelength, "Mean Brilliance"}, "Mean", 1, "Mean_" + file};
  instant.mccode = {.title = "TOF-wavelength brilliance",
                    .labels = {kMcCodeTime, kMcCodeWavelength},
                    .file = file,
                    .peak_file = arguments.flag("nowritefile") ? "" : "Peak_" + file,
                    .is_written = arguments.flag("toflambda")};

  const double width = arguments.number("xwidth");
  const double height = arguments.number("yheight");
  kernel::BrillianceMonitor<double> monitor{};
  monitor.area = {-width / 2, width / 2, -height / 2, height / 2};
  monitor.mean = arguments.add_monitor(mean).histogram;
  monitor.instant = timed_in_seconds(arguments.add_monitor(instant).histogram);
  const double solid_angle = width * height / kernel::square(arguments.number("source_dist"));
  monitor.mean_per_weight = monitor.mean.rows.bins_per_unit / (solid_angle * arguments.number("srcarea"));
  monitor.instant_per_weight =
      monitor.mean_per_weight * monitor.instant.rows.bins_per_unit / arguments.number("Freq");
  monitor.restores = arguments.flag("restore_neutron");
  return make_kernel(monitor);
}

}  // namespace

ComponentType brilliance_monitor_type() {
  const ParameterTypes own = {
      {"nlam", "1", 101.0, kCount, "Bins in wavelength"},
      {"lambda_0", "angstrom", 0.0, kAny, "Shortest wavelength"},
      {"lambda_1", "angstrom", 20.0, kPositive, "Longest wavelength"},
      {"nt", "1", 1001.0, kCount, "Bins in time"},
      {"t_0", "us", 0.0, kAny, "Earliest time, for the mean too"},
      {"t_1", "us", 20000.0, kAny, "Latest time, for the mean too"},
      {"Freq", "Hz", kRequired, kPositive, "Pulses per second; 1 for a reactor"},
      {"xwidth", "m", 0.01, kPositive, "Width"},
      {"yheight", "m", 0.01, kPositive, "Height"},
      {"source_dist", "m", 1.0, kPositive, "The solid angle is the monitor's, seen from this far"},
      {"srcarea", "cm^2", 1.0, kPositive, "Area of the source"},
      {"tofcuts", "1", 0.0, kFlag, "No effect: each wavelength's pulse is a column of NAME_pulse"},
      {"toflambda", "1", 0.0, kFlag, "Puts NAME_pulse in McStas's formats too"},
  };
  return flat_monitor_type({
      .name = "Brilliance_monitor",
      .summary =
          "Mean brilliance against wavelength and, as NAME_pulse, brilliance against time and wavelength",
      .parameters = own + monitor_parameters(),
      .example = "Freq = 14\nnlam = 20\nnt = 50\n",
      .build = build_brilliance_monitor,
  });
}

}  // namespace psim
