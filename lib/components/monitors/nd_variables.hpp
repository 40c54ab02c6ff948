// Monitor_nD's options can name these variables.
#pragma once

#include <span>
#include <string_view>

#include "kernels/monitors/quantity.hpp"
#include "lib/base/particle.hpp"

namespace psim::nd {

struct VariableType {
  enum class Kind {
    kPlain,
    kWavevector,  // The value is computed from the velocity.
    kIntensity,   // The value is the weight divided by ncount.
    kCoordinate,  // The default limits come from the monitor's size.
    kDistance,    // The default limits are 0 and the parameter xmax.
    kRayNumber,
    kUser,  // The parameter of the same name says which user variable is read.
    kPixel,
  };

  std::string_view words;  // The spellings are separated by spaces.
  std::string_view name, unit, label;
  // McStas's output has this short name, label and word for its titles.
  std::string_view mccode_name, mccode_label, mccode_word;
  double low = 0, high = 0;  // These are the default limits.
  kernel::Quantity quantity{};
  Kind kind = Kind::kPlain;
};

std::span<const VariableType> variable_types(Particle particle);

// Takes a spelling in lower case. Returns null if no variable has it.
const VariableType* find_variable(std::string_view word, Particle particle = Particle::kNeutron);

}  // namespace psim::nd
