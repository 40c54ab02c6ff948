// plotly.js and the files of web/, which cmake/EmbedPages.cmake puts in the program.
#pragma once

#include <span>
#include <string_view>

namespace psim::pages {

struct WebFile {
  std::string_view name;  // such as "plot/main.js"
  std::string_view text;
};

// plotly.js first, then by name.
std::span<const WebFile> web_files();

}  // namespace psim::pages
