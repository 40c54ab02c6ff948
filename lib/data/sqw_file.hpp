// A file of S(q, w), of S(q) or of powder lines. docs/data-files.md describes them.
#pragma once

#include <vector>

#include "lib/data/table.hpp"

namespace psim {

struct SqwFile {
  explicit SqwFile(const DataFile& file);

  // Otherwise it is a list, of S(q) or of powder lines, whose columns have yet to be picked out.
  bool is_matrix() const { return !q.empty(); }

  Table table;  // the list, or the matrix with a row for each q. Its header is the file's first
  // In 1/angstrom, and in meV that the neutron loses. Both rise, and have two values or more.
  std::vector<double> q, energy;
};

}  // namespace psim
