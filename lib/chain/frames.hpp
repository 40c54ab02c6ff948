#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// Turns `reference` about its x axis, then about the new y, then about the new z. The angles are in degrees.
Rotation rotated(const Rotation& reference, const Vector& angles);

// Fills in the chain's start, and each link's gravity and changes of frame. A link that does nothing to any
// ray borrows the frame of the next that does, so that passing it costs nothing.
void connect_frames(Chain& chain);

}  // namespace psim
