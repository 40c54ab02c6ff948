// What may come next on a command line. tools/completion.sh asks for it with `psim --complete`.
#pragma once

#include <string>
#include <vector>

#include "lib/cli/command.hpp"

namespace psim {

struct Completion {
  std::string files;  // a bash pattern for the files to offer, "/" for folders alone, or empty for neither
  std::vector<std::string> words;
};

// `before` is the line as typed, from the program's name up to `start`, which is to be completed. That is a
// whole word, or what follows its '='.
Completion complete(const std::vector<Command>& commands, const std::string& before,
                    const std::string& start);

}  // namespace psim
