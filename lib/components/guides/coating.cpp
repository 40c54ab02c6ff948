#include "lib/components/guides/coating.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/components/curve.hpp"
#include "lib/data/lookup.hpp"

namespace psim {

ParameterTypes supermirror_parameters(const CoatingDefaults& defaults) {
  return {
      {"R0", "1", defaults.r0, kNonNegative, "Reflectivity below the critical edge"},
      {"Qc", "1/angstrom", defaults.qc, kNonNegative, "Critical edge of m = 1"},
      {"alpha", "angstrom", defaults.alpha, kAny, "Fall of the reflectivity with q, above the critical edge"},
      {"m", "1", defaults.m, kNonNegative, "Cut-off, in units of Qc; 0 absorbs"},
      {"W", "1/angstrom", 0.003, kNonNegative,
       "Width of the cut-off. With W = 0 and alpha = 0, both follow from m"},
  };
}

ParameterTypes coating_parameters(const CoatingDefaults& defaults) {
  return supermirror_parameters(defaults) +
         ParameterTypes{{"reflect", "", "", kFile,
                         "Table of reflectivity against q in 1/angstrom, in place of the formula"}};
}

void check_low_angle_reflectivity(const Arguments& arguments, std::string_view name) {
  if (arguments.number(name) > 1)
    arguments.object_to(name, "a reflectivity above 1 makes neutrons. Give a fraction of 1, not percent.");
}

kernel::Coating<double> make_coating(const Arguments& arguments, Supermirror mirror) {
  constexpr double kNarrowestCutOff = 1e-12;  // This stands for W = 0, and keeps the arithmetic finite.
  double curvature = 0;
  if (mirror.m == 0 || mirror.qc == 0) return {};
  if (mirror.width == 0 && mirror.alpha != 0)
    arguments.correct_mcstas("in which a coating with W = 0 and a slope reflects nothing");
  if (mirror.width == 0 && mirror.alpha == 0) {
    // This is H. Jacobsen's fit to measured supermirrors, with McStas 3.7's coefficients.
    mirror.m = 0.9853 * mirror.m + 0.1978;
    const double grade = 0.9853 * mirror.m - 0.7875;
    mirror.width = 0.0022 - 0.0002 * grade;
    mirror.alpha = 5.0944 + 0.2304 * grade;
    curvature = 68.1137 - 7.6251 * grade;
  }
  return {.low_angle = mirror.r0,
          .critical = std::min(mirror.m, 1.0) * mirror.qc,
          .slope = mirror.alpha,
          .curvature = curvature,
          .cut_off = mirror.m * mirror.qc,
          .sharpness = 2 / std::max(mirror.width, kNarrowestCutOff)};
}

kernel::Coating<double> read_coating(const Arguments& arguments, double m, double alpha) {
  return make_coating(arguments,
                      {arguments.number("R0"), arguments.number("Qc"), alpha, m, arguments.number("W")});
}

kernel::Coating<double> read_coating(const Arguments& arguments) {
  return read_coating(arguments, arguments.number("m"), arguments.number("alpha"));
}

double own_or_common(const Arguments& arguments, const std::string& own, std::string_view common) {
  return arguments.number(own) >= 0 ? arguments.number(own) : arguments.number(common);
}

kernel::FourCoatings<double> read_four_coatings(const Arguments& arguments, const std::string& alpha_prefix) {
  const auto coating = [&](const std::string& wall) {
    return read_coating(arguments, own_or_common(arguments, "m" + wall, "m"),
                        own_or_common(arguments, alpha_prefix + wall, "alpha"));
  };
  return {coating("left"), coating("right"), coating("top"), coating("bottom")};
}

kernel::Curve<double> read_reflectivity(const Arguments& arguments, std::string_view name, Column value,
                                        Column place) {
  constexpr double kHighestMeasured = 2;  // Noise takes a measurement a little above 1, but not this far.
  if (arguments.text(name).empty()) return {};
  const TabulatedFunction curve = read_function(arguments, name, place, value);
  const auto highest = std::ranges::max_element(curve.y);
  if (*highest > kHighestMeasured) {
    arguments.refuse(
        name, located({curve.table.path, curve.table.lines[highest - curve.y.begin()]},
                      fmt::format("the reflectivity is {}. Give fractions of 1, not percent.", *highest)));
  }
  return make_curve(arguments.pools(), curve.x, curve.y);
}

void note_gravity_in_guide(const Arguments& arguments) {
  if (arguments.gravity())
    arguments.correct_mcstas("whose plain guides do not follow a falling ray to the wall that it meets");
}

}  // namespace psim
