// This header describes what a tabulated moderator emits, whichever file it came from, and makes its kernel.
#pragma once

#include <vector>

#include "lib/components/arguments.hpp"

namespace psim {

// A Trapezoid is a range over which a density is linear.
struct Trapezoid {
  double low = 0, high = 0;
  double weight = 0;  // The weight is the area.
  double tilt = 0;    // The density runs from 1 - tilt to 1 + tilt times its mean.

  static Trapezoid between(double low, double high, double at_low, double at_high) {
    const double sum = at_low + at_high;
    return {low, high, sum / 2 * (high - low), sum > 0 ? (at_high - at_low) / sum : 0};
  }
};

inline double weight_of(const std::vector<Trapezoid>& parts) {
  double sum = 0;
  for (const Trapezoid& part : parts) sum += part.weight;
  return sum;
}

// The limits are in meV.
struct EnergyRange {
  double low = 0, high = 0;
};

struct Emission {
  struct Band {
    Trapezoid energies;  // The limits are in meV, and the weight is in the file's unit.
    std::size_t pulse;   // This pulse has some weight if the band has.
  };

  std::vector<Band> bands;                     // The bands may overlap.
  std::vector<std::vector<Trapezoid>> pulses;  // Times are in seconds, and only the shapes matter.
  EnergyRange covered;                         // The file has this part of the range that was asked for.
};

// A view is a moderator's face and the parallel rectangle that rays are aimed at. Lengths are in metres.
struct ModeratorView {
  double width = 0, height = 0;
  double distance = 0;
  double focus_width = 0, focus_height = 0;

  // Returns the mean of 1 / length^2 over the lines from the face to the rectangle.
  double mean_inverse_square() const;
};

struct TabulatedSource {
  ModeratorView view;
  double scale = 1;             // This converts the bands' weights to n/s.
  bool dims_obliquely = false;  // The weight falls as the square of the cosine to z.
  double flown = 0;             // Rays have flown this many metres from the moderator to the face.
};

// A refusal names `file_parameter` if the emission has no neutrons in the range.
Kernel make_tabulated_moderator(const Arguments& arguments, const TabulatedSource& source,
                                const Emission& emission, const EnergyRange& range,
                                std::string_view file_parameter);

}  // namespace psim
