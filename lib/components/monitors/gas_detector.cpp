#include "lib/components/make_kernel.hpp"
#include "lib/components/monitors/gas.hpp"
#include "lib/components/monitors/nd_mccode.hpp"
#include "lib/components/monitors/parameters.hpp"

namespace psim {
namespace {

// `width` is that of all the pixels: across a box or tube, or along a banana's window.
struct Vessel {
  kernel::GasVolume<double> gas;
  double width;
};

double read_gas_border(const Arguments& arguments, std::string_view name, double pixel) {
  const double border = arguments.number(name);
  if (border == -2) return pixel;
  if (border == -1) return arguments.number("zdepth");
  if (border < 0) arguments.refuse(name, "give a width, or -1 for zdepth, or -2 for one pixel.");
  return border;
}

Vessel read_vessel(const Arguments& arguments) {
  const double width = arguments.number("xwidth");
  const double height = arguments.number("yheight");
  const double radius = arguments.number("radius");
  const double depth = arguments.number("zdepth");
  const double arc = arguments.flag("angle") ? arguments.number("angle") * kernel::kDegree * radius
                                             : arguments.number("awidth");
  if ((width > 0) == (radius > 0)) {
    arguments.refuse(
        "give either xwidth for a box, radius for a tube, or radius with awidth or angle for a banana.");
  }
  if (height == 0) arguments.refuse("yheight", "the detector has no height. Give one.");
  const double side = read_gas_border(arguments, "borderx", width / arguments.number("nx"));
  const double top = height / 2 + read_gas_border(arguments, "bordery", height / arguments.number("ny"));
  if (radius > 0 && arc == 0)
    return {{{kernel::SampleForm::kCylinder, false, false, {radius, top, radius}}}, 2 * radius};
  if (depth == 0) arguments.refuse("zdepth", "the detector holds no gas. Give its depth.");
  if (width > 0) {
    if (arguments.flag("awidth") || arguments.flag("angle"))
      arguments.warn("the detector is a box, so awidth and angle have no effect.");
    return {{{kernel::SampleForm::kBox, false, false, {width / 2 + side, top, depth / 2}}}, width};
  }
  const double half_arc = (arc / 2 + side) / radius;
  if (half_arc > kernel::kPi * (1 + 1e-12)) {
    arguments.refuse(arguments.flag("angle") ? "angle" : "awidth",
                     "with its borders, the detector is more than a full circle. Make it shorter.");
  }
  const Vector outer{radius + depth, top, radius + depth};
  return {{{kernel::SampleForm::kCylinder, true, false, outer, {radius, top, radius}}, std::cos(half_arc)},
          arc};
}

double read_lens_radius(const Arguments& arguments, const Vessel& vessel) {
  if (!vessel.gas.is_banana() || !arguments.flag("LensOn")) return 0;
  const double depth = arguments.number("zdepth");
  if (arguments.number("dc") > depth)
    arguments.refuse("dc", fmt::format("the cathode must lie in the gas. Give zdepth = {} at most.", depth));
  return arguments.number("radius") + arguments.number_or("dc", depth / 2);
}

Arguments::Output add_gas_output(Arguments& arguments, double width) {
  const double height = arguments.number("yheight");
  const AxisLayout across{"x", "m", "x", -width / 2, width / 2, arguments.integer("nx")};
  const AxisLayout up{"y", "m", "y", -height / 2, height / 2, arguments.integer("ny")};
  MonitorLayout layout{.title = "Detected neutrons"};
  if (const std::string type = arguments.text("type"); !type.empty()) {
    if (type != "events") arguments.object_to("type", "the only type is \"events\", which any text selects.");
    layout.kind = MonitorLayout::Kind::kEvents;
    layout.columns = {{"x", "m"},    {"y", "m"},    {"z", "m"},  {"vx", "m/s"}, {"vy", "m/s"},
                      {"vz", "m/s"}, {"time", "s"}, {"sx", "1"}, {"sy", "1"},   {"sz", "1"}};
    layout.mccode = nd::list_header(arguments, nd::parse_options("square list x y z vx vy vz t sx sy sz"),
                                    nd::Shape::kSquare, layout);
  } else {
    if (across.bins > 1) layout.axes.push_back(across);
    if (up.bins > 1 || across.bins == 1) layout.axes.push_back(up);
    layout.mccode = {"PSD Detector", {"X position [m]", "Y position [m]"}};
    if (layout.axes.size() == 1) {
      const std::string along = across.bins > 1 ? "X" : "Y";
      layout.mccode = {"PSD Detector", {along + " position [m]", "Counts"}, along};
    }
  }
  Arguments::Output output = arguments.add_monitor(std::move(layout));
  output.histogram.rows = {across.low, across.bins / width, arguments.number("nx"), false};
  output.histogram.columns = {up.low, up.bins / height, arguments.number("ny"), false};
  return output;
}

kernel::Histogram<double> add_pulse_heights(Arguments& arguments, double full_energy) {
  const double channels = std::ceil(1.2 * full_energy);
  MonitorLayout layout{.name = arguments.name() + "_pulse_height", .title = "Pulse heights"};
  layout.axes = {{"pulse_height", "keV", "Pulse height", 0, channels, static_cast<int>(channels)}};
  const std::string stem = arguments.text("filename").empty() ? arguments.name() : arguments.text("filename");
  layout.mccode = {
      "Pulse Height Spectrum",
      {fmt::format("Energy [keV], threshold set to {:g} keV", arguments.number("threshold")), "Counts [a.u]"},
      "E",
      1,
      stem + ".en"};
  return arguments.add_monitor(std::move(layout)).histogram;
}

Kernel build_psd_detector(Arguments& arguments) {
  const Vessel vessel = read_vessel(arguments);
  const CountingGas gas = read_counting_gas(arguments);
  const bool is_tube = arguments.flag("radius") && !vessel.gas.is_banana();
  if (is_tube && arguments.flag("xChDivRelSigma")) arguments.warn("xChDivRelSigma has no effect in a tube.");
  if (vessel.gas.is_banana() && arguments.flag("xChDivRelSigma"))
    arguments.correct_mcstas("whose PSD_Detector ignores xChDivRelSigma in a banana");
  const std::optional<Vector> origin = arguments.origin_of_beam();
  if (vessel.gas.is_banana() && origin && std::hypot(origin->x, origin->z) > arguments.number("radius"))
    arguments.correct_mcstas("whose banana PSD_Detector misses the rays that come from outside its circle");
  if (!arguments.text("type").empty())
    arguments.correct_mcstas(
        "whose PSD_Detector gives an event the ray's whole weight, not the detected share");
  const Arguments::Output output = add_gas_output(arguments, vessel.width);
  kernel::GasReadout<double> readout{output.histogram,
                                     is_tube ? 0 : vessel.width * arguments.number("xChDivRelSigma"),
                                     arguments.number("yheight") * arguments.number("yChDivRelSigma"),
                                     std::max(arguments.number("threshold"), 0.0),
                                     read_lens_radius(arguments, vessel),
                                     output.event_list};
  readout.has_pulse_heights = arguments.flag("verbose");
  if (readout.has_pulse_heights) readout.pulse_heights = add_pulse_heights(arguments, gas.full_energy);
  return make_kernel(kernel::GasDetector<double>{vessel.gas,
                                                 {0, gas.capture_rate},
                                                 std::clamp(arguments.number("p_interact"), 0.0, 1.0),
                                                 gas.first_ion,
                                                 gas.second_ion,
                                                 readout,
                                                 arguments.flag("restore_neutron")});
}

}  // namespace

ComponentType psd_detector_type() {
  const ParameterTypes vessel = {
      {"xwidth", "m", 0.0, kNonNegative, "Width of a box, which is centred on the origin"},
      {"radius", "m", 0.0, kNonNegative, "Radius of a tube along y, or of a banana's window"},
      {"awidth", "m", 0.0, kNonNegative, "Length of a banana's window, about the z axis"},
      {"angle", "deg", 0.0, kNonNegative, "The same as an angle; replaces awidth unless 0"},
      {"yheight", "m", 0.0, kNonNegative, "Height"},
      {"zdepth", "m", 0.03, kNonNegative, "Depth of the gas in a box or banana"},
      {"borderx", "m", -2.0, kAny, "Gas to either side of the pixels; -1 for zdepth, -2 for xwidth / nx"},
      {"bordery", "m", -2.0, kAny, "Gas above and below the pixels; -1 for zdepth, -2 for yheight / ny"},
  };
  const ParameterTypes readout = {
      {"nx", "1", 128.0, kCount, "Number of pixels across"},
      {"ny", "1", 128.0, kCount, "Number of pixels along y"},
      {"threshold", "keV", 100.0, kAny, "Lower pulses are not counted"},
      {"xChDivRelSigma", "1", 0.0, kNonNegative, "Standard deviation of charge division, over the width"},
      {"yChDivRelSigma", "1", 0.0, kNonNegative, "Standard deviation of charge division, over the height"},
      {"LensOn", "1", 1.0, kFlag, "Give a banana an electrostatic lens against parallax in y"},
      {"dc", "m", 0.0, kNonNegative, "Depth to which the lens acts; 0 for half of zdepth"},
      {"p_interact", "1", 0.0, kAny, "Share of the rays that is made to interact; 0 for the natural share"},
      {"type", "", "", kText, "\"events\" for an event list in place of the image"},
      {"verbose", "1", 0.0, kFlag, "Also record the spectrum of pulses, as NAME_pulse_height"},
      {"bufsize", "1", 0.0, kAny, "No effect: a list keeps every event"},
      kRestoreParameter,
      kFilenameParameter,
      kHistoryParameter,
  };
  return {
      .name = "PSD_Detector",
      .summary = "A gas detector with efficiency, parallax, wall effect and resolution: box, tube or banana",
      .parameters = vessel + counting_gas_parameters() + readout,
      .example = "xwidth = 0.2\nyheight = 0.2\nFN_Conv = \"He3inHe.table\"\nFN_Stop = \"He3inCF4.table\"\n",
      .build = build_psd_detector,
      .role = Role::kMonitor,
      .outline = draw::gas_detector,
  };
}

}  // namespace psim
