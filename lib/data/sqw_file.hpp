// An SqwFile holds S(q, w), S(q) or powder lines, as docs/data-files.md describes.
#pragma once

#include <vector>

#include "lib/data/table.hpp"

namespace psim {

struct SqwFile {
  explicit SqwFile(const DataFile& file);

  // A file that is no matrix is a list of S(q) or of powder lines, whose columns have yet to be picked out.
  bool is_matrix() const { return !q.empty(); }

  Table table;  // This is the list, or the matrix with a row for each q. It has the file's first header.
  // q is in 1/angstrom, and energy is the neutron's loss in meV. Both rise, and have two values or more.
  std::vector<double> q, energy;
};

}  // namespace psim
