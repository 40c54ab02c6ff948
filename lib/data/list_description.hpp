// The comments of a list of reflections may describe its unit and its crystal in words.
#pragma once

#include <optional>
#include <vector>

#include "lib/data/crystal_structure.hpp"
#include "lib/data/files.hpp"

namespace psim {

struct ListDescription {
  explicit ListDescription(const DataFile& file);

  // This is 1 if |F|^2 is said to be in barn, and 0.01 for fm^2.
  std::optional<double> barns_per_f2;
  // The lines CELL, SPCGRP and ATOM give one structure for each possible origin. Every site counts as full.
  std::vector<CrystalStructure> structures;
};

}  // namespace psim
