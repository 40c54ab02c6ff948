#pragma once

#include <optional>
#include <vector>

#include "lib/chain/chain.hpp"
#include "lib/components/drawing/drawing.hpp"

namespace psim {

// Returns a drawing for each link. Given `only`, the built-in types of that role alone get outlines.
std::vector<draw::Drawing> draw_components(const Chain& chain, std::optional<Role> only = std::nullopt);

}  // namespace psim
