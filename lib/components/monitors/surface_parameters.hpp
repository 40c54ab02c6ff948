#pragma once

#include "lib/components/component_type.hpp"

namespace psim {

// Returns the sizes that nd::read_geometry reads, with this default for xwidth and yheight.
inline ParameterTypes surface_parameters(double side) {
  return {
      {"xwidth", "m", side, kNonNegative, "Width, or the diameter of a round shape"},
      {"yheight", "m", side, kNonNegative, "Height"},
      {"zdepth", "m", 0.0, kNonNegative, "Depth of a box"},
      {"radius", "m", 0.0, kNonNegative, "Radius of a sphere, cylinder or banana"},
      {"xmin", "m", 0.0, kAny, "Lower x bound; the bounds replace xwidth if they differ"},
      {"xmax", "m", 0.0, kAny, "Upper x bound"},
      {"ymin", "m", 0.0, kAny, "Lower y bound; the bounds replace yheight if they differ"},
      {"ymax", "m", 0.0, kAny, "Upper y bound"},
      {"zmin", "m", 0.0, kAny, "Lower z bound; the bounds replace zdepth if they differ"},
      {"zmax", "m", 0.0, kAny, "Upper z bound"},
  };
}

}  // namespace psim
