// This finds what may come next on a command line. tools/completion.sh asks for it with `psim --complete`.
#pragma once

#include <string>
#include <vector>

#include "lib/cli/command.hpp"

namespace psim {

struct Completion {
  std::string files;  // A bash pattern selects the files to offer. "/" offers only folders, and "" nothing.
  std::vector<std::string> words;
};

// `start` is the text to complete: a whole word, or what follows its '='. `before` is the line as typed, from
// the program's name up to `start`.
Completion complete(const std::vector<Command>& commands, const std::string& before,
                    const std::string& start);

}  // namespace psim
