// cmake/EmbedPages.cmake puts plotly.js and the files of web/ in the program.
#pragma once

#include <span>
#include <string_view>

namespace psim::pages {

struct WebFile {
  std::string_view name;  // An example is "plot/main.js".
  std::string_view text;
};

// Returns plotly.js first, and then the other files by name.
std::span<const WebFile> web_files();

}  // namespace psim::pages
