#include "lib/components/moderators/ess_fits.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace psim::ess {
namespace {

using ByView = std::array<double, 6>;

// Rises from 0 to 1 about x = 0.
double logistic(double x) { return 1 / (1 + std::exp(-x)); }

// Returns the 1/E flux of neutrons that are still slowing down, which ends about `cutoff` angstrom.
double epithermal(double wavelength, double cutoff) {
  return logistic(2.5 * (cutoff - wavelength)) / wavelength;
}

// The horizontal fits have their own coordinate, in cm, in which a moderator reaches from `left` to `right`.
double fit_coordinate(double place, double left, double right) { return place * (right - left) - 7.16; }

double cold_brightness(double wavelength, int view) {
  constexpr ByView kAmplitude = {5.73745e15, 5.88284e15, 6.09573e15, 6.29116e15, 6.03436e15, 6.02045e15};
  // Parahydrogen turns transparent below its first rotational level, at about 2.5 angstrom.
  const double onset = std::pow(logistic((13 + 5 * view) * (wavelength - 2.53)),
                                0.0478073 + 0.160 * std::exp(-0.45186 * view));
  const double tail = std::exp(-(0.788956 + 0.00854184 * view) * wavelength) +
                      (0.0461868 - 0.0016464 * view) * std::exp(-0.325 * wavelength);
  return (kAmplitude[view] * onset * tail + 8.44e13 * epithermal(wavelength, 2.2)) / 25;
}

double thermal_brightness(double wavelength, int view) {
  const double amplitude = 4.2906e13 + view * (-9.2758e11 + view * (8.02603e11 - view * 1.29523e11));
  const double x = 949.0 / 325 / (wavelength * wavelength);  // This is E / kT at 325 K.
  const double maxwellian = 2 * x * x * std::exp(-x) / wavelength;
  return amplitude * maxwellian * std::pow(wavelength, 0.31107 - 0.0221138 * view) +
         (6.24806e12 - 8.84602e10 * view) * epithermal(wavelength, 0.88);
}

constexpr double kThin = 3;  // The heights are in cm. Both use the thin moderator's lifetimes.
constexpr double kThick = 6;

double cold_lifetime(double wavelength) {
  return 3.00094e-4 *
         (4.15681e-3 * wavelength * wavelength + 0.296212 * std::exp(-0.178408 * kThin) + 0.777496) *
         std::exp(-66.3537 * std::pow(wavelength + 0.9, -8.64455));
}

double thermal_lifetime(double wavelength) {
  return 3e-4 * (1.23048e-2 * wavelength * wavelength + 0.175628 * std::exp(-0.182452 * kThin) + 0.92777) *
         std::exp(-39.109 * std::pow(wavelength + 0.98799, -7.65675));
}

// The profile is a straight line between two soft edges.
double cold_across(double place, int view) {
  constexpr ByView kLevel = {0.980886, 0.974217, 0.981462, 1.01466, 1.11707, 1.16057};
  constexpr ByView kLeftSharpness = {20, 4.75, 5.5, 6.25, 7, 7.75};
  constexpr ByView kRightSharpness = {15, 15, 15, 3.5, 15, 1.9};
  const double left = (-14.9402 + view * (-0.178369 + view * 0.0367007)) * (view == 0 ? 0.95 : 1);
  const double right = (-7.07979 + view * (0.0835695 - view * 0.0546662)) * (view == 5 ? 0.85 : 1);
  const double slope = 0.0146115 + view * (0.00797729 - view * 0.00279541);
  const double x = fit_coordinate(place, left, right);
  return (kLevel[view] + slope * (x + 12)) * logistic(kLeftSharpness[view] * (x - left)) *
         logistic(kRightSharpness[view] * (right - x));
}

// The profile is three straight lines, which blend at a foot and a crest, between two soft edges.
double thermal_across(double place, int view) {
  constexpr ByView kLeft = {-7.15, -7.15, -7.15, -7.15, -8.2, -7.7};
  constexpr ByView kRight = {7.15, 7.15, 7.15, 7.15, 7.5, 8.2};
  constexpr double kSharpness = 8;
  const double foot = -5.54775 + 0.492804 * view;
  const double at_foot = 0.821885 + 0.00914832 * view;
  const double crest = view == 5 ? -2.55 : -0.265929 - 0.711477 * view;
  const double at_crest = view == 5 ? 1.23 : 1.31108 - 0.00698647 * view;
  const double x = fit_coordinate(place, kLeft[view], kRight[view]);
  const double past_foot = logistic(kSharpness * (x - foot));
  const double past_crest = logistic(kSharpness * (x - crest));
  const double level =
      (1 - past_foot) * (at_foot - 0.035 * (x - foot)) +
      past_foot * (1 - past_crest) * std::lerp(at_foot, at_crest, (x - foot) / (crest - foot)) +
      past_crest * (at_crest + (0.00807125 * view - 0.0817358) * (x - crest));
  return level * logistic(kSharpness * (x - kLeft[view])) * logistic(kSharpness * (kRight[view] - x));
}

double cold_up_thin(double y) {
  return std::cosh(0.35 * y) * logistic(30 * (kThin / 2 - y)) * logistic(30 * (kThin / 2 + y));
}

double thermal_up_thin(double y) {
  const double beyond_plateau = std::max(std::abs(y) - (kThin / 2 - 0.105), 0.0) / 0.372;
  return 1.005 * std::exp(-beyond_plateau * beyond_plateau);
}

// The thick moderators are dimmer by the ratios of the ESS's baseline of April 2015.
double cold_up_thick(double y) {
  const double to_top = (kThick / 2 - y) / std::sqrt(kThick);
  const double to_bottom = (kThick / 2 + y) / std::sqrt(kThick);
  const double area = (0.36434 * kThick + 2.53796) * kThick - 0.107774;
  return 10.1 / 16 * kThick / area * (std::exp(0.7 * to_top) + std::exp(0.7 * (to_bottom - kThick / 20))) *
         std::expm1(-50 * to_top) * std::expm1(-50 * to_bottom);
}

double thermal_up_thick(double /*y*/) { return 6.2 / 9; }

}  // namespace

int nearest_view(double degrees) { return std::clamp(static_cast<int>(std::ceil(degrees / 10)) - 1, 0, 5); }

const ModeratorFit kCold{cold_brightness, cold_lifetime, cold_across, cold_up_thin, cold_up_thick};
const ModeratorFit kThermal{thermal_brightness, thermal_lifetime, thermal_across, thermal_up_thin,
                            thermal_up_thick};

}  // namespace psim::ess
