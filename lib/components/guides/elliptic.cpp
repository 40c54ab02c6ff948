#include <array>

#include "kernels/guides/elliptic_guide.hpp"
#include "lib/components/guides/coating.hpp"
#include "lib/components/guides/conic.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/data/pools.hpp"

namespace psim {
namespace {

// The walls are in the order of kernel::CoatedStretches.
constexpr std::array<const char*, 4> kWallNames = {"left", "right", "top", "bottom"};

// `pair` is xw or yh.
kernel::Conic<double> read_ellipse_by_foci(const Arguments& arguments, const std::string& pair,
                                           const char* size) {
  const double first = -arguments.number("lin" + pair);
  const double second = arguments.number("l") + arguments.number("lout" + pair);
  if (second <= first)
    arguments.refuse("lout" + pair, "the second focus lies before the first. Move it further on.");
  if (const std::string minor = "minorAxis" + pair; arguments.flag(minor)) {
    arguments.object_to(minor,
                        "the major axis is missing, so that the foci must settle it. Give it, or the size "
                        "with dimensionsAt = \"mid\".");
    return ellipse_by_foci(first, second, (first + second) / 2, arguments.number(minor));
  }
  if (!arguments.flag(size))
    arguments.refuse(size, "the guide is closed. Give its size, or the axes of its ellipse.");
  const std::string place = arguments.text("dimensionsAt");
  const std::vector<std::string> places = {"entrance", "mid", "exit"};
  if (std::ranges::find(places, place) == places.end()) {
    arguments.refuse("dimensionsAt", "give entrance, mid or exit." + did_you_mean(place, places));
  }
  const double z = place == "entrance" ? 0 : place == "exit" ? arguments.number("l") : (first + second) / 2;
  return ellipse_by_foci(first, second, z, arguments.number(size) / 2);
}

kernel::Conic<double> read_ellipse(const Arguments& arguments, const std::string& pair, const char* size) {
  const double major = arguments.number("majorAxis" + pair);
  const double minor = arguments.number("minorAxis" + pair);
  if (major > 0 && minor == 0) {
    arguments.refuse("minorAxis" + pair,
                     "an ellipse needs both its axes. Give both, or neither and the foci.");
  }
  const kernel::Conic<double> ellipse =
      major == 0 ? read_ellipse_by_foci(arguments, pair, size)
                 : ellipse_by_axes(major, minor, arguments.number("majorAxisoffset" + pair));
  if (!(ellipse.constant > 0 && ellipse.squared_half(arguments.number("l")) > 0)) {
    arguments.refuse("l", fmt::format("the guide reaches beyond the tip of its ellipse in {}. Shorten it, or "
                                      "move or lengthen the ellipse.",
                                      pair[0]));
  }
  return ellipse;
}

// Returns 0 if the coatings are the same all along.
std::size_t count_stretches(const Arguments& arguments) {
  std::size_t count = 0;
  for (const std::string wall : kWallNames) count = std::max(count, arguments.list("mvalues" + wall).size());
  if (count == 0 || arguments.number("nSegments") <= 0) return count;
  if (arguments.number("nSegments") > static_cast<double>(count)) {
    arguments.refuse("nSegments",
                     fmt::format("the longest list of m has {} values. Give one for each segment.", count));
  }
  return arguments.integer("nSegments");
}

// Returns the first `count` values of a list, or as many copies of `usual` if the list is not given.
std::vector<double> for_each_stretch(const Arguments& arguments, const std::string& name, std::size_t count,
                                     double usual) {
  std::vector<double> values = arguments.list(name);
  if (!values.empty() && values.size() < count) {
    arguments.refuse(
        name, fmt::format("it has {} values for {} segments. Give one for each.", values.size(), count));
  }
  values.resize(count, usual);
  if (std::ranges::min(values) < 0) arguments.refuse(name, "a value is negative. Give 0 or more.");
  return values;
}

kernel::CoatedStretches<double> read_stretches(const Arguments& arguments) {
  constexpr double kRounding = 1e-6;  // metres
  const std::size_t count = count_stretches(arguments);
  if (count == 0) {
    if (!arguments.list("seglength").empty())
      arguments.warn("seglength has no effect without a list of m. Give one, such as mvaluestop.");
    return {};
  }
  const double length = arguments.number("l");
  std::vector<double> ends =
      for_each_stretch(arguments, "seglength", count, length / static_cast<double>(count));
  for (std::size_t i = 1; i < count; ++i) ends[i] += ends[i - 1];
  if (std::abs(ends.back() - length) > kRounding) {
    arguments.object_to(
        "seglength",
        fmt::format("the segments add up to {} m, and walls beyond them absorb. Make them add up to l.",
                    ends.back()));
  }
  std::vector<kernel::Coating<double>> coatings((count + 1) * kWallNames.size());
  for (std::size_t side = 0; side < kWallNames.size(); ++side) {
    const std::string wall = kWallNames[side];
    const std::vector<double> m =
        for_each_stretch(arguments, "mvalues" + wall, count, own_or_common(arguments, "m" + wall, "m"));
    for (std::size_t i = 0; i < count; ++i) {
      coatings[i * kWallNames.size() + side] =
          read_coating(arguments, m[i], own_or_common(arguments, "alpha" + wall, "alpha"));
    }
  }
  return {arguments.pools().add(ends), arguments.pools().add(coatings)};
}

bool has_unlike_walls(const Arguments& arguments, const std::string& one, const std::string& other) {
  const auto differs = [&](const std::string& name) {
    return own_or_common(arguments, name + one, name) != own_or_common(arguments, name + other, name);
  };
  return differs("m") || differs("alpha") ||
         arguments.list("mvalues" + one) != arguments.list("mvalues" + other);
}

Kernel build_elliptic_guide(Arguments& arguments) {
  check_low_angle_reflectivity(arguments);
  if (arguments.text("option") != "ellipse")
    arguments.refuse("option", "only whole ellipses exist. Give \"ellipse\".");
  const double pull = arguments.number("enableGravity");
  if (pull == 0 && arguments.gravity())
    arguments.warn("enableGravity = 0 turns gravity off inside this guide.");
  if (pull == 0 && !arguments.given("enableGravity"))
    arguments.note_correction("Elliptic_guide_gravity's default gravity");
  const double radius = arguments.number("curvature");
  if (radius != 0) arguments.correct_mcstas("whose curved Elliptic_guide_gravity loses some rays");
  if (has_unlike_walls(arguments, "left", "right") || has_unlike_walls(arguments, "top", "bottom"))
    arguments.correct_mcstas("whose Elliptic_guide_gravity may take the coating of the opposite wall");
  return make_kernel(kernel::EllipticGuide<double>{
      .sides = read_ellipse(arguments, "xw", "xwidth"),
      .lids = read_ellipse(arguments, "yh", "yheight"),
      .length = arguments.number("l"),
      .gravity = arguments.placement().rotation(Vector{0, -kernel::kEarthGravity * pull, 0}),
      .inverse_radius = radius == 0 ? 0 : 1 / radius,
      .falls = pull != 0 || radius != 0,
      .coatings = read_four_coatings(arguments, "alpha"),
      .stretches = read_stretches(arguments)});
}

}  // namespace

ComponentType elliptic_guide_gravity_type() {
  const ParameterTypes shape = {
      {"l", "m", kRequired, kPositive, "Length"},
      {"xwidth", "m", 0.0, kNonNegative, "Width, at the place that dimensionsAt names"},
      {"yheight", "m", 0.0, kNonNegative, "Height there"},
      {"dimensionsAt", "", "entrance", kText, "entrance, exit, or mid: halfway between the foci"},
      {"linxw", "m", 0.0, kAny, "From the first focus of the sides to the entrance"},
      {"loutxw", "m", 0.0, kAny, "From the exit to their second focus"},
      {"linyh", "m", 0.0, kAny, "As linxw, for top and bottom"},
      {"loutyh", "m", 0.0, kAny, "As loutxw, for top and bottom"},
      {"majorAxisxw", "m", 0.0, kNonNegative, "Semi-axis of the sides along z, in place of foci and width"},
      {"minorAxisxw", "m", 0.0, kNonNegative, "Their semi-axis along x"},
      {"majorAxisoffsetxw", "m", 0.0, kAny, "The z of their centre"},
      {"majorAxisyh", "m", 0.0, kNonNegative, "As majorAxisxw, for top and bottom"},
      {"minorAxisyh", "m", 0.0, kNonNegative, "Their semi-axis along y"},
      {"majorAxisoffsetyh", "m", 0.0, kAny, "The z of their centre"},
      {"option", "", "ellipse", kText, "Must be ellipse"},
      {"curvature", "m", 0.0, kRadius,
       "Radius of a bend towards -x, which is not seen from outside; 0 for none"},
      {.name = "enableGravity",
       .unit = "1",
       .default_value = "mcgravitation != 0",
       .domain = kAny,
       .doc = "Gravity inside the guide, in units of g, whatever the run's; by default as the run's",
       .mcstas_default = 1},
      {"verbose", "", "on", kText, "No effect"},
  };
  const ParameterTypes walls = {
      {"mleft", "1", -1.0, kAny, "m of the wall at +x, unless negative"},
      {"mright", "1", -1.0, kAny, "m of the wall at -x, unless negative"},
      {"mtop", "1", -1.0, kAny, "m of the top, unless negative"},
      {"mbottom", "1", -1.0, kAny, "m of the bottom, unless negative"},
      {"alphaleft", "angstrom", -1.0, kAny, "alpha of the wall at +x, unless negative"},
      {"alpharight", "angstrom", -1.0, kAny, "alpha of the wall at -x, unless negative"},
      {"alphatop", "angstrom", -1.0, kAny, "alpha of the top, unless negative"},
      {"alphabottom", "angstrom", -1.0, kAny, "alpha of the bottom, unless negative"},
      {"mvaluesleft", "1", kUnset, kList, "m of the wall at +x, for each segment"},
      {"mvaluesright", "1", kUnset, kList, "The same at -x"},
      {"mvaluestop", "1", kUnset, kList, "The same for the top"},
      {"mvaluesbottom", "1", kUnset, kList, "The same for the bottom"},
      {"seglength", "m", kUnset, kList, "The segments' lengths; equal if left out"},
      {"nSegments", "1", -1.0, kInteger, "How many values of each list count; -1 for all"},
  };
  return {
      .name = "Elliptic_guide_gravity",
      .summary = "A guide with smooth elliptic walls, whose coating may change along it",
      .parameters = shape + supermirror_parameters({.r0 = 0.99, .qc = 0.0218, .alpha = 6.07, .m = 2}) + walls,
      .example = "l = 2\nxwidth = 0.03\nyheight = 0.06\nlinxw = 2\nloutxw = 1\nlinyh = 2\nloutyh = 1\n",
      .build = build_elliptic_guide,
      .role = Role::kGuide,
      .outline = draw::elliptic_guide,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
