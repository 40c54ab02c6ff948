#include <array>
#include <boost/algorithm/string/case_conv.hpp>

#include "kernels/guides/segmented_guide.hpp"
#include "lib/components/curve.hpp"
#include "lib/components/guides/coating.hpp"
#include "lib/components/guides/conic.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/data/pools.hpp"
#include "lib/data/row.hpp"

namespace psim {
namespace {

// A profile holds the half-widths of one pair of walls, for each segment.
struct WallProfile {
  std::vector<double> entrances, exits;
};

// The file has three lines of any text, and then a row for each segment with its two heights and two widths.
struct SegmentFile {
  explicit SegmentFile(const DataFile& file) {
    constexpr int kTitleLines = 3;
    LineReader reader(file);
    Row row;
    while (const auto line = reader.next()) {
      if (reader.line() <= kTitleLines) {
        has_row_as_title |= parse_number(line->substr(0, line->find_first_of(" \t,;"))).has_value();
        take_order_from(*line);
        continue;
      }
      row.read(*line, reader, !sides.entrances.empty());
      const std::vector<double>& sizes = row.numbers();
      if (row.is_comment() || sizes.empty()) continue;
      if (sizes.size() < 4 || *std::min_element(sizes.begin(), sizes.begin() + 4) <= 0) {
        reader.refuse("a segment needs four sizes above 0. Give h1, h2, w1 and w2 in metres.");
      }
      lids.entrances.push_back(sizes[columns[0]] / 2);
      lids.exits.push_back(sizes[columns[1]] / 2);
      sides.entrances.push_back(sizes[columns[2]] / 2);
      sides.exits.push_back(sizes[columns[3]] / 2);
    }
    if (sides.entrances.empty()) {
      throw InputError({file.path()},
                       "it has no segment. Give three lines of titles, then rows of h1, h2, w1 and w2.");
    }
  }

  // A title that names all four sizes gives their order.
  void take_order_from(std::string_view title) {
    const std::string lower = boost::to_lower_copy(std::string(title));
    const std::array places{lower.find("h1"), lower.find("h2"), lower.find("w1"), lower.find("w2")};
    if (std::ranges::count(places, std::string::npos) > 0) return;
    for (std::size_t i = 0; i < places.size(); ++i)
      columns[i] = std::ranges::count_if(places, [&](std::size_t other) { return other < places[i]; });
  }

  WallProfile sides, lids;
  std::array<std::size_t, 4> columns{0, 1, 2, 3};  // These are the columns of h1, h2, w1 and w2.
  bool has_row_as_title = false;
};

// `size` is w or h.
kernel::Conic<double> read_outline(const Arguments& arguments, const std::string& size) {
  const std::string option = arguments.text("option");
  const double half = arguments.number(size + "1") / 2;
  const double before = arguments.number("lin" + size);
  const double after = arguments.number("lout" + size);
  const double length = arguments.number("l");
  if (half == 0)
    arguments.refuse(size + "1", "the entrance is closed. Give its size, or option = \"file=NAME\".");
  if (option == "straight" || (before == 0 && after == 0)) return {half * half, 0, 0};
  if (option == "elliptical") return ellipse_by_foci(-before, length + after, 0, half);
  if (before != 0 && after != 0) {
    const std::string reason = fmt::format("a parabola has one focus. Set this or lout{} to 0.", size);
    if (before > 0 && after > 0) arguments.refuse("lin" + size, reason);
    arguments.object_to("lin" + size, reason);
  }
  return before != 0 ? parabola_by_focus(-before, 1, half) : parabola_by_focus(length + after, -1, half);
}

WallProfile read_profile(const Arguments& arguments, const std::string& size) {
  constexpr int kMostSegments = 100000;
  const int count = arguments.integer("segno");
  if (arguments.number("segno") > kMostSegments)
    arguments.refuse("segno", fmt::format("too many. Give at most {}.", kMostSegments));
  const kernel::Conic<double> outline = read_outline(arguments, size);
  const double length = arguments.number("l");
  if (!(outline.squared_half(length) > 0)) {
    arguments.refuse("lout" + size, "the walls meet before the exit. Move the focus further on.");
  }
  WallProfile profile;
  for (int i = 0; i < count; ++i) {
    profile.entrances.push_back(std::sqrt(outline.squared_half(length * i / count)));
    profile.exits.push_back(std::sqrt(outline.squared_half(length * (i + 1) / count)));
  }
  return profile;
}

// Returns the conic through both ends and the middle of the walls, narrowed until no segment cuts into it.
kernel::Conic<double> free_space_of(const WallProfile& profile, double length) {
  using kernel::square;
  const std::size_t count = profile.entrances.size();
  const double step = length / static_cast<double>(count);
  const std::size_t middle = count / 2;
  kernel::Conic<double> conic{square(profile.entrances.front()), 0, 0};
  const double chord = (square(profile.exits.back()) - conic.constant) / length;
  if (middle > 0) {
    const double z = step * static_cast<double>(middle);
    conic.quadratic = (chord - (square(profile.entrances[middle]) - conic.constant) / z) / (length - z);
  }
  conic.linear = chord - conic.quadratic * length;
  double deepest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double start = step * static_cast<double>(i);
    const double at_ends = std::max(conic.squared_half(start) - square(profile.entrances[i]),
                                    conic.squared_half(start + step) - square(profile.exits[i]));
    const double bulge = square(profile.exits[i] - profile.entrances[i]) - conic.quadratic * square(step);
    deepest = std::max(deepest, at_ends + std::max(bulge, 0.0) / 4);
  }
  conic.constant -= deepest;
  return conic;
}

// `axis` is x or y, and `radius` that of a bend which turns the velocity towards it.
kernel::SegmentedWalls<double> segmented_walls(const Arguments& arguments, const WallProfile& profile,
                                               const std::string& axis, double radius) {
  const double length = arguments.number("l");
  const double m = arguments.number("m" + axis);
  const double qc = arguments.number("Qc" + axis);
  kernel::Coating<double> coating = make_coating(
      arguments,
      {arguments.number("R0"), qc, arguments.number("alpha" + axis), std::abs(m), arguments.number("W")});
  coating.critical = qc;  // The kernel lowers this where m is below 1.
  const double kink = radius == 0 ? 0 : length / radius / static_cast<double>(profile.entrances.size());
  return {.entrances = arguments.pools().add(profile.entrances),
          .exits = arguments.pools().add(profile.exits),
          .free_space = free_space_of(profile, length),
          .coating = coating,
          .grading = m < 0 ? profile.entrances.front() : 0,
          .kink = {std::sin(kink), std::cos(kink)}};
}

Kernel segmented_guide(const Arguments& arguments, const WallProfile& sides, const WallProfile& lids) {
  const int count = static_cast<int>(sides.entrances.size());
  const double length = arguments.number("l");
  const bool is_kinked = arguments.flag("curvature") || arguments.flag("curvature_v");
  if (is_kinked) arguments.correct_mcstas("whose curved Guide_tapering turns rays too early, and loses some");
  return make_kernel(kernel::SegmentedGuide<double>{
      .sides = segmented_walls(arguments, sides, "x", -arguments.number("curvature")),
      .lids = segmented_walls(arguments, lids, "y", arguments.number("curvature_v")),
      .segment_length = length / count,
      .inverse_length = count / length,
      .segments = count,
      .is_kinked = is_kinked});
}

Kernel build_guide_tapering(Arguments& arguments) {
  note_gravity_in_guide(arguments);
  check_low_angle_reflectivity(arguments);
  const std::string option = arguments.text("option");
  if (const std::size_t name = option.find_first_not_of(' ', option.find('=') + 1);
      option.starts_with("file") && name != 0 && name != std::string::npos) {
    const auto& file = arguments.read<SegmentFile>("option", option.substr(name));
    if (file.has_row_as_title) {
      arguments.object_to("option",
                          "the file's first three lines are titles, but one begins with a number. Put three "
                          "lines of text before the segments.");
    }
    if (!std::ranges::is_sorted(file.columns)) note_named_columns(arguments);
    return segmented_guide(arguments, file.sides, file.lids);
  }
  const std::vector<std::string> shapes = {"elliptical", "parabolical", "straight"};
  if (std::ranges::find(shapes, option) == shapes.end()) {
    arguments.refuse("option",
                     "give elliptical, parabolical, straight or file=NAME." + did_you_mean(option, shapes));
  }
  const WallProfile sides = read_profile(arguments, "w");
  return segmented_guide(arguments, sides, read_profile(arguments, "h"));
}

}  // namespace

ComponentType guide_tapering_type() {
  return {
      .name = "Guide_tapering",
      .summary = "A guide of flat segments along an ellipse, a parabola or a tabulated outline",
      .parameters =
          {
              {"option", "", "", kText, "The outline: elliptical, parabolical, straight or file=NAME"},
              {"w1", "m", 0.0, kNonNegative, "Width at the entrance; a file replaces it"},
              {"h1", "m", 0.0, kNonNegative, "Height at the entrance; a file replaces it"},
              {"l", "m", kRequired, kPositive, "Length"},
              {"linw", "m", 0.0, kAny, "From the first focus of the sides to the entrance"},
              {"loutw", "m", 0.0, kAny, "From the exit to their second focus. With both 0 they are parallel"},
              {"linh", "m", 0.0, kAny, "As linw, for top and bottom"},
              {"louth", "m", 0.0, kAny, "As loutw, for top and bottom"},
              {"R0", "1", 0.99, kNonNegative, "Reflectivity below the critical edge"},
              {"Qcx", "1/angstrom", 0.021, kNonNegative, "Critical edge of m = 1, for the sides"},
              {"Qcy", "1/angstrom", 0.021, kNonNegative, "The same for top and bottom"},
              {"alphax", "angstrom", 6.07, kAny, "Fall of the reflectivity with q, for the sides"},
              {"alphay", "angstrom", 6.07, kAny, "The same for top and bottom"},
              {"W", "1/angstrom", 0.003, kPositive, "Width of the cut-off"},
              {"mx", "1", 1.0, kAny,
               "Cut-off of the sides, in units of Qcx; 0 absorbs. If negative, -mx times w1 over the width"},
              {"my", "1", 1.0, kAny, "The same for top and bottom"},
              {"segno", "1", 800.0, kCount, "Segments; a file replaces it"},
              {"curvature", "m", 0.0, kRadius,
               "Radius of a bend towards +x, which is not seen from outside; 0 for none"},
              {"curvature_v", "m", 0.0, kRadius, "The same towards -y"},
          },
      .example = "option = \"elliptical\"\nw1 = 0.03\nh1 = 0.06\nl = 2\nlinw = 5\nloutw = 0.5\n",
      .build = build_guide_tapering,
      .role = Role::kGuide,
      .outline = draw::tapering_guide,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
