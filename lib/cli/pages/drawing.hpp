#pragma once

#include "lib/chain/drawings.hpp"
#include "lib/cli/pages/channel.hpp"

namespace psim::pages {

using draw::Drawing;
using draw::Gate;
using draw::Line;

}  // namespace psim::pages
