#include "lib/components/monitors/preset.hpp"

namespace psim {
namespace {

using kernel::Quantity;

ParameterTypes forward_parameters() {
  return {
      {"nx", "1", 0.0, kAny, "Forward direction, x"},
      {"ny", "1", 0.0, kAny, "Forward direction, y"},
      {"nz", "1", 1.0, kAny, "Forward direction, z"},
  };
}

ParameterTypes horizontal_divergence_parameters() {
  return {
      {"maxdiv_h", "deg", 2.0, kPositive, "The horizontal bins reach this far to either side"},
      {"nh", "1", 20.0, kCount, "Number of horizontal bins"},
  };
}

ParameterTypes either_divergence_parameters() {
  return {
      {"maxdiv", "deg", 2.0, kPositive, "The divergence bins reach this far to either side"},
      {"ndiv", "1", 20.0, kCount, "Number of divergence bins"},
      kVerticalParameter,
  };
}

Kernel build_divergence_monitor(Arguments& arguments) {
  const auto histogram = add_histogram(arguments, "Divergence",
                                       {read_divergence_axis(arguments, false, "maxdiv_h", "nh"),
                                        read_divergence_axis(arguments, true, "maxdiv_v", "nv")},
                                       {"Divergence monitor", {"X divergence [deg]", "Y divergence [deg]"}});
  return make_preset<kernel::AimedMonitor, Quantity::kDivergenceX, Quantity::kDivergenceY>(
      arguments, histogram, read_rectangle(arguments), read_forward(arguments));
}

Kernel build_div1d_monitor(Arguments& arguments) {
  const bool vertical = arguments.flag("vertical");
  const AxisLayout axis = read_divergence_axis(arguments, vertical, "maxdiv", "ndiv");
  const char* label = vertical ? "vertical divergence [deg]" : "horizontal divergence [deg]";
  const auto histogram =
      add_histogram(arguments, "Divergence", {axis}, {axis.label + " monitor", {label}, "divergence"});
  return make_preset<kernel::AimedMonitor, Quantity::kDivergenceX>(
      arguments, histogram, read_rectangle(arguments), Vector{0, 0, 1}, vertical);
}

Kernel build_divlambda_monitor(Arguments& arguments) {
  const AxisLayout wavelength = read_wavelength_axis(arguments);
  const auto histogram =
      add_histogram(arguments, "Wavelength and divergence",
                    {wavelength, read_divergence_axis(arguments, false, "maxdiv_h", "nh")},
                    {"Wavelength-divergence monitor", {kMcCodeWavelength, "divergence [deg]"}});
  return make_preset<kernel::AimedMonitor, Quantity::kWavelength, Quantity::kDivergenceX>(
      arguments, histogram, read_rectangle(arguments), read_forward(arguments));
}

Kernel build_divpos_monitor(Arguments& arguments) {
  const bool vertical = arguments.flag("vertical");
  const AxisLayout position = read_position_axis(arguments, "nb");
  auto histogram = add_histogram(arguments, "Position and divergence",
                                 {position, read_divergence_axis(arguments, vertical, "maxdiv", "ndiv")},
                                 {"Position-divergence monitor", {"pos [m]", "divergence [deg]"}});
  histogram.rows.clamped = true;
  return make_preset<kernel::AimedMonitor, Quantity::kX, Quantity::kDivergenceX>(
      arguments, histogram, read_rectangle(arguments), read_forward(arguments), vertical);
}

}  // namespace

ComponentType divergence_monitor_type() {
  const ParameterTypes vertical = {
      {"maxdiv_v", "deg", 2.0, kPositive, "The vertical bins reach this far to either side"},
      {"nv", "1", 20.0, kCount, "Number of vertical bins"},
  };
  return flat_monitor_type({
      .name = "Divergence_monitor",
      .summary = "The horizontal and vertical divergence through a rectangle",
      .parameters =
          flat_monitor_parameters(horizontal_divergence_parameters() + vertical + forward_parameters()),
      .example = "maxdiv_h = 1\nmaxdiv_v = 1\n",
      .build = build_divergence_monitor,
  });
}

ComponentType div1d_monitor_type() {
  return flat_monitor_type({
      .name = "Div1D_monitor",
      .summary = "The horizontal or the vertical divergence through a rectangle",
      .parameters = flat_monitor_parameters(either_divergence_parameters()),
      .example = "maxdiv = 1\nndiv = 50\n",
      .build = build_div1d_monitor,
  });
}

ComponentType divlambda_monitor_type() {
  return flat_monitor_type({
      .name = "DivLambda_monitor",
      .summary = "The wavelength and horizontal divergence through a rectangle",
      .parameters = flat_monitor_parameters(wavelength_axis_parameters() +
                                            horizontal_divergence_parameters() + forward_parameters()),
      .example = "Lmin = 1\nLmax = 9\nmaxdiv_h = 1\n",
      .build = build_divlambda_monitor,
  });
}

ComponentType divpos_monitor_type() {
  const ParameterTypes position = {{"nb", "1", 20.0, kCount, "Number of position bins"}};
  return flat_monitor_type({
      .name = "DivPos_monitor",
      .summary = "The phase space of one direction across a rectangle: position and divergence",
      .parameters = flat_monitor_parameters(position + either_divergence_parameters() + forward_parameters()),
      .example = "xwidth = 0.1\nyheight = 0.1\nmaxdiv = 1\n",
      .build = build_divpos_monitor,
  });
}

}  // namespace psim
