// The variables that Monitor_nD's options can name.
#pragma once

#include <span>
#include <string_view>

#include "kernels/monitors/quantity.hpp"

namespace psim::nd {

struct VariableType {
  enum class Kind {
    kPlain,
    kWavevector,  // from the velocity
    kIntensity,   // the weight, divided by ncount
    kCoordinate,  // its default limits come from the monitor's size
    kDistance,    // its default limits are 0 and the parameter xmax
    kRayNumber,
    kUser,  // its name is that of the parameter which names the user variable
    kPixel,
  };

  std::string_view words;  // its spellings, between spaces
  std::string_view name, unit, label;
  double low = 0, high = 0;  // default limits
  kernel::Quantity quantity{};
  Kind kind = Kind::kPlain;
};

std::span<const VariableType> variable_types();

// By a spelling in lower case; null if there is none.
const VariableType* find_variable(std::string_view word);

}  // namespace psim::nd
