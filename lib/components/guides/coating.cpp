#include "lib/components/guides/coating.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/data/lookup.hpp"
#include "lib/data/table.hpp"

namespace psim {

ParameterTypes coating_parameters(const CoatingDefaults& defaults) {
  using enum Domain;
  return {
      {"R0", "1", defaults.r0, kNonNegative, "Reflectivity below the critical edge"},
      {"Qc", "1/angstrom", defaults.qc, kNonNegative, "Critical edge of m = 1"},
      {"alpha", "angstrom", defaults.alpha, kAny, "Fall of the reflectivity with q, above the critical edge"},
      {"m", "1", defaults.m, kNonNegative, "Cut-off, in units of Qc; 0 absorbs"},
      {"W", "1/angstrom", 0.003, kNonNegative,
       "Width of the cut-off. With W = 0 and alpha = 0, both follow from m"},
      {"reflect", "", "", kFile, "Table of reflectivity against q in 1/angstrom, in place of the formula"},
  };
}

kernel::Coating<double> read_coating(const Arguments& arguments, double m, double alpha) {
  constexpr double kNarrowestCutOff = 1e-12;  // stands for W = 0, and keeps the arithmetic finite
  const double qc = arguments.number("Qc");
  double width = arguments.number("W");
  double curvature = 0;
  if (m == 0 || qc == 0) return {};
  if (width == 0 && alpha == 0) {
    // H. Jacobsen's fit to measured supermirrors, with McStas 3.7's coefficients.
    m = 0.9853 * m + 0.1978;
    const double grade = 0.9853 * m - 0.7875;
    width = 0.0022 - 0.0002 * grade;
    alpha = 5.0944 + 0.2304 * grade;
    curvature = 68.1137 - 7.6251 * grade;
  }
  return {.low_angle = arguments.number("R0"),
          .critical = std::min(m, 1.0) * qc,
          .slope = alpha,
          .curvature = curvature,
          .cut_off = m * qc,
          .sharpness = 2 / std::max(width, kNarrowestCutOff)};
}

kernel::Curve<double> read_reflectivity(const Arguments& arguments, std::string_view name) {
  constexpr double kHighestMeasured = 2;  // noise takes a measurement a little above 1, but not this far
  if (arguments.text(name).empty()) return {};
  const auto& curve = arguments.read<TabulatedFunction>(name);
  const auto highest = std::max_element(curve.y.begin(), curve.y.end());
  if (*highest > kHighestMeasured) {
    arguments.refuse(
        name, located({curve.table.path, curve.table.lines[highest - curve.y.begin()]},
                      fmt::format("the reflectivity is {}. Give fractions of 1, not percent.", *highest)));
  }
  return make_curve(arguments.pools(), curve.x, curve.y);
}

}  // namespace psim
