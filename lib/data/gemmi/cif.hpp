// This reads the syntax of the Crystallographic Information File, version 1.1.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace psim {

struct CifValue {
  std::string text;
  int line = 0;  // This is the line of the value's tag, or of the start of its loop.

  bool is_known() const { return text != "?" && text != "."; }
};

// A block maps each tag to one value or a loop's column. Tags are in lower case, with _ for a full stop.
using CifBlock = std::map<std::string, std::vector<CifValue>>;

// The path is used only in messages.
std::vector<CifBlock> read_cif_blocks(const std::string& path, const std::string& text);

}  // namespace psim
