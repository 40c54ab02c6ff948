#include "kernels/choppers/radial_collimator.hpp"
#include "lib/components/angles.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

// Sets the packs of blades, and returns the width at the inner radius that `nslit` divides.
double set_soller_packs(const Arguments& arguments, kernel::RadialCollimator<double>& collimator) {
  const double angle = std::abs(collimator.last_angle - collimator.first_angle);
  const double arc = arguments.number("radius") * angle;
  const double width = arguments.number("xwidth");
  // As in McStas, packs without nchan fit only if their width divides the arc.
  const double packs =
      arguments.flag("nchan") || width == 0 ? arguments.number("nchan") : std::ceil(arc / width);
  if (packs == 0) return arc;
  if (width > arc / packs) {
    arguments.warn(
        fmt::format("xwidth has no effect: {} packs of it do not fit the arc of {:.4g} m, so the blades make "
                    "one fan. For packs, give an nchan of at most {}.",
                    packs, arc, std::floor(arc / width)));
    return arc;
  }
  collimator.packs_per_radian = packs / angle;
  if (width == 0) return arc / packs;
  collimator.half_wall = (1 - width * packs / arc) / 2;
  return width;
}

double read_middle_angle(const Arguments& arguments) {
  return middle_of_turn(arguments, arguments.number("theta_min"), arguments.number("theta_max")) *
         kernel::kDegree;
}

Kernel build_collimator_radial(Arguments& arguments) {
  const double radius = arguments.number("radius");
  const double length = arguments.number("length");
  const double height = arguments.number("yheight");
  const double inner_height = arguments.number_or("yheight_inner", height);
  kernel::RadialCollimator<double> collimator{.ring = {{radius, inner_height / 2},
                                                       {radius + length, height / 2},
                                                       arguments.flag("focusing"),
                                                       read_middle_angle(arguments)},
                                              .first_angle = arguments.number("theta_min") * kernel::kDegree,
                                              .last_angle = arguments.number("theta_max") * kernel::kDegree,
                                              .oscillation = arguments.number("roc") * kernel::kDegree,
                                              .transmission = arguments.number("transmission")};
  if (collimator.last_angle <= collimator.first_angle) {
    arguments.object_to("theta_max", "no angle lies between theta_min and this. Give a larger one.");
  }
  if (arguments.number("divergence") >= 90 * 60) {
    arguments.refuse("divergence", "this reaches 90 degrees. Give 0 for no blades.");
  }
  const double divided = set_soller_packs(arguments, collimator);
  double slit = length * std::tan(arguments.number("divergence") / 60 * kernel::kDegree);
  if (slit == 0 && arguments.flag("nslit")) slit = divided / arguments.number("nslit");
  if (slit == 0) {
    arguments.warn("the collimator has no effect, since divergence and nslit are both 0.");
    return make_kernel(collimator);
  }
  collimator.slits_per_radian = radius / slit;
  // The slope is taken where the ray leaves, and is steeper at the inner end.
  if (arguments.flag("approx")) {
    collimator.aspect = length / slit * (collimator.ring.inward ? radius / (radius + length) : 1);
    arguments.correct_mcstas("whose approx = 1 transmits up to 200 %");
  }
  return make_kernel(collimator);
}

Kernel build_exact_radial_coll(Arguments& arguments) {
  const double inner = arguments.number("radius");
  const double outer = inner + arguments.number("length");
  const double angle = (arguments.number("theta_max") - arguments.number("theta_min")) * kernel::kDegree;
  if (angle <= 0) arguments.refuse("theta_max", "give more than theta_min.");
  const double per_radian = arguments.number("nslit") / angle;
  const auto half_open = [&](double radius) {
    return 0.5 - std::asin(arguments.number("d") / 2 / radius) * per_radian;
  };
  if (!(half_open(inner) > 0)) {
    arguments.refuse("d", fmt::format("the foils are only {:.3g} m apart. Give thinner or fewer foils.",
                                      inner / per_radian));
  }
  return make_kernel(
      kernel::FoilCollimator<double>{.ring = {{inner, arguments.number("h_in") / 2},
                                              {outer, arguments.number("h_out") / 2},
                                              false,
                                              read_middle_angle(arguments)},
                                     .first_angle = arguments.number("theta_min") * kernel::kDegree,
                                     .channels = arguments.number("nslit"),
                                     .channels_per_radian = per_radian,
                                     .half_entrance = half_open(inner),
                                     .half_exit = half_open(outer)});
}

}  // namespace

ComponentType collimator_radial_type() {
  return {
      .name = "Collimator_radial",
      .summary = "Thin upright blades that point at the y axis, in one fan or in packs",
      .parameters =
          {
              {"radius", "m", 1.3, kPositive, "From the axis to the inner ends of the blades"},
              {"length", "m", 0.35, kPositive, "Length of the blades"},
              {"yheight", "m", 0.3, kPositive, "Height at the outer end"},
              {"yheight_inner", "m", 0.0, kNonNegative, "Height at the inner end; 0 for yheight"},
              {"theta_min", "deg", 5.0, kAny, "Where the fan begins, from z towards x"},
              {"theta_max", "deg", 165.0, kAny, "Where it ends"},
              {"divergence", "arcmin", 0.0, kNonNegative,
               "The angle whose tangent is a slit's inner width over length; replaces nslit unless 0"},
              {"nslit", "1", 0.0, kNonNegative,
               "Number of slits in a pack, or in the fan if it has no packs"},
              {"nchan", "1", 0.0, kNonNegative, "Number of packs; 0 for one fan"},
              {"xwidth", "m", 0.0, kNonNegative,
               "Open width of each of nchan packs; 0 for no walls. Packs too wide to fit make one fan"},
              {"transmission", "1", 1.0, kFraction, "Peak transmission"},
              {"roc", "deg", 0.0, kAny, "Whole range of the oscillation, drawn for each ray"},
              {"approx", "1", 0.0, kFlag, "Weight by a triangle in the ray's slope, in place of the blades"},
              {"focusing", "1", 0.0, kFlag, "Act on rays that go towards the axis, not away from it"},
              {"verbose", "1", 0.0, kFlag, "No effect"},
          },
      .example = "divergence = 30\ntheta_min = -10\n",
      .build = build_collimator_radial,
      .role = Role::kAperture,
      .outline = draw::radial_collimator,
  };
}

ComponentType exact_radial_coll_type() {
  return {
      .name = "Exact_radial_coll",
      .summary = "Upright foils of a given thickness that point at the y axis, in an absorbing ring",
      .parameters =
          {
              {"radius", "m", 1.0, kPositive, "From the axis to the inner ends of the foils"},
              {"length", "m", 0.5, kPositive, "Length of the foils"},
              {"h_in", "m", 0.3, kPositive, "Height at the inner end"},
              {"h_out", "m", 0.4, kPositive, "Height at the outer end"},
              {"theta_min", "deg", -5.0, kAny, "Where the fan begins, from z towards x"},
              {"theta_max", "deg", 5.0, kAny, "Where it ends"},
              {"nslit", "1", 100.0, kCount, "Number of channels"},
              {"d", "m", 0.0001, kNonNegative, "Thickness of a foil"},
              {"verbose", "1", 0.0, kFlag, "No effect"},
          },
      .example = "nslit = 20\n",
      .build = build_exact_radial_coll,
      .role = Role::kAperture,
      .outline = draw::radial_collimator,
  };
}

}  // namespace psim
