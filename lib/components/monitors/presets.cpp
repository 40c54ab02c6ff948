#include "lib/components/monitors/preset.hpp"

namespace psim {
namespace {

using kernel::Quantity;

Kernel build_monitor(Arguments& arguments) {
  return make_preset<kernel::FlatMonitor>(
      arguments, add_histogram(arguments, "Intensity", {}, {"Single monitor " + arguments.name()}),
      read_rectangle(arguments));
}

Kernel build_l_monitor(Arguments& arguments) {
  const AxisLayout axis = read_wavelength_axis(arguments);
  return make_preset<kernel::FlatMonitor, Quantity::kWavelength>(
      arguments,
      add_histogram(arguments, "Wavelength spectrum", {axis},
                    {"Wavelength monitor", {kMcCodeWavelength}, "L"}),
      read_rectangle(arguments));
}

Kernel build_e_monitor(Arguments& arguments) {
  const AxisLayout axis = read_axis(arguments, {"energy", "meV", "Energy"}, "Emin", "Emax", "nE");
  return make_preset<kernel::FlatMonitor, Quantity::kEnergy>(
      arguments,
      add_histogram(arguments, "Energy spectrum", {axis}, {"Energy monitor", {"Energy [meV]"}, "E"}),
      read_rectangle(arguments));
}

Kernel build_tof_monitor(Arguments& arguments) {
  const int bins = arguments.integer("nt");
  AxisLayout axis{"time", "us", "Time of flight", 0, bins * arguments.number("dt"), bins};
  if (arguments.number("tmax") != 0) {
    axis = read_axis(arguments, axis, "tmin", "tmax", "nt");
  } else if (arguments.number("tmin") != 0) {
    arguments.warn("without tmax the bins start at 0, whatever tmin is. Give tmax too.");
  }
  const auto histogram = timed_in_seconds(add_histogram(arguments, "Time-of-flight spectrum", {axis},
                                                        {"Time-of-flight monitor", {kMcCodeTime}, "t"}));
  return make_preset<kernel::FlatMonitor, Quantity::kTime>(arguments, histogram, read_rectangle(arguments));
}

Kernel build_psd_monitor(Arguments& arguments) {
  const kernel::Rectangle<double> area = read_rectangle(arguments);
  const auto histogram = add_histogram(arguments, "Position",
                                       {{"x", "m", "x", area.xmin, area.xmax, arguments.integer("nx")},
                                        {"y", "m", "y", area.ymin, area.ymax, arguments.integer("ny")}},
                                       {"PSD monitor", {"X position [cm]", "Y position [cm]"}, "", 100});
  return make_preset<kernel::FlatMonitor, Quantity::kX, Quantity::kY>(arguments, clamped(histogram), area);
}

Kernel build_psd_monitor_4pi(Arguments& arguments) {
  const auto histogram = add_histogram(arguments, "Position on a sphere",
                                       {{"longitude", "deg", "Longitude", -180, 180, arguments.integer("nx")},
                                        {"latitude", "deg", "Latitude", -90, 90, arguments.integer("ny")}},
                                       {"4PI PSD monitor", {"Longitude [deg]", "Latitude [deg]"}});
  return make_preset<kernel::SphericalMonitor, Quantity::kLongitude, Quantity::kLatitude>(
      arguments, clamped(histogram), arguments.number("radius"));
}

Kernel build_toflambda_monitor(Arguments& arguments) {
  const AxisLayout time = read_axis(arguments, {"time", "us", "Time of flight"}, "tmin", "tmax", "nt");
  const auto histogram =
      add_histogram(arguments, "Time of flight and wavelength", {time, read_wavelength_axis(arguments)},
                    {"TOF-wavelength monitor", {kMcCodeTime, kMcCodeWavelength}});
  return make_preset<kernel::NonScatteringMonitor, Quantity::kTime, Quantity::kWavelength>(
      arguments, timed_in_seconds(histogram), read_rectangle(arguments));
}

Kernel build_psdlin_monitor(Arguments& arguments) {
  const AxisLayout axis = read_position_axis(arguments, "nbins");
  const auto histogram = add_histogram(arguments, "Position", {axis},
                                       {"Linear PSD monitor", {axis.name + "-Position [m]"}, axis.name});
  return make_preset<kernel::AimedMonitor, Quantity::kX>(
      arguments, clamped(histogram), read_rectangle(arguments), Vector{0, 0, 1}, arguments.flag("vertical"));
}

}  // namespace

ComponentType monitor_type() {
  return flat_monitor_type({
      .name = "Monitor",
      .summary = "The intensity through a rectangle",
      .parameters = rectangle_parameters(0.05, 0.05) + ParameterTypes{kRestoreParameter, kHistoryParameter},
      .example = "xwidth = 0.1\nyheight = 0.1\n",
      .build = build_monitor,
  });
}

ComponentType l_monitor_type() {
  return flat_monitor_type({
      .name = "L_monitor",
      .summary = "The wavelength spectrum through a rectangle",
      .parameters = flat_monitor_parameters(wavelength_axis_parameters()),
      .example = "Lmin = 1\nLmax = 9\nnL = 80\n",
      .build = build_l_monitor,
  });
}

ComponentType e_monitor_type() {
  return flat_monitor_type({
      .name = "E_monitor",
      .summary = "The energy spectrum through a rectangle",
      .parameters = flat_monitor_parameters({
          {"Emin", "meV", kRequired, kAny, "Lower end of the first bin"},
          {"Emax", "meV", kRequired, kAny, "Upper end of the last bin"},
          {"nE", "1", 20.0, kCount, "Number of bins"},
      }),
      .example = "Emin = 0\nEmax = 50\nnE = 100\n",
      .build = build_e_monitor,
  });
}

ComponentType tof_monitor_type() {
  return flat_monitor_type({
      .name = "TOF_monitor",
      .summary = "The times at which rays cross a rectangle",
      .parameters = flat_monitor_parameters({
          {"tmin", "us", 0.0, kAny, "Lower end of the first bin, if tmax is given"},
          {"tmax", "us", 0.0, kAny, "Upper end of the last bin; if 0, the bins run from 0 in steps of dt"},
          {"dt", "us", 1.0, kNonNegative, "Width of a bin, if tmax is 0"},
          {"nt", "1", 20.0, kCount, "Number of bins"},
      }),
      .example = "tmin = 0\ntmax = 20000\nnt = 100\n",
      .build = build_tof_monitor,
  });
}

ComponentType psd_monitor_type() {
  return flat_monitor_type({
      .name = "PSD_monitor",
      .summary = "An image of the beam on a rectangle",
      .parameters = flat_monitor_parameters({
          {"nx", "1", 90.0, kCount, "Number of pixels along x"},
          {"ny", "1", 90.0, kCount, "Number of pixels along y"},
      }),
      .example = "xwidth = 0.1\nyheight = 0.1\nnx = 64\nny = 64\n",
      .build = build_psd_monitor,
  });
}

ComponentType psd_monitor_4pi_type() {
  const ParameterTypes own = {
      {"radius", "m", 1.0, kPositive, "Radius of the sphere"},
      {"nx", "1", 90.0, kCount, "Number of pixels in longitude"},
      {"ny", "1", 90.0, kCount, "Number of pixels in latitude"},
  };
  return {
      .name = "PSD_monitor_4PI",
      .summary = "An image on a sphere, by longitude and latitude",
      .parameters = own + monitor_parameters(),
      .example = "radius = 1\n",
      .build = build_psd_monitor_4pi,
      .role = Role::kMonitor,
      .outline = draw::sphere_monitor,
  };
}

ComponentType toflambda_monitor_type() {
  const ParameterTypes time = {
      {"tmin", "us", kRequired, kAny, "Lower end of the first time bin"},
      {"tmax", "us", kRequired, kAny, "Upper end of the last time bin"},
      {"nt", "1", 128.0, kCount, "Number of time bins"},
  };
  return flat_monitor_type({
      .name = "TOFLambda_monitor",
      .summary = "The times and wavelengths of the rays that cross a rectangle",
      .parameters = flat_monitor_parameters(time + wavelength_axis_parameters()),
      .example = "tmin = 0\ntmax = 20000\nLmin = 1\nLmax = 9\n",
      .build = build_toflambda_monitor,
  });
}

ComponentType psdlin_monitor_type() {
  return flat_monitor_type({
      .name = "PSDlin_monitor",
      .summary = "The profile of the beam along one side of a rectangle",
      .parameters =
          flat_monitor_parameters({{"nbins", "1", 20.0, kCount, "Number of bins"}, kVerticalParameter}),
      .example = "xwidth = 0.1\nyheight = 0.1\nnbins = 64\n",
      .build = build_psdlin_monitor,
  });
}

}  // namespace psim
