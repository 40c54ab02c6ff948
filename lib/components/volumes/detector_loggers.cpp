// These loggers read the absorption in volumes as a detector would: by pixels, or as Monitor_nD does.
#include <fmt/core.h>

#include <algorithm>

#include "lib/components/monitors/monitor_nd.hpp"
#include "lib/components/volumes/logger.hpp"

namespace psim {
namespace volumes {
namespace {

using Detector = kernel::PixelDetector<double>;
using kernel::kForever;

Detector tube_of(const Arguments& arguments, std::string_view pixels, kernel::Readout readout) {
  const double height = arguments.number("yheight");
  return {readout, {kForever, height / 2, kForever}, {0, height / arguments.integer(pixels), 0}};
}

LoggerOutputs add_detector(Arguments& arguments, Detector detector, const MonitorLayout& layout) {
  const Arguments::Output output = arguments.add_monitor(layout);
  detector.histogram = output.histogram;
  detector.event_list = output.event_list;
  return {kernel::LoggerKind::kPixels, add_record(arguments.pools(), detector)};
}

MonitorLayout list_of_absorption(const std::vector<EventColumn>& columns) {
  MonitorLayout layout{
      .title = "Absorption", .kind = MonitorLayout::Kind::kEvents, .columns = {{"t", "s"}, {"y", "m"}}};
  layout.columns.insert(layout.columns.end(), columns.begin(), columns.end());
  return layout;
}

LoggerOutputs add_events(Arguments& arguments) {
  Detector detector{kernel::Readout::kEvents};
  for (const auto& [axis, size, bins] : {std::tuple{&Vector::x, "xwidth", "xbins"},
                                         {&Vector::y, "yheight", "ybins"},
                                         {&Vector::z, "zdepth", "zbins"}}) {
    if (arguments.flag(bins) && !arguments.flag(size))
      arguments.refuse(bins, fmt::format("the pixels have no size. Give {} too.", size));
    detector.half.*axis = arguments.number_or(size, 2 * kForever) / 2;
    detector.pixel.*axis = arguments.integer(bins) > 0 ? arguments.number(size) / arguments.integer(bins) : 0;
  }
  return add_detector(
      arguments, detector,
      list_of_absorption({{"x", "m"}, {"z", "m"}, {"vx", "m/s"}, {"vy", "m/s"}, {"vz", "m/s"}}));
}

LoggerOutputs add_tube_events(Arguments& arguments) {
  Detector detector = tube_of(arguments, "n", kernel::Readout::kTubeEvents);
  int& taken = declarations_of(arguments).tube_pixels;
  detector.first_pixel = std::exchange(taken, taken + arguments.integer("n"));
  return add_detector(arguments, detector, list_of_absorption({{"pixel_id", "1", true}}));
}

// `kind` is m for the measured wavelength, and t for the true one.
AxisLayout read_wavelength_axis(const Arguments& arguments, char kind, const AxisLayout& named) {
  const auto parameter = [&](std::string_view ending) {
    std::string own = fmt::format("lambda_{}_{}", kind, ending), common = fmt::format("lambda_{}", ending);
    if (arguments.number(own) >= 0) return own;
    if (arguments.number(common) < 0)
      arguments.refuse(common, fmt::format("it is missing. Give it, or {}.", own));
    return common;
  };
  const std::string bins = parameter("bins");
  if (arguments.integer(bins) < 1) arguments.refuse(bins, "the axis has no bins. Give at least 1.");
  return read_axis(arguments, named, parameter("min"), parameter("max"), bins);
}

LoggerOutputs add_measured_wavelengths(Arguments& arguments) {
  const bool is_ratio = arguments.flag("relative_measured");
  Detector detector =
      tube_of(arguments, "yn", is_ratio ? kernel::Readout::kWavelengthRatio : kernel::Readout::kWavelength);
  detector.first_flight = arguments.number("source_sample_dist");
  detector.sample = arguments.target_by_index("ref_component");
  const AxisLayout measured =
      is_ratio
          ? read_axis(arguments, {"ratio", "1", "Measured over true wavelength"}, "relative_min",
                      "relative_max", "relative_bins")
          : read_wavelength_axis(arguments, 'm', {"measured_wavelength", "angstrom", "Measured wavelength"});
  arguments.correct_mcstas("whose absorption loggers take the velocity of the last ray that scattered");
  return add_detector(
      arguments, detector,
      {.title = "Absorption",
       .axes = {read_wavelength_axis(arguments, 't', {"wavelength", "angstrom", "True wavelength"}),
                measured}});
}

LoggerOutputs add_nd_outputs(Arguments& arguments) {
  const nd::Options options = read_nd_options(arguments);
  const nd::Outputs outputs = nd::add_outputs(arguments, options, nd::read_geometry(arguments, options));
  if (std::ssize(outputs.variables) > kernel::kMostLoggerVariables)
    arguments.refuse(
        "options", fmt::format("a logger has at most {} variables. Use two.", kernel::kMostLoggerVariables));
  kernel::LoggerND<double> monitor{.signal = outputs.signal,
                                   .events = outputs.events,
                                   .variable_count = static_cast<int>(outputs.variables.size()),
                                   .joint = outputs.joint};
  std::ranges::copy(outputs.variables, monitor.variables.elements);
  return {kernel::LoggerKind::kMonitorND, add_record(arguments.pools(), monitor), outputs.traits()};
}

}  // namespace
}  // namespace volumes

ComponentType union_abs_logger_event_type() {
  return volumes::logger_type(
      {.name = "Union_abs_logger_event",
       .summary = "Lists the place, velocity and time of each absorption in volumes",
       .parameters = {{"xwidth", "m", 0.0, kNonNegative, "Width of the box that it covers; 0 for no limit"},
                      {"yheight", "m", 0.0, kNonNegative, "Height of that box"},
                      {"zdepth", "m", 0.0, kNonNegative, "Depth of that box"},
                      {"xbins", "1", 0.0, kInteger,
                       "Pixels along x, whose centres are listed; 0 for the exact place"},
                      {"ybins", "1", 0.0, kInteger, "The same along y"},
                      {"zbins", "1", 0.0, kInteger, "The same along z"}}},
      volumes::Logged::kAbsorption, volumes::add_events);
}

ComponentType union_abs_logger_1d_space_event_type() {
  return volumes::logger_type(
      {.name = "Union_abs_logger_1D_space_event",
       .summary = "Lists the pixel and time of each absorption in a tube along y",
       .parameters = {{"yheight", "m", kRequired, kPositive, "Height of the tube"},
                      {"n", "1", kRequired, kCount, "Pixels along it"},
                      {"fake_event", "1", 0.0, kInteger, "No effect: a list may be empty"}},
       .example = "yheight = 1\nn = 256\n"},
      volumes::Logged::kAbsorption, volumes::add_tube_events);
}

ComponentType union_abs_logger_1d_space_tof_to_lambda_type() {
  return volumes::logger_type(
      {.name = "Union_abs_logger_1D_space_tof_to_lambda",
       .summary = "Logs the wavelength that a tube measures by time of flight, against the true one",
       .parameters =
           {
               {"yheight", "m", kRequired, kPositive, "Height of the tube"},
               {"yn", "1", kRequired, kCount, "Pixels along it"},
               {"ref_component", "1", kRequired, kInteger,
                "The sample is the component so many places further on"},
               {"source_sample_dist", "m", 0.0, kNonNegative, "Length of the flight to the sample"},
               {"lambda_min", "AA", -1.0, kAny, "Lower limit of both wavelengths"},
               {"lambda_max", "AA", -1.0, kAny, "Upper limit of both"},
               {"lambda_bins", "1", -1.0, kInteger, "Bins of both"},
               {"lambda_m_min", "AA", -1.0, kAny, "Lower limit of the measured one, unless negative"},
               {"lambda_m_max", "AA", -1.0, kAny, "Its upper limit"},
               {"lambda_m_bins", "1", -1.0, kInteger, "Its bins"},
               {"lambda_t_min", "AA", -1.0, kAny, "Lower limit of the true one, unless negative"},
               {"lambda_t_max", "AA", -1.0, kAny, "Its upper limit"},
               {"lambda_t_bins", "1", -1.0, kInteger, "Its bins"},
               {"relative_measured", "1", 0.0, kFlag,
                "The second axis is the measured over the true wavelength"},
               {"relative_min", "1", 0.5, kAny, "Lower limit of that ratio"},
               {"relative_max", "1", 1.5, kAny, "Its upper limit"},
               {"relative_bins", "1", 100.0, kCount, "Its bins"},
           },
       .example =
           "yheight = 1\nyn = 256\nref_component = -1\nlambda_min = 1\nlambda_max = 5\nlambda_bins = 100\n"},
      volumes::Logged::kAbsorption, volumes::add_measured_wavelengths);
}

ComponentType union_abs_logger_nd_type() {
  ParameterTypes parameters = monitor_nd_type().parameters;
  std::erase_if(parameters,
                [](const ParameterType& one) { return one.name == "filename" || one.name == "by_history"; });
  std::ranges::find(parameters, "restore_neutron", &ParameterType::name)->doc =
      "No effect: a logger changes no ray";
  return volumes::logger_type({.name = "Union_abs_logger_nD",
                               .summary = "Records the absorption in volumes with the options of Monitor_nD",
                               .parameters = parameters,
                               .example = "options = \"previous y limits=[-0.1 0.1] bins=100\"\n"},
                              volumes::Logged::kAbsorption, volumes::add_nd_outputs);
}

}  // namespace psim
