// Most monitors of X-rays are their twins for neutrons, with McXtrace's defaults and units.
#include "kernels/monitors/scattering.hpp"
#include "kernels/xray/coherence.hpp"
#include "lib/components/monitors/preset.hpp"
#include "lib/components/xray/twin.hpp"

namespace psim::xray {
namespace {

using kernel::Quantity;

constexpr ParameterType kRestoreXray{"restore_xray", "1", 0.0, kFlag,
                                     "Leave every ray as it was before the monitor"};

ComponentType monitor_twin(std::string_view name, const ParameterTypes& own,
                           std::function<Kernel(Arguments&)> build = {}) {
  ComponentType type = twin_of(name, ParameterTypes{kRestoreXray} + own, {"restore_neutron", "by_history"});
  if (build) type.build = std::move(build);
  return type;
}

ParameterTypes energy_axis_parameters() {
  return {{"Emin", "keV", kRequired, kAny, "Lower end of the first energy bin"},
          {"Emax", "keV", kRequired, kAny, "Upper end of the last energy bin"},
          {"nE", "1", 20.0, kCount, "Number of energy bins"}};
}

AxisLayout read_energy_axis(const Arguments& arguments) {
  return read_axis(arguments, {"energy", "keV", "Energy"}, "Emin", "Emax", "nE");
}

Kernel build_e_monitor(Arguments& arguments) {
  const auto histogram = add_histogram(arguments, "Energy spectrum", {read_energy_axis(arguments)},
                                       {"Energy monitor", {"Energy [keV]"}, "E"});
  return make_preset<kernel::FlatMonitor, Quantity::kPhotonEnergy>(arguments, histogram,
                                                                   read_rectangle(arguments));
}

Kernel build_l_monitor(Arguments& arguments) {
  const auto histogram = add_histogram(arguments, "Wavelength spectrum", {read_wavelength_axis(arguments)},
                                       {"Wavelength monitor", {kMcCodeWavelength}, "L"});
  return make_preset<kernel::FlatMonitor, Quantity::kPhotonWavelength>(arguments, histogram,
                                                                       read_rectangle(arguments));
}

Kernel build_tof_monitor(Arguments& arguments) {
  const int bins = arguments.integer("nt");
  AxisLayout axis{"time", "s", "Time", 0, bins * arguments.number("dt"), bins};
  if (arguments.flag("tmax")) axis = read_axis(arguments, axis, "tmin", "tmax", "nt");
  const auto histogram = add_histogram(arguments, "Time of arrival", {axis},
                                       {"Time-of-flight monitor", {"Time-of-flight [s]"}, "t"});
  return make_preset<kernel::FlatMonitor, Quantity::kTime>(arguments, histogram, read_rectangle(arguments));
}

MonitorLayout image_layout(const Arguments& arguments, const std::string& title) {
  const kernel::Rectangle<double> area = read_rectangle(arguments);
  return {.title = title,
          .axes = {{"x", "m", "x", area.xmin, area.xmax, arguments.integer("nx")},
                   {"y", "m", "y", area.ymin, area.ymax, arguments.integer("ny")}},
          .mccode = {"PSD monitor", {"X position [m]", "Y position [m]"}}};
}

// With a radius the image has rings, and with a single row or column it is a profile.
Kernel build_psd_monitor(Arguments& arguments) {
  MonitorLayout layout = image_layout(arguments, "Position");
  const kernel::Rectangle<double> area = read_rectangle(arguments);
  if (const double radius = arguments.number("radius"); radius > 0) {
    const int count = arguments.integer(arguments.integer("nr") > 0 ? "nr" : "nx");
    const auto rings =
        add_histogram(arguments, "Position", {{"radius", "m", "Distance from the z axis", 0, radius, count}},
                      {"PSD_monitor", {"Radial Position[m]"}, "R"});
    Kernel made = make_kernel(
        kernel::RingMonitor<double>{clamped(rings), {}, radius, 0, arguments.flag("restore_xray")});
    made.traits |= kernel::kRestores;
    return made;
  }
  if ((layout.axes[0].bins == 1) != (layout.axes[1].bins == 1)) {
    const bool vertical = layout.axes[0].bins == 1;
    const std::string name = vertical ? "Y" : "X";
    const auto profile = add_histogram(arguments, "Position", {layout.axes[vertical ? 1 : 0]},
                                       {"PSD_monitor", {name + " Position[m]"}, name});
    return make_preset<kernel::AimedMonitor, Quantity::kX>(arguments, clamped(profile), area, Vector{0, 0, 1},
                                                           vertical);
  }
  return make_preset<kernel::FlatMonitor, Quantity::kX, Quantity::kY>(
      arguments, clamped(arguments.add_monitor(layout).histogram), area);
}

// With `rad`, the axes are laid out in radians and take degrees.
Kernel build_divergence_monitor(Arguments& arguments) {
  const bool in_radians = arguments.flag("rad");
  const std::string unit = in_radians ? "rad" : "deg";
  const double x = arguments.number("maxdiv_h"), y = arguments.number("maxdiv_v");
  auto histogram =
      add_histogram(arguments, "Divergence",
                    {{"divergence_x", unit, "Horizontal divergence", -x, x, arguments.integer("nh")},
                     {"divergence_y", unit, "Vertical divergence", -y, y, arguments.integer("nv")}},
                    {"Divergence monitor", {"X divergence [" + unit + "]", "Y divergence [" + unit + "]"}});
  for (kernel::Axis<double>* axis : {&histogram.rows, &histogram.columns}) {
    if (!in_radians) break;
    axis->low /= kernel::kDegree;
    axis->bins_per_unit *= kernel::kDegree;
  }
  return make_preset<kernel::AimedMonitor, Quantity::kDivergenceX, Quantity::kDivergenceY>(
      arguments, histogram, read_rectangle(arguments), read_forward(arguments));
}

Kernel build_dive_monitor(Arguments& arguments) {
  const auto histogram =
      add_histogram(arguments, "Energy and divergence",
                    {read_energy_axis(arguments), read_divergence_axis(arguments, false, "maxdiv_h", "nh")},
                    {"Energy-divergence monitor", {"Energy [keV]", "divergence [deg]"}});
  return make_preset<kernel::AimedMonitor, Quantity::kPhotonEnergy, Quantity::kDivergenceX>(
      arguments, histogram, read_rectangle(arguments), read_forward(arguments));
}

Kernel build_divpos_monitor(Arguments& arguments) {
  const kernel::Rectangle<double> area = read_rectangle(arguments);
  auto histogram = add_histogram(arguments, "Position and divergence",
                                 {{"x", "m", "x", area.xmin, area.xmax, arguments.integer("nh")},
                                  read_divergence_axis(arguments, false, "maxdiv_h", "ndiv")},
                                 {"Position-divergence monitor", {"pos [m]", "divergence [deg]"}});
  histogram.rows.clamped = true;
  return make_preset<kernel::AimedMonitor, Quantity::kX, Quantity::kDivergenceX>(arguments, histogram, area,
                                                                                 read_forward(arguments));
}

Kernel build_psd_monitor_coh(Arguments& arguments) {
  const std::string file = arguments.text("filename").empty() ? arguments.name() : arguments.text("filename");
  MonitorLayout amplitude = image_layout(arguments, "Amplitude of the coherent sum"),
                phase = image_layout(arguments, "Phase of the coherent sum");
  amplitude.kind = MonitorLayout::Kind::kAmplitude;
  amplitude.mccode.file = file + ".abs";
  phase.kind = MonitorLayout::Kind::kPhase;
  phase.name = arguments.name() + "_phase";
  phase.unit = "rad";
  phase.mccode.file = file + ".arg";
  return make_kernel(kernel::CoherentMonitor<double>{
      clamped(arguments.add_monitor(amplitude).histogram), clamped(arguments.add_monitor(phase).histogram),
      read_rectangle(arguments), arguments.number("ratio"), arguments.flag("centering"),
      arguments.flag("restore_xray")});
}

ParameterTypes small_rectangle() { return rectangle_parameters(0.025, 0.025); }

}  // namespace

ComponentType monitor_type() { return monitor_twin("Monitor", {}); }
ComponentType l_monitor_type() { return monitor_twin("L_monitor", {}, build_l_monitor); }
ComponentType e_monitor_type() {
  return monitor_twin("E_monitor", energy_axis_parameters(), build_e_monitor);
}
ComponentType psd_monitor_4pi_type() { return monitor_twin("PSD_monitor_4PI", {}); }
ComponentType monitor_nd_type() { return monitor_twin("Monitor_nD", {}); }

ComponentType tof_monitor_type() {
  ComponentType type = monitor_twin(
      "TOF_monitor",
      {{"tmin", "s", 0.0, kAny, "Lower end of the first bin, if tmax is given"},
       {"tmax", "s", 0.0, kAny, "Upper end of the last bin; if 0, the bins run from 0 in steps of dt"},
       {"dt", "s", 1.0, kPositive, "Width of a bin, if tmax is 0"}},
      build_tof_monitor);
  type.example = "tmin = 0\ntmax = 1e-7\nnt = 100\n";
  return type;
}

ComponentType psd_monitor_type() {
  ParameterType restore = kRestoreXray;
  restore.default_value = 1.0;
  return monitor_twin(
      "PSD_monitor",
      small_rectangle() + ParameterTypes{restore,
                                         {"radius", "m", 0.0, kNonNegative,
                                          "Radius of a disc with rings, in place of the rectangle"},
                                         {"nr", "1", 0.0, kInteger, "Number of rings; 0 for nx"}},
      build_psd_monitor);
}

ComponentType divergence_monitor_type() {
  return monitor_twin(
      "Divergence_monitor",
      {{"maxdiv_h", "deg", 1.0, kPositive, "The horizontal bins reach this far to either side"},
       {"maxdiv_v", "deg", 1.0, kPositive, "The vertical bins reach this far to either side"},
       {"rad", "1", 0.0, kFlag, "Those two and the axes are in radians"}},
      build_divergence_monitor);
}

ComponentType dive_monitor_type() {
  ComponentType type = twin_of("DivLambda_monitor", energy_axis_parameters() + ParameterTypes{kRestoreXray},
                               {"restore_neutron", "by_history", "Lmin", "Lmax", "nL"});
  type.name = "DivE_monitor";
  type.summary = "The energy and horizontal divergence through a rectangle";
  type.example = "Emin = 5\nEmax = 15\nmaxdiv_h = 0.1\n";
  type.build = build_dive_monitor;
  return type;
}

ComponentType divpos_monitor_type() {
  ComponentType type =
      twin_of("DivPos_monitor",
              {kRestoreXray,
               {"nh", "1", 20.0, kCount, "Number of position bins"},
               {"maxdiv_h", "deg", 2.0, kPositive, "The divergence bins reach this far to either side"}},
              {"restore_neutron", "by_history", "nb", "maxdiv", "vertical"});
  type.summary = "The horizontal phase space across a rectangle: position and divergence";
  type.example = "xwidth = 0.01\nyheight = 0.01\nmaxdiv_h = 0.1\n";
  type.build = build_divpos_monitor;
  return type;
}

ComponentType psd_monitor_coh_type() {
  ComponentType type = monitor_twin(
      "PSD_monitor",
      small_rectangle() +
          ParameterTypes{
              {"centering", "1", 1.0, kFlag, "Gives each ray the phase of a flight to its pixel's centre"},
              {"ratio", "1", 1.0, kPositive, "Only rays within so many pixels of that centre count"}},
      build_psd_monitor_coh);
  type.name = "PSD_monitor_coh";
  type.summary = "The amplitude and phase of the rays' coherent sum on a rectangle";
  return type;
}

ComponentType mcpl_input_type() {
  ComponentType type =
      twin_of("MCPL_input",
              {{"polarisationuse", "", 1.0, kFlag, "Whether to take the electric field from the file"},
               {"Emin", "keV", 0.0, kAny, "Photons of less energy are passed over"},
               {"Emax", "keV", double{std::numeric_limits<float>::max()}, kAny,
                "Photons of more energy are passed over"},
               {"E_smear", "", 0.0, kFraction, "Smearing changes the energy by up to this share"}},
              {"v_smear"});
  type.summary =
      "Emits the photons of an MCPL file with random phases, and smeared repeats of them. Sets the ncount";
  return type;
}

ComponentType mcpl_output_type() {
  return twin_of("MCPL_output", {{"polarisationuse", "", 0.0, kFlag, "Whether to store the electric field"},
                                 {"merge_mpi", "", 1.0, kAny, "No effect: all ranks write one file"},
                                 {"keep_mpi_unmerged", "", 0.0, kAny, "No effect"}});
}

}  // namespace psim::xray
