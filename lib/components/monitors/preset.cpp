#include "lib/components/monitors/preset.hpp"

namespace psim {

kernel::Histogram<double> add_histogram(Arguments& arguments, std::string title, std::vector<AxisLayout> axes,
                                        McCodeHeader mccode) {
  return arguments
      .add_monitor({.title = std::move(title), .axes = std::move(axes), .mccode = std::move(mccode)})
      .histogram;
}

kernel::Histogram<double> clamped(kernel::Histogram<double> histogram) {
  histogram.rows.clamped = histogram.columns.clamped = true;
  return histogram;
}

AxisLayout read_axis(const Arguments& arguments, AxisLayout axis, const char* low, const char* high,
                     const char* bins) {
  axis.low = arguments.number(low);
  axis.high = arguments.number(high);
  axis.bins = arguments.integer(bins);
  arguments.require_less(low, high);
  return axis;
}

kernel::Histogram<double> timed_in_seconds(kernel::Histogram<double> histogram) {
  constexpr double kMicrosecond = 1e-6;
  histogram.rows.low *= kMicrosecond;
  histogram.rows.bins_per_unit /= kMicrosecond;
  return histogram;
}

ParameterTypes wavelength_axis_parameters() {
  return {
      {"Lmin", "angstrom", kRequired, kAny, "Lower end of the first wavelength bin"},
      {"Lmax", "angstrom", kRequired, kAny, "Upper end of the last wavelength bin"},
      {"nL", "1", 20.0, kCount, "Number of wavelength bins"},
  };
}

AxisLayout read_wavelength_axis(const Arguments& arguments) {
  return read_axis(arguments, {"wavelength", "angstrom", "Wavelength"}, "Lmin", "Lmax", "nL");
}

AxisLayout read_position_axis(const Arguments& arguments, const char* bins) {
  const kernel::Rectangle<double> area = read_rectangle(arguments);
  if (arguments.flag("vertical")) return {"y", "m", "y", area.ymin, area.ymax, arguments.integer(bins)};
  return {"x", "m", "x", area.xmin, area.xmax, arguments.integer(bins)};
}

Vector read_forward(const Arguments& arguments) {
  const Vector forward = arguments.vector("n");
  if (length(forward) == 0) arguments.refuse("nz", "nx, ny and nz are all 0. Give the forward direction.");
  return normalized(forward);
}

AxisLayout read_divergence_axis(const Arguments& arguments, bool vertical, const char* limit,
                                const char* bins) {
  const double most = arguments.number(limit);
  return {vertical ? "divergence_y" : "divergence_x",
          "deg",
          vertical ? "Vertical divergence" : "Horizontal divergence",
          -most,
          most,
          arguments.integer(bins)};
}

ParameterTypes flat_monitor_parameters(const ParameterTypes& own) {
  return own + rectangle_parameters(0.05, 0.05) + monitor_parameters();
}

ComponentType flat_monitor_type(ComponentType type) {
  type.role = Role::kMonitor;
  type.outline = draw::window;
  type.starts_at_z0 = true;
  return type;
}

}  // namespace psim
