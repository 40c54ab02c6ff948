// Works out how the volumes of one master lie within each other.
#pragma once

#include "lib/components/volumes/declarations.hpp"

namespace psim::volumes {

struct Nesting {
  Placement frame;  // The regions are in this frame, and all lie within `radius` of its origin.
  double radius = 0;
  kernel::Regions<double> regions{};
};

// `active` has the numbers of the master's volumes, and volume active[i] becomes region i + 1. Refuses
// volumes that overlap and have equal priorities.
Nesting nest(const Arguments& master, const std::vector<int>& active);

}  // namespace psim::volumes
