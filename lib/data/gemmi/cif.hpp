// The syntax of the Crystallographic Information File, version 1.1.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace psim {

struct CifValue {
  std::string text;
  int line = 0;  // of its tag, or of the start of its loop

  bool is_known() const { return text != "?" && text != "."; }
};

// The values of each tag: one, or a loop's column. Tags are in lower case, with _ in place of a full stop.
using CifBlock = std::map<std::string, std::vector<CifValue>>;

// The path is for messages.
std::vector<CifBlock> read_cif_blocks(const std::string& path, const std::string& text);

}  // namespace psim
