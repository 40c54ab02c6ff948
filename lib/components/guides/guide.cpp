// Guide, Guide_simple, Guide_channeled and Guide_gravity are one guide with different parameters.
#include "kernels/guides/channelled_guide.hpp"
#include "lib/components/guides/coating.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

constexpr CoatingDefaults kGuideCoating{.r0 = 0.99, .qc = 0.0219, .alpha = 6.07, .m = 2};

ParameterTypes duct_parameters() {
  return {
      {"w1", "m", kRequired, kPositive, "Width at the entrance"},
      {"h1", "m", kRequired, kPositive, "Height at the entrance"},
      {"w2", "m", 0.0, kNonNegative, "Width at the exit; 0 means w1"},
      {"h2", "m", 0.0, kNonNegative, "Height at the exit; 0 means h1"},
      {"l", "m", kRequired, kNonNegative, "Length"},
  };
}

ParameterTypes channel_parameters() {
  return {
      {"nslit", "1", 1.0, kCount, "Channels side by side"},
      {"d", "m", 0.0005, kNonNegative, "Thickness of the blades between channels"},
      {"nu", "Hz", 0.0, kAny, "Rotation about y through the centre, as a straight Fermi chopper"},
      {"phase", "deg", 0.0, kAny, "Angle of that rotation at t = 0"},
  };
}

kernel::Walls<double> walls_between(double entrance, double exit, double length) {
  return {entrance / 2, length > 0 ? (exit - entrance) / 2 / length : 0,
          length > 0 ? exit / 2 : entrance / 2};
}

kernel::Duct<double> read_duct(const Arguments& arguments) {
  const double length = arguments.number("l");
  const auto walls = [&](const char* entrance, const char* exit) {
    return walls_between(arguments.number(entrance), arguments.number(arguments.flag(exit) ? exit : entrance),
                         length);
  };
  return {walls("w1", "w2"), walls("h1", "h2"), length};
}

template <class Lining>
Kernel plain_guide(const Arguments& arguments, kernel::GuideVariant manner,
                   const typename Lining::template Coatings<double>& coatings) {
  const kernel::Duct<double> duct = read_duct(arguments);
  return make_kernel(kernel::Guide<double, Lining>{
      duct, manner, duct.sides.slope != 0 || duct.lids.slope != 0, 0.5 / duct.sides.half,
      0.5 / duct.lids.half, 1 / std::hypot(1, duct.sides.slope), 1 / std::hypot(1, duct.lids.slope),
      coatings});
}

Kernel build_guide_simple(Arguments& arguments) {
  note_gravity_in_guide(arguments);
  check_low_angle_reflectivity(arguments);
  return plain_guide<kernel::OneCoatingForAll>(arguments, kernel::kStopsAtLastWall,
                                               {read_coating(arguments)});
}

// `switches` names the parameters that blacken a wall in spite of the table.
kernel::TabulatedCoating<double> read_table_over(const Arguments& arguments,
                                                 const kernel::FourCoatings<double>& walls,
                                                 std::string_view switches) {
  const kernel::Curve<double> table = read_reflectivity(arguments, "reflect");
  if (table.exists() &&
      walls.left.low_angle + walls.right.low_angle + walls.top.low_angle + walls.bottom.low_angle == 0) {
    arguments.warn(fmt::format(
        "{} = 0 makes the walls absorb, whatever the table says. Remove it to use the table.", switches));
  }
  return {table, walls};
}

Kernel build_guide(Arguments& arguments) {
  if (!arguments.may_name_file("reflect")) return build_guide_simple(arguments);
  note_gravity_in_guide(arguments);
  check_low_angle_reflectivity(arguments);
  kernel::Coating<double> all = read_coating(arguments);
  // Unlike Guide_gravity's, this table also replaces an R0 or a Qc of 0.
  if (!arguments.text("reflect").empty() && arguments.flag("m")) all.low_angle = 1;
  return plain_guide<kernel::ATableForAll>(arguments, kernel::kStopsAtLastWall,
                                           read_table_over(arguments, {all, all, all, all}, "m"));
}

// Divides a pair of walls into channels, and leaves the walls of one channel.
kernel::Channels<double> divide(const Arguments& arguments, const char* count_name,
                                kernel::Walls<double>& walls) {
  const double count = arguments.number(count_name);
  const double blade = arguments.number("d");
  const kernel::Walls<double> whole = walls;
  const auto channel_width = [&](double half) { return (2 * half - (count - 1) * blade) / count; };
  if (channel_width(std::min(whole.half, whole.half_at_exit)) <= 0) {
    arguments.refuse(count_name,
                     fmt::format("blades of d = {} m leave no room. Use fewer or thinner ones.", blade));
  }
  walls = walls_between(channel_width(whole.half), channel_width(whole.half_at_exit), arguments.number("l"));
  return {count, 2 * walls.half + blade, 2 * walls.slope, whole.half, whole.slope, 0};
}

// `wavy` and `chamfers` stand for all three of their parts, unless one of those is set.
double part_or_whole(const Arguments& arguments, const std::string& whole, const char* part) {
  const bool in_parts =
      arguments.flag(whole + "_z") || arguments.flag(whole + "_lr") || arguments.flag(whole + "_tb");
  return arguments.number(in_parts ? whole + part : whole);
}

// The channels lie side by side, with flat mirrors and no gaps.
template <class Lining>
kernel::ChannelledGuide<double, Lining> read_channels(
    const Arguments& arguments, kernel::GuideVariant manner,
    const typename Lining::template Coatings<double>& coatings) {
  kernel::ChannelledGuide<double, Lining> guide{
      .duct = read_duct(arguments), .coatings = coatings, .element_length = 1, .manner = manner};
  guide.frequency = arguments.number("nu");
  guide.phase = arguments.number("phase") / 360;
  if ((guide.frequency != 0 || guide.phase != 0) &&
      (guide.duct.sides.slope != 0 || guide.duct.lids.slope != 0)) {
    arguments.refuse("nu", "a rotating guide must be straight. Remove w2 and h2, or nu and phase.");
  }
  if (guide.frequency < 0 || guide.phase < -0.25)
    arguments.correct_mcstas(
        "whose rotating guides mishandle a negative nu or phase, and are back to front at every second "
        "opening");
  guide.columns = divide(arguments, "nslit", guide.duct.sides);
  guide.rows = {1, 2 * guide.duct.lids.half, 0, guide.duct.lids.half, guide.duct.lids.slope, 0};
  return guide;
}

template <class Lining>
Kernel channelled_guide(const Arguments& arguments, kernel::GuideVariant manner,
                        const typename Lining::template Coatings<double>& coatings) {
  const double sigma_per_fwhm_degree = kernel::kDegree / kernel::kFwhmPerSigma;
  auto guide = read_channels<Lining>(arguments, manner, coatings);
  guide.rows = divide(arguments, "nhslit", guide.duct.lids);
  if (manner != kernel::kNoGuide) guide.element_length = guide.duct.length / arguments.number("nelements");
  guide.joint_chamfer = part_or_whole(arguments, "chamfers", "_z");
  guide.rows.chamfer = part_or_whole(arguments, "chamfers", "_lr");
  guide.columns.chamfer = part_or_whole(arguments, "chamfers", "_tb");
  guide.pitch_waviness = part_or_whole(arguments, "wavy", "_z") * sigma_per_fwhm_degree;
  guide.side_roll_waviness = part_or_whole(arguments, "wavy", "_lr") * sigma_per_fwhm_degree;
  guide.lid_roll_waviness = part_or_whole(arguments, "wavy", "_tb") * sigma_per_fwhm_degree;
  if (guide.pitch_waviness != 0 || guide.side_roll_waviness != 0 || guide.lid_roll_waviness != 0)
    arguments.correct_mcstas("whose Guide_gravity keeps the rays that waviness sends into a wall");
  guide.has_own_gravity = arguments.flag("G");
  guide.own_gravity = arguments.placement().rotation(Vector{0, arguments.number("G"), 0});
  if (arguments.number("G") > 0 && !arguments.gravity())
    arguments.warn("G is positive, so rays fall upwards.");
  return make_kernel(guide);
}

bool uses_any(const Arguments& arguments, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names,
                             [&](const char* name) { return arguments.may_differ_from_default(name); });
}

Kernel build_guide_channeled(Arguments& arguments) {
  note_gravity_in_guide(arguments);
  check_low_angle_reflectivity(arguments);
  const auto coating = [&](const std::string& axis) {
    const auto common_or_own = [&](const std::string& name) {
      return arguments.number(arguments.flag(name) ? name : name + axis);
    };
    return make_coating(arguments, {arguments.number("R0"), common_or_own("Qc"), common_or_own("alpha"),
                                    common_or_own("m"), arguments.number("W")});
  };
  const kernel::Coating<double> sides = coating("x");
  const kernel::Coating<double> lids = coating("y");
  if (uses_any(arguments, {"nslit", "nu", "phase"})) {
    return make_kernel(read_channels<kernel::ACoatingForEachWall>(arguments, kernel::kStopsAtLastWall,
                                                                  {sides, sides, lids, lids}));
  }
  return plain_guide<kernel::ACoatingForEachPair>(arguments, kernel::kStopsAtLastWall, {sides, lids});
}

Kernel build_guide_gravity(Arguments& arguments) {
  check_low_angle_reflectivity(arguments);
  const bool absent = !arguments.flag("l") || !arguments.flag("nelements");
  const kernel::GuideVariant manner = absent ? kernel::kNoGuide : kernel::kGoesToExit;
  const bool is_channelled =
      uses_any(arguments, {"nslit", "nhslit", "wavy", "wavy_z", "wavy_lr", "wavy_tb", "chamfers",
                           "chamfers_z", "chamfers_lr", "chamfers_tb", "nu", "phase"}) ||
      (uses_any(arguments, {"G"}) && !arguments.gravity());
  if (arguments.may_name_file("reflect")) {
    const kernel::TabulatedCoating<double> coating =
        read_table_over(arguments, read_four_coatings(arguments, "a"), "m, Qc or R0");
    return is_channelled ? channelled_guide<kernel::ATableForAll>(arguments, manner, coating)
                         : plain_guide<kernel::ATableForAll>(arguments, manner, coating);
  }
  if (is_channelled)
    return channelled_guide<kernel::ACoatingForEachWall>(arguments, manner,
                                                         read_four_coatings(arguments, "a"));
  if (uses_any(arguments, {"mleft", "mright", "mtop", "mbottom", "aleft", "aright", "atop", "abottom"})) {
    return plain_guide<kernel::ACoatingForEachWall>(arguments, manner, read_four_coatings(arguments, "a"));
  }
  return plain_guide<kernel::OneCoatingForAll>(arguments, manner, {read_coating(arguments)});
}

}  // namespace

ComponentType guide_type() {
  return {
      .name = "Guide",
      .summary = "A straight or tapered guide of four flat supermirrors",
      .parameters = duct_parameters() + coating_parameters(kGuideCoating),
      .example = "w1 = 0.03\nh1 = 0.06\nl = 2\n",
      .build = build_guide,
      .role = Role::kGuide,
      .outline = draw::straight_guide,
      .starts_at_z0 = true,
  };
}

ComponentType guide_simple_type() {
  return {
      .name = "Guide_simple",
      .summary = "Guide without a table of reflectivity",
      .parameters = duct_parameters() + supermirror_parameters(kGuideCoating),
      .example = "w1 = 0.03\nh1 = 0.06\nl = 2\n",
      .build = build_guide_simple,
      .role = Role::kGuide,
      .outline = draw::straight_guide,
      .starts_at_z0 = true,
  };
}

ComponentType guide_channeled_type() {
  const ParameterTypes own = {
      {"R0", "1", 0.995, kNonNegative, "Reflectivity below the critical edge"},
      {"Qc", "1/angstrom", 0.0, kNonNegative, "Replaces Qcx and Qcy, unless 0"},
      {"alpha", "angstrom", 0.0, kAny, "Replaces alphax and alphay, unless 0"},
      {"m", "1", 0.0, kNonNegative, "Replaces mx and my, unless 0"},
      {"W", "1/angstrom", 0.003, kNonNegative, "Width of the cut-off"},
      {"Qcx", "1/angstrom", 0.0218, kNonNegative, "Critical edge of m = 1, for sides and blades"},
      {"Qcy", "1/angstrom", 0.0218, kNonNegative, "The same for top and bottom"},
      {"alphax", "angstrom", 4.38, kAny, "Fall of the reflectivity with q, for sides and blades"},
      {"alphay", "angstrom", 4.38, kAny, "The same for top and bottom"},
      {"mx", "1", 1.0, kNonNegative, "Cut-off of sides and blades, in units of Qcx; 0 absorbs"},
      {"my", "1", 1.0, kNonNegative, "The same for top and bottom"},
  };
  return {
      .name = "Guide_channeled",
      .summary =
          "A guide with channels side by side, and one coating for the sides and one for top and bottom",
      .parameters = duct_parameters() + own + channel_parameters(),
      .example = "w1 = 0.03\nh1 = 0.06\nl = 2\nmx = 2\n",
      .build = build_guide_channeled,
      .role = Role::kGuide,
      .outline = draw::straight_guide,
      .starts_at_z0 = true,
  };
}

ComponentType guide_gravity_type() {
  const ParameterTypes own = {
      {"mleft", "1", -1.0, kAny, "m of the wall at +x, unless negative"},
      {"mright", "1", -1.0, kAny, "m of the wall at -x, unless negative"},
      {"mtop", "1", -1.0, kAny, "m of the top, unless negative"},
      {"mbottom", "1", -1.0, kAny, "m of the bottom, unless negative"},
      {"aleft", "angstrom", -1.0, kAny, "alpha of the wall at +x, unless negative"},
      {"aright", "angstrom", -1.0, kAny, "alpha of the wall at -x, unless negative"},
      {"atop", "angstrom", -1.0, kAny, "alpha of the top, unless negative"},
      {"abottom", "angstrom", -1.0, kAny, "alpha of the bottom, unless negative"},
      {"nhslit", "1", 1.0, kCount, "Channels above each other"},
      {"G", "m/s^2", 0.0, kAny,
       "Gravity along absolute y for this guide alone; the run's gravity replaces it"},
      {"wavy", "deg", 0.0, kNonNegative, "Waviness (FWHM) in all three senses, unless one is given"},
      {"wavy_z", "deg", 0.0, kNonNegative, "Waviness along the beam"},
      {"wavy_tb", "deg", 0.0, kNonNegative, "Waviness of top and bottom across the beam"},
      {"wavy_lr", "deg", 0.0, kNonNegative, "Waviness of the sides across the beam"},
      {"chamfers", "m", 0.0, kNonNegative,
       "Absorbing margin on all three kinds of edge, unless one is given"},
      {"chamfers_z", "m", 0.0, kNonNegative, "Margin at both ends of each element"},
      {"chamfers_lr", "m", 0.0, kNonNegative, "Margin along the edges of the sides"},
      {"chamfers_tb", "m", 0.0, kNonNegative, "Margin along the edges of top and bottom"},
      {"nelements", "1", 1.0, kNonNegative, "Elements along the length; 0, like l = 0, removes the guide"},
  };
  return {
      .name = "Guide_gravity",
      .summary = "A guide with a coating for each wall, channels, waviness and chamfers",
      .parameters = duct_parameters() +
                    coating_parameters({.r0 = 0.995, .qc = 0.0218, .alpha = 4.38, .m = 1}) +
                    channel_parameters() + own,
      .example = "w1 = 0.03\nh1 = 0.06\nl = 2\nnslit = 3\nmtop = 2\n",
      .build = build_guide_gravity,
      .role = Role::kGuide,
      .outline = draw::straight_guide,
  };
}

}  // namespace psim
