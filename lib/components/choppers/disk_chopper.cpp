#include "kernels/choppers/disk_chopper.hpp"

#include <limits>

#include "lib/components/choppers/clock.hpp"
#include "lib/components/choppers/rotor_clock.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

void set_chopper_radii(const Arguments& arguments, kernel::DiskChopper<double>& chopper) {
  const double radius = arguments.number("radius");
  const double height = arguments.number("yheight") > 0 ? arguments.number("yheight") : radius;
  if (height > radius) arguments.refuse("yheight", fmt::format("give at most radius = {}.", radius));
  chopper.axis_depth = radius - height / 2;
  chopper.hub2 = kernel::square(radius - height);
  chopper.rim2 = arguments.flag("abs_out") ? radius * radius : std::numeric_limits<float>::max();
}

// Returns the share of the disc's circumference that is open.
double chopper_duty(const Arguments& arguments, double axis_depth) {
  double degrees = arguments.number("theta_0");
  const double width = arguments.number("xwidth");
  if (degrees == 0) {
    if (width == 0) arguments.refuse("the slits have no width. Give theta_0 or xwidth.");
    if (width > 2 * axis_depth) {
      arguments.refuse("xwidth", fmt::format("give at most {}, the diameter at the beam.", 2 * axis_depth));
    }
    degrees = 2 * std::asin(width / 2 / axis_depth) / kernel::kDegree;
  } else if (width > 0) {
    arguments.warn("xwidth has no effect, since theta_0 is given.");
  }
  const double duty = arguments.number("nslit") * degrees / 360;
  if (duty >= 1) {
    arguments.refuse("nslit",
                     fmt::format("slits of {} degrees leave no disc. Give fewer or narrower ones.", degrees));
  }
  return duty;
}

void set_chopper_timing(const Arguments& arguments, kernel::DiskChopper<double>& chopper) {
  const double slits = arguments.number("nslit");
  const double rate = std::abs(arguments.number("nu")) * slits;
  chopper.cycles_per_radian = (arguments.number("nu") < 0 ? -slits : slits) / (2 * kernel::kPi);
  chopper.jitter = arguments.number("jitter");

  const bool by_phase = arguments.number("phase") != 0;
  if (by_phase && arguments.number("delay") != 0)
    arguments.warn("delay has no effect, since phase is given.");
  const double lag = by_phase ? arguments.number("phase") / 360 * slits : arguments.number("delay") * rate;
  chopper.clock = make_rotor_clock(rate, lag);

  if (!arguments.flag("isfirst")) return;
  if (rate == 0) return arguments.warn("isfirst has no effect, since the disc stands still: nu is 0.");
  warn_of_setting_clock_in_field(arguments);
  if (arguments.number("n_pulse") == 0) arguments.refuse("n_pulse", "give at least one pulse.");
  chopper.sets_time = true;
  chopper.period = 1 / rate;
  chopper.delay = lag / rate;
  chopper.pulses = arguments.number("n_pulse");
}

Kernel build_disk_chopper(Arguments& arguments) {
  kernel::DiskChopper<double> chopper{};
  set_chopper_radii(arguments, chopper);
  chopper.half_open = chopper_duty(arguments, chopper.axis_depth) / 2;
  set_chopper_timing(arguments, chopper);
  return make_kernel(chopper);
}

}  // namespace

ComponentType disk_chopper_type() {
  return {
      .name = "DiskChopper",
      .summary = "A turning disc with evenly spaced slits, whose axis lies below the beam",
      .parameters =
          {
              {"theta_0", "deg", 0.0, kNonNegative, "Angular width of a slit"},
              {"xwidth", "m", 0.0, kNonNegative, "Width of a slit at the beam's centre, if theta_0 is 0"},
              {"radius", "m", 0.5, kPositive, "Radius of the disc"},
              required_by_mcstas(
                  {"yheight", "m", 0.0, kNonNegative,
                   "Depth of a slit from the rim, with the beam at its middle; 0 for the whole radius"}),
              {"nslit", "1", 3.0, kPositive, "Number of slits"},
              {"nu", "Hz", kRequired, kAny, "Turns per second; if positive, the top moves towards +x"},
              {"delay", "s", 0.0, kAny, "When a slit is centred on the beam"},
              {"phase", "deg", 0.0, kAny, "How far the disc turns until then; replaces delay unless 0"},
              {"jitter", "s", 0.0, kNonNegative, "Standard deviation of the timing, drawn for each ray"},
              {"isfirst", "1", 0.0, kFlag,
               "Give each ray a time at which it passes, for a continuous source"},
              {"n_pulse", "1", 1.0, kNonNegative, "With isfirst, how many pulses share the intensity"},
              {"abs_out", "1", 1.0, kFlag, "Absorb rays beyond the rim; if 0, chop them like those within"},
              {"verbose", "1", 0.0, kFlag, "No effect"},
          },
      .example = "theta_0 = 60\nyheight = 0.1\nnu = 100\n",
      .build = build_disk_chopper,
      .role = Role::kChopper,
      .outline = draw::disk_chopper,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
