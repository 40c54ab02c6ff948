#include <fmt/core.h>

#include "kernels/monitors/preset.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/monitors/parameters.hpp"
#include "lib/components/rectangle.hpp"

namespace psim {
namespace {

using kernel::Fixed;
using kernel::Quantity;

// `surface` is the monitor's members after its counter. Only a monitor that may restore pays for a copy of
// the ray.
template <template <class, class...> class Monitor, Quantity... Quantities, class... Surface>
Kernel make_preset(const Arguments& arguments, const kernel::Histogram<double>& histogram,
                   const Surface&... surface) {
  const bool restores = arguments.flag("restore_neutron");
  if (arguments.may_differ_from_default("restore_neutron")) {
    return make_kernel(Monitor<double, Fixed<true>, Fixed<Quantities>...>{{histogram, restores}, surface...});
  }
  return make_kernel(Monitor<double, Fixed<false>, Fixed<Quantities>...>{{histogram, restores}, surface...});
}

kernel::Histogram<double> add_histogram(Arguments& arguments, std::string title,
                                        std::vector<AxisLayout> axes) {
  MonitorLayout layout;
  layout.title = std::move(title);
  layout.axes = std::move(axes);
  return arguments.add_monitor(std::move(layout)).histogram;
}

// For axes that end where the surface does: rounding then loses no ray.
kernel::Histogram<double> clamped(kernel::Histogram<double> histogram) {
  histogram.rows.clamped = histogram.columns.clamped = true;
  return histogram;
}

AxisLayout read_axis(const Arguments& arguments, AxisLayout axis, const char* low, const char* high,
                     const char* bins) {
  axis.low = arguments.number(low);
  axis.high = arguments.number(high);
  axis.bins = arguments.integer(bins);
  if (axis.low >= axis.high) {
    arguments.refuse(low, fmt::format("it must be less than {} = {}.", high, axis.high));
  }
  return axis;
}

Kernel build_monitor(Arguments& arguments) {
  return make_preset<kernel::FlatMonitor>(arguments, add_histogram(arguments, "Intensity", {}),
                                          read_rectangle(arguments));
}

Kernel build_l_monitor(Arguments& arguments) {
  const AxisLayout axis =
      read_axis(arguments, {"wavelength", "angstrom", "Wavelength"}, "Lmin", "Lmax", "nL");
  return make_preset<kernel::FlatMonitor, Quantity::kWavelength>(
      arguments, add_histogram(arguments, "Wavelength spectrum", {axis}), read_rectangle(arguments));
}

Kernel build_e_monitor(Arguments& arguments) {
  const AxisLayout axis = read_axis(arguments, {"energy", "meV", "Energy"}, "Emin", "Emax", "nE");
  return make_preset<kernel::FlatMonitor, Quantity::kEnergy>(
      arguments, add_histogram(arguments, "Energy spectrum", {axis}), read_rectangle(arguments));
}

Kernel build_tof_monitor(Arguments& arguments) {
  constexpr double kMicrosecond = 1e-6;
  const int bins = arguments.integer("nt");
  AxisLayout axis{"time", "us", "Time of flight", 0, bins * arguments.number("dt"), bins};
  if (arguments.number("tmax") != 0) {
    axis = read_axis(arguments, axis, "tmin", "tmax", "nt");
  } else if (arguments.number("tmin") != 0) {
    arguments.warn("without tmax the bins start at 0, whatever tmin is. Give tmax too.");
  }
  kernel::Histogram<double> histogram = add_histogram(arguments, "Time-of-flight spectrum", {axis});
  histogram.rows.low *= kMicrosecond;
  histogram.rows.bins_per_unit /= kMicrosecond;
  return make_preset<kernel::FlatMonitor, Quantity::kTime>(arguments, histogram, read_rectangle(arguments));
}

Kernel build_psd_monitor(Arguments& arguments) {
  const kernel::Rectangle<double> area = read_rectangle(arguments);
  const auto histogram = add_histogram(arguments, "Position",
                                       {{"x", "m", "x", area.xmin, area.xmax, arguments.integer("nx")},
                                        {"y", "m", "y", area.ymin, area.ymax, arguments.integer("ny")}});
  return make_preset<kernel::FlatMonitor, Quantity::kX, Quantity::kY>(arguments, clamped(histogram), area);
}

Kernel build_psd_monitor_4pi(Arguments& arguments) {
  const auto histogram = add_histogram(arguments, "Position on a sphere",
                                       {{"longitude", "deg", "Longitude", -180, 180, arguments.integer("nx")},
                                        {"latitude", "deg", "Latitude", -90, 90, arguments.integer("ny")}});
  return make_preset<kernel::SphericalMonitor, Quantity::kLongitude, Quantity::kLatitude>(
      arguments, clamped(histogram), arguments.number("radius"));
}

Kernel build_divergence_monitor(Arguments& arguments) {
  const Vector forward{arguments.number("nx"), arguments.number("ny"), arguments.number("nz")};
  if (length(forward) == 0) arguments.refuse("nz", "nx, ny and nz are all 0. Give the forward direction.");
  const double across = arguments.number("maxdiv_h");
  const double up = arguments.number("maxdiv_v");
  const auto histogram = add_histogram(
      arguments, "Divergence",
      {{"divergence_x", "deg", "Horizontal divergence", -across, across, arguments.integer("nh")},
       {"divergence_y", "deg", "Vertical divergence", -up, up, arguments.integer("nv")}});
  return make_preset<kernel::AimedMonitor, Quantity::kDivergenceX, Quantity::kDivergenceY>(
      arguments, histogram, read_rectangle(arguments), normalized(forward));
}

ParameterTypes flat_monitor_parameters(const ParameterTypes& own) {
  return own + rectangle_parameters(0.05, 0.05) + monitor_parameters();
}

}  // namespace

ComponentType monitor_type() {
  return {
      .name = "Monitor",
      .summary = "The intensity through a rectangle",
      .parameters = rectangle_parameters(0.05, 0.05) + ParameterTypes{kRestoreParameter},
      .example = "xwidth = 0.1\nyheight = 0.1\n",
      .build = build_monitor,
  };
}

ComponentType l_monitor_type() {
  using enum Domain;
  return {
      .name = "L_monitor",
      .summary = "The wavelength spectrum through a rectangle",
      .parameters = flat_monitor_parameters({
          {"Lmin", "angstrom", kRequired, kAny, "Lower end of the first bin"},
          {"Lmax", "angstrom", kRequired, kAny, "Upper end of the last bin"},
          {"nL", "1", 20.0, kCount, "Number of bins"},
      }),
      .example = "Lmin = 1\nLmax = 9\nnL = 80\n",
      .build = build_l_monitor,
  };
}

ComponentType e_monitor_type() {
  using enum Domain;
  return {
      .name = "E_monitor",
      .summary = "The energy spectrum through a rectangle",
      .parameters = flat_monitor_parameters({
          {"Emin", "meV", kRequired, kAny, "Lower end of the first bin"},
          {"Emax", "meV", kRequired, kAny, "Upper end of the last bin"},
          {"nE", "1", 20.0, kCount, "Number of bins"},
      }),
      .example = "Emin = 0\nEmax = 50\nnE = 100\n",
      .build = build_e_monitor,
  };
}

ComponentType tof_monitor_type() {
  using enum Domain;
  return {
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
  };
}

ComponentType psd_monitor_type() {
  using enum Domain;
  return {
      .name = "PSD_monitor",
      .summary = "An image of the beam on a rectangle",
      .parameters = flat_monitor_parameters({
          {"nx", "1", 90.0, kCount, "Number of pixels along x"},
          {"ny", "1", 90.0, kCount, "Number of pixels along y"},
      }),
      .example = "xwidth = 0.1\nyheight = 0.1\nnx = 64\nny = 64\n",
      .build = build_psd_monitor,
  };
}

ComponentType psd_monitor_4pi_type() {
  using enum Domain;
  return {
      .name = "PSD_monitor_4PI",
      .summary = "An image on a sphere, by longitude and latitude",
      .parameters =
          ParameterTypes{
              {"radius", "m", 1.0, kPositive, "Radius of the sphere"},
              {"nx", "1", 90.0, kCount, "Number of pixels in longitude"},
              {"ny", "1", 90.0, kCount, "Number of pixels in latitude"},
          } +
          monitor_parameters(),
      .example = "radius = 1\n",
      .build = build_psd_monitor_4pi,
  };
}

ComponentType divergence_monitor_type() {
  using enum Domain;
  return {
      .name = "Divergence_monitor",
      .summary = "The horizontal and vertical divergence through a rectangle",
      .parameters = flat_monitor_parameters({
          {"maxdiv_h", "deg", 2.0, kPositive, "The horizontal bins reach this far to either side"},
          {"maxdiv_v", "deg", 2.0, kPositive, "The vertical bins reach this far to either side"},
          {"nh", "1", 20.0, kCount, "Number of horizontal bins"},
          {"nv", "1", 20.0, kCount, "Number of vertical bins"},
          {"nx", "1", 0.0, kAny, "Forward direction, x"},
          {"ny", "1", 0.0, kAny, "Forward direction, y"},
          {"nz", "1", 1.0, kAny, "Forward direction, z"},
      }),
      .example = "maxdiv_h = 1\nmaxdiv_v = 1\n",
      .build = build_divergence_monitor,
  };
}

}  // namespace psim
