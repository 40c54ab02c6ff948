// The syntax of the Crystallographic Information File, version 1.1.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lib/data/files.hpp"

namespace psim {

struct CifValue {
  std::string text;
  int line = 0;

  bool is_known() const { return text != "?" && text != "."; }
};

// The values of each tag: one, or a loop's column. Tags are in lower case, with _ in place of a full stop.
using CifBlock = std::map<std::string, std::vector<CifValue>>;

std::vector<CifBlock> read_cif_blocks(const DataFile& file);

}  // namespace psim
