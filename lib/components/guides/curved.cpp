#include "kernels/guides/curved_guide.hpp"
#include "lib/components/guides/coating.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

Kernel curved_guide(const Arguments& arguments, kernel::CurvedGuide<double> guide) {
  if (guide.angle >= kernel::kPi && arguments.gravity()) {
    arguments.refuse(arguments.flag("l") ? "l" : "Win",
                     "under gravity, a bend must be less than half a turn. Divide it in two.");
  }
  const double middle = guide.radius - guide.half_width;
  const double sine = std::sin(guide.angle);
  const double cosine = std::cos(guide.angle);
  guide.exit = {{-2 * middle * kernel::square(std::sin(guide.angle / 2)), 0, middle * sine},
                {{cosine, 0, sine}, {0, 1, 0}, {-sine, 0, cosine}}};
  return make_kernel(guide);
}

Kernel build_bender(Arguments& arguments) {
  note_gravity_in_guide(arguments);
  const auto coating = [&](const std::string& wall) {
    check_low_angle_reflectivity(arguments, "R0" + wall);
    const auto own = [&](const char* name) { return arguments.number(name + wall); };
    return make_coating(arguments, {own("R0"), own("Qc"), own("alpha"), own("m"), own("W")});
  };
  const double width = arguments.number("w");
  const double radius = arguments.number("r");
  const double blade = arguments.number("d");
  const double pitch = (width + blade) / arguments.number("k");
  if (radius <= width) {
    arguments.refuse("r",
                     "the outer wall's radius must exceed w. To bend the other way, turn the bender by 180 "
                     "degrees about z.");
  }
  if (pitch <= blade)
    arguments.refuse("k", fmt::format("blades of d = {} m leave no room. Use fewer or thinner ones.", blade));
  return curved_guide(
      arguments, {.half_width = width / 2,
                  .half_height = arguments.number("h") / 2,
                  .radius = radius,
                  .angle = arguments.flag("l") ? arguments.number("l") / radius : arguments.number("Win"),
                  .pitch = pitch,
                  .channel_width = pitch - blade,
                  .outer_side = 1,
                  .outer = coating("a"),
                  .inner = coating("i"),
                  .lids = coating("s"),
                  .is_straightened = true});
}

Kernel build_guide_curved(Arguments& arguments) {
  note_gravity_in_guide(arguments);
  check_low_angle_reflectivity(arguments);
  const double width = arguments.number("w1");
  const double radius = std::abs(arguments.number("curvature"));
  if (radius <= width / 2) {
    arguments.refuse("curvature",
                     "this is the radius, and must exceed half of w1. For a straight guide, use Guide.");
  }
  if (arguments.number("curvature") < 0)
    arguments.correct_mcstas("whose Guide_curved lets rays through its walls if curvature is negative");
  const kernel::Coating<double> coating = read_coating(arguments);
  return curved_guide(arguments, {.half_width = width / 2,
                                  .half_height = arguments.number("h1") / 2,
                                  .radius = radius + width / 2,
                                  .angle = arguments.number("l") / radius,
                                  .pitch = width,
                                  .channel_width = width,
                                  .outer_side = -std::copysign(1, arguments.number("curvature")),
                                  .outer = coating,
                                  .inner = coating,
                                  .lids = coating,
                                  .is_straightened = false});
}

}  // namespace

ComponentType bender_type() {
  return {
      .name = "Bender",
      .summary = "A curved guide with channels, which hands rays on as if it were straight",
      .parameters =
          {
              {"w", "m", kRequired, kPositive, "Width"},
              {"h", "m", kRequired, kPositive, "Height"},
              {"r", "m", kRequired, kAny, "Radius of the outer wall, which is at +x"},
              {"Win", "rad", 0.04, kNonNegative, "Angle of the bend"},
              {"l", "m", 0.0, kNonNegative, "Length of the outer wall; replaces Win, unless 0"},
              {"k", "1", 1.0, kCount, "Channels side by side"},
              {"d", "m", 0.001, kNonNegative, "Thickness of the blades between channels"},
              {"R0a", "1", 0.99, kNonNegative,
               "Reflectivity below the critical edge, of each channel's outer wall"},
              {"Qca", "1/angstrom", 0.021, kNonNegative, "Its critical edge for m = 1"},
              {"alphaa", "angstrom", 6.07, kAny, "The fall of its reflectivity with q"},
              {"ma", "1", 2.0, kNonNegative, "Its cut-off, in units of Qca; 0 absorbs"},
              {"Wa", "1/angstrom", 0.003, kNonNegative, "The width of that cut-off"},
              {"R0i", "1", 0.99, kNonNegative, "As R0a, for the inner wall"},
              {"Qci", "1/angstrom", 0.021, kNonNegative, "As Qca, for the inner wall"},
              {"alphai", "angstrom", 6.07, kAny, "As alphaa, for the inner wall"},
              {"mi", "1", 2.0, kNonNegative, "As ma, for the inner wall"},
              {"Wi", "1/angstrom", 0.003, kNonNegative, "As Wa, for the inner wall"},
              {"R0s", "1", 0.99, kNonNegative, "As R0a, for top and bottom"},
              {"Qcs", "1/angstrom", 0.021, kNonNegative, "As Qca, for top and bottom"},
              {"alphas", "angstrom", 6.07, kAny, "As alphaa, for top and bottom"},
              {"ms", "1", 2.0, kNonNegative, "As ma, for top and bottom"},
              {"Ws", "1/angstrom", 0.003, kNonNegative, "As Wa, for top and bottom"},
          },
      .example = "w = 0.03\nh = 0.06\nr = 500\nl = 2\nk = 3\n",
      .build = build_bender,
      .role = Role::kGuide,
      .outline = draw::bender,
      .starts_at_z0 = true,
  };
}

ComponentType guide_curved_type() {
  const ParameterTypes shape = {
      {"w1", "m", kRequired, kPositive, "Width"},
      {"h1", "m", kRequired, kPositive, "Height"},
      {"l", "m", kRequired, kNonNegative, "Length along the middle"},
      {"curvature", "m", 2700.0, kAny, "Radius of the middle; the guide bends towards +x if it is positive"},
  };
  return {
      .name = "Guide_curved",
      .summary = "A guide along a circle",
      .parameters = shape + supermirror_parameters({.r0 = 0.995, .qc = 0.0218, .alpha = 4.38, .m = 2}),
      .example = "w1 = 0.03\nh1 = 0.06\nl = 2\n",
      .build = build_guide_curved,
      .role = Role::kGuide,
      .outline = draw::curved_guide,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
