// These are the options of the commands that write an HTML page.
#pragma once

#include "lib/cli/options.hpp"

namespace psim {

Options plot_options();
Options view_options();

}  // namespace psim
