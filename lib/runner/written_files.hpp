#pragma once

#include <string>

#include "lib/components/compiled/image.hpp"
#include "lib/runner/request.hpp"

namespace psim {

// Puts the files that compiled code has written in the output's folder, with `ending` after each stem. A file
// that is there already is replaced only with --force; otherwise the new one gets a number.
void deliver_written_files(const compiled::Image& image, const RunRequest& request, const std::string& ending,
                           const std::vector<std::string>& inputs);

}  // namespace psim
