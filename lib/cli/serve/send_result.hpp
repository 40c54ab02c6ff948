#pragma once

#include "lib/cli/serve/channel.hpp"
#include "lib/results/export/result_source.hpp"

namespace psim::serve {

// Sends the overview, and then each point with the bins and events of these monitors. No names mean all.
void send_result(Channel& channel, const ResultSource& source, const std::vector<std::string>& monitors);

}  // namespace psim::serve
