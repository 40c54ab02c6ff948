// What a tabulated moderator emits, whichever file it came from, and the kernel that draws from it.
#pragma once

#include <vector>

#include "lib/components/arguments.hpp"

namespace psim {

// A stretch over which a density is straight.
struct Trapezoid {
  double low = 0, high = 0;
  double weight = 0;  // its area
  double tilt = 0;    // the density runs from 1 - tilt to 1 + tilt times its mean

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

// In meV.
struct EnergyRange {
  double low = 0, high = 0;
};

struct Emission {
  struct Band {
    Trapezoid energies;  // meV. Its weight is in the file's unit
    std::size_t pulse;   // which has some weight, if the band has
  };

  std::vector<Band> bands;                     // they may overlap
  std::vector<std::vector<Trapezoid>> pulses;  // s. Only their shapes matter
  EnergyRange covered;                         // the part of the range asked for that the file has
};

// A moderator's face, and the rectangle parallel to it that rays are aimed at. In metres.
struct ModeratorView {
  double width = 0, height = 0;
  double distance = 0;
  double focus_width = 0, focus_height = 0;

  // Of the lines from the one to the other, the mean of 1 / length^2.
  double mean_inverse_square() const;
};

struct TabulatedSource {
  ModeratorView view;
  double scale = 1;             // from the bands' weights to n/s
  bool dims_obliquely = false;  // by the square of the cosine to z
  double flown = 0;             // m, from the moderator to the face
};

// `file_parameter` takes the blame where the emission does not fill the range that was asked for.
Kernel make_tabulated_moderator(const Arguments& arguments, const TabulatedSource& source,
                                const Emission& emission, const EnergyRange& range,
                                std::string_view file_parameter);

}  // namespace psim
