#pragma once

#include <vector>

#include "lib/chain/chain.hpp"
#include "lib/cli/pages/channel.hpp"
#include "lib/components/drawing/drawing.hpp"

namespace psim::pages {

using draw::Drawing;
using draw::Gate;
using draw::Line;

// Returns a drawing for each link.
std::vector<Drawing> draw_components(const Chain& chain);

}  // namespace psim::pages
