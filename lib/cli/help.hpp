#pragma once

#include <string>
#include <vector>

#include "lib/cli/command.hpp"

namespace psim {

std::string general_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

}  // namespace psim
