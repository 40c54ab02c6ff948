#include "kernels/choppers/fermi_chopper.hpp"
#include "lib/components/choppers/clock.hpp"
#include "lib/components/choppers/rotor_clock.hpp"
#include "lib/components/guides/coating.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

// FermiChopper's blades lie at multiples of their spacing from the axis, also for an odd number of slits.
kernel::BladePack<double> read_fermi_pack(const Arguments& arguments) {
  const double radius = arguments.number("radius");
  double slits = std::max(arguments.number("nslit"), 1.0);
  double pitch = arguments.number("w");
  if (arguments.number("xwidth") >= 2 * radius) {
    arguments.object_to("xwidth", "the pack is wider than the drum, so w counts. Give less than 2 radius.");
  } else if (arguments.flag("xwidth")) {
    pitch = arguments.number("xwidth") / slits;
  }
  if (pitch == 0) arguments.refuse("w", "the slits have no width. Give w or xwidth.");
  if (slits * pitch > 2 * radius) {
    slits = std::floor(radius / pitch);
    arguments.object_to("nslit",
                        fmt::format("the pack is wider than the drum. Give fewer slits, such as {}.", slits));
  }
  if (std::abs(arguments.number("curvature")) * radius > 1) {
    arguments.refuse("curvature", "the blades bend more tightly than the drum. Give at most 1 / radius.");
  }
  const double half_width = slits * pitch / 2;
  return {.curvature = arguments.number("curvature"), .low = -half_width, .high = half_width, .pitch = pitch};
}

double read_fermi_length(const Arguments& arguments, double half_width) {
  const double radius = arguments.number("radius");
  const double length = arguments.number("length");
  const double longest = 2 * std::sqrt(radius * radius - half_width * half_width);
  constexpr double kMicron = 1e-6;  // This allows for rounding, also in the advice below.
  if (length > longest + kMicron) {
    arguments.object_to(
        "length",
        fmt::format("the pack's corners lie outside the drum. Give at most {:.6f}, or a larger radius.",
                    longest));
  }
  // McStas shortens only a pack that is longer than the whole drum. Any other loses its outer slits.
  return length <= 2 * radius ? length : longest;
}

template <class Chopper>
void set_fermi_timing(Arguments& arguments, Chopper& chopper) {
  const double rate = -arguments.number("nu");
  const double mode = arguments.number("zero_time");
  double lag = arguments.flag("phase") ? arguments.number("phase") / 360 : arguments.number("delay") * rate;
  if (arguments.flag("phase") && arguments.flag("delay"))
    arguments.warn("delay has no effect, since phase is given.");
  if (mode == 1) warn_of_setting_clock_in_field(arguments);
  if (mode == 1 && rate != 0) chopper.frame = 0.5 / rate;
  chopper.survey = -1;
  if (mode > 1) {
    if (lag != 0) arguments.warn("phase and delay have no effect, since zero_time = 2 sets the phase.");
    arguments.correct_mcstas("whose zero_time = 2 follows the rays so far, and so starts out of phase");
    const auto [id, arrivals] = arguments.automatic_range();
    // The lag is rounded, because the last digits of a sum depend on the number of threads.
    constexpr double kPhaseStep = 0x1p-18;
    if (arrivals) lag = std::round(arrivals->mean() * rate / kPhaseStep) * kPhaseStep;
    chopper.survey = arrivals ? -1 : id;
    chopper.lead = chopper.rotor.radius;
  }
  chopper.rotor.clock = make_rotor_clock(rate, lag);
}

template <class Chopper>
Kernel complete_fermi_chopper(Arguments& arguments, Chopper chopper) {
  kernel::BladePack<double>& pack = chopper.blades.pack;
  pack = read_fermi_pack(arguments);
  const double half_length = read_fermi_length(arguments, pack.high) / 2;
  const double half_height = arguments.number("yheight") / 2;
  pack.shift = pack.bow(half_length);
  chopper.rotor = {{}, arguments.number("radius"), -half_height, half_height, half_length};
  chopper.efficiency = arguments.number("eff");
  if (chopper.efficiency <= 0 || chopper.efficiency > 1) {
    chopper.efficiency = 0.95;
    arguments.object_to("eff", "this is no efficiency. Give one above 0 and up to 1, such as 0.95.");
  }
  arguments.correct_mcstas(
      arguments.flag("m") && arguments.flag("R0")
          ? "whose FermiChopper reflects only on the first half of a blade, and as if that were at rest"
          : "whose FermiChopper tests a ray at only three points, and passes up to 2 % more");
  set_fermi_timing(arguments, chopper);
  return make_kernel(chopper);
}

Kernel build_fermi_chopper(Arguments& arguments) {
  check_low_angle_reflectivity(arguments);
  if (!arguments.may_differ_from_default("m") || !arguments.may_differ_from_default("R0")) {
    return complete_fermi_chopper(arguments, kernel::FermiChopper<double, kernel::WithAbsorbingBlades>{});
  }
  kernel::FermiChopper<double, kernel::WithMirrorBlades> chopper{};
  chopper.blades.coating = read_coating(arguments);
  return complete_fermi_chopper(arguments, chopper);
}

// Returns the smallest drum that holds a slot whose corners lie `half_width` from its centre line.
kernel::Rotor<double> read_slotted_rotor(const Arguments& arguments, double half_width) {
  if (arguments.number("ymax") <= arguments.number("ymin")) arguments.refuse("ymax", "give more than ymin.");
  if (arguments.number("ymin") != -arguments.number("ymax"))
    arguments.correct_mcstas("in which only the difference of a rotor's ymin and ymax counts");
  const double half_length = arguments.number("len") / 2;
  return {make_rotor_clock(arguments.number("nu"), arguments.number("nu") * arguments.number("tc")),
          std::hypot(half_width, half_length), arguments.number("ymin"), arguments.number("ymax"),
          half_length};
}

Kernel build_fermi_chop2a(Arguments& arguments) {
  const double width = arguments.number("w");
  const double blade = arguments.number("bw");
  const double half_length = arguments.number("len") / 2;
  const kernel::BladePack<double> pack{
      .curvature = arguments.flag("blader") ? 1 / arguments.number("blader") : 0,
      .shift = width / 2,
      .low = 0,
      .high = width - blade,
      .pitch = (width - blade) / arguments.number("nchan"),
      .blade = blade};
  if (pack.pitch <= blade) arguments.refuse("bw", "the blades fill the pack. Give thinner or fewer blades.");
  if (blade > 0)
    arguments.correct_mcstas("which lets rays through the blades' thickness, as bw = 0 does here");
  arguments.correct_mcstas(
      "whose Fermi_chop2a leaves out the last sixteenth of its blades, and passes some 7 % more");
  if (std::abs(pack.curvature) * half_length >= 1) {
    arguments.refuse("blader", "no arc of this radius is as long as the pack. Give more than len / 2.");
  }
  return make_kernel(kernel::SlottedDrum<double, kernel::WithBladePack>{
      read_slotted_rotor(arguments, width / 2 + std::abs(pack.bow(half_length))), pack});
}

Kernel build_vertical_t0a(Arguments& arguments) {
  const double waist = arguments.number("w1") / 2;
  const double mouth = arguments.number("w2") / 2;
  if (mouth != waist)
    arguments.correct_mcstas("whose Vertical_T0a has a slot that mostly does not widen to w2");
  return make_kernel(kernel::SlottedDrum<double, kernel::WithWaistedSlot>{
      read_slotted_rotor(arguments, mouth), {waist, mouth - waist}});
}

ParameterTypes slotted_rotor_parameters() {
  return {
      {"len", "m", kRequired, kPositive, "Length of the slot"},
      {"ymin", "m", kRequired, kAny, "Lower y bound"},
      {"ymax", "m", kRequired, kAny, "Upper y bound"},
      {"nu", "Hz", kRequired, kAny, "Turns per second; if positive, the exit moves towards -x"},
      {"tc", "s", kRequired, kAny, "When the slot lies along z"},
      {"delta", "s", 0.0, kAny, "No effect"},
  };
}

}  // namespace

ComponentType fermi_chopper_type() {
  return {
      .name = "FermiChopper",
      .summary = "A drum that turns about y, with a pack of straight or curved blades that absorb or reflect",
      .parameters =
          {
              {"radius", "m", 0.04, kPositive, "Radius of the drum"},
              {"yheight", "m", 0.08, kPositive, "Height of the drum"},
              {"length", "m", 0.012, kPositive, "Length of the blades"},
              {"nslit", "1", 200.0, kNonNegative, "Number of slits"},
              {"w", "m", 0.00022475, kNonNegative, "Width of a slit"},
              {"xwidth", "m", 0.0, kNonNegative, "Width of the pack; replaces w unless 0"},
              {"curvature", "1/m", 0.0, kAny, "Of the blades; -4 pi nu / v suits the speed v"},
              {"eff", "1", 0.95, kAny, "Peak transmission"},
              {"nu", "Hz", 100.0, kAny, "Turns per second; if positive, the exit moves towards +x"},
              {"delay", "s", 0.0, kAny, "When the slits lie along z"},
              {"phase", "deg", 0.0, kAny, "How far the drum has turned at t = 0; replaces delay unless 0"},
              {"zero_time", "1", 0.0, kNonNegative,
               "1 folds times into the half turn about 0; 2 opens at the mean time of arrival"},
              {"m", "1", 0.0, kNonNegative, "Cut-off of the blades' coating, in units of Qc; 0 absorbs"},
              {"R0", "1", 0.0, kNonNegative, "Reflectivity below the critical edge; 0 absorbs"},
              {"Qc", "1/angstrom", 0.02176, kNonNegative, "Critical edge of m = 1"},
              {"alpha", "angstrom", 2.33, kAny, "Fall of the reflectivity with q, above the critical edge"},
              {"W", "1/angstrom", 0.002, kNonNegative, "Width of the cut-off"},
              {"verbose", "1", 0.0, kFlag, "No effect"},
          },
      .example = "nu = 200\nxwidth = 0.05\nnslit = 50\n",
      .build = build_fermi_chopper,
      .role = Role::kChopper,
      .outline = draw::fermi_chopper,
  };
}

ComponentType fermi_chop2a_type() {
  const ParameterTypes own = {
      {"w", "m", kRequired, kPositive, "Width of the pack, with its outer blades"},
      {"nchan", "1", kRequired, kPositive, "Number of channels"},
      {"bw", "m", kRequired, kNonNegative, "Thickness of a blade"},
      {"blader", "m", kRequired, kAny,
       "Radius of the blades; v / (4 pi nu) suits the speed v, and 0 is straight"},
  };
  return {
      .name = "Fermi_chop2a",
      .summary = "A Fermi chopper with thick, curved, absorbing blades, in an absorbing housing",
      .parameters = slotted_rotor_parameters() + own,
      .example =
          "len = 0.1\nw = 0.06\nymin = -0.03\nymax = 0.03\nnu = 300\ntc = 0\nnchan = 30\nbw = 4e-4\n"
          "blader = 0.8\n",
      .build = build_fermi_chop2a,
      .role = Role::kChopper,
      .outline = draw::slotted_drum,
  };
}

ComponentType vertical_t0a_type() {
  const ParameterTypes own = {
      {"w1", "m", kRequired, kPositive, "Width of the slot in the middle"},
      {"w2", "m", kRequired, kPositive, "Width of the slot at its ends"},
  };
  return {
      .name = "Vertical_T0a",
      .summary = "An absorbing drum that turns about y, with one slot that widens towards both ends",
      .parameters = slotted_rotor_parameters() + own,
      .example = "len = 0.4\nw1 = 0.08\nw2 = 0.1\nymin = -0.05\nymax = 0.05\nnu = 60\ntc = 0\n",
      .build = build_vertical_t0a,
      .role = Role::kChopper,
      .outline = draw::slotted_drum,
  };
}

}  // namespace psim
