#pragma once

#include "lib/components/drawing/outline.hpp"
#include "lib/components/volumes/solids.hpp"

namespace psim::volumes {

// Draws a solid without its quarter at negative x and z, so that what it holds can be seen.
void draw_cut_open(const kernel::PlacedSolid<double>& solid, const Pools& pools, draw::Outline& outline);

}  // namespace psim::volumes
