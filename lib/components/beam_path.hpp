// An instrument may have branches, so a component need not get its beam from the one before it in the file.
#pragma once

#include <vector>

#include "lib/base/placement.hpp"
#include "lib/components/component_type.hpp"

namespace psim {

struct PlacedComponent {
  Placement placement;
  Role role = Role::kMarker;
  bool is_in_beam = false;  // An Arm, or a component that is switched off, may stand anywhere.
};

struct BeamPlace {
  int after = -1;       // The beam comes from the component of this index. A source has none.
  double distance = 0;  // m, along the beam from the source
};

// Works the beam's way out from the components' places alone.
std::vector<BeamPlace> follow_beam(const std::vector<PlacedComponent>& components);

}  // namespace psim
