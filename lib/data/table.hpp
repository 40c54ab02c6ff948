// Tables of numbers in McStas's free format. docs/data-files.md describes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/data/column_names.hpp"
#include "lib/data/files.hpp"
#include "lib/data/header.hpp"

namespace psim {

// One row or more, all of one length. Rows and columns count from 0 here, and from 1 in messages.
struct Table {
  Table() = default;
  // All the file's rows, whatever comments stand between them.
  explicit Table(const DataFile& file);

  std::size_t rows() const { return lines.size(); }
  double at(std::size_t row, std::size_t column) const { return values[row * columns + column]; }
  // An InputError if the table has too few.
  std::vector<double> column(std::size_t index) const;

  [[noreturn]] void refuse(std::size_t row, std::string_view reason) const;

  std::string path;
  Header header;
  std::string title;  // the last comment or title before the first row
  int title_line = 0;
  std::size_t columns = 0;
  std::vector<double> values;  // row after row
  std::vector<int> lines;      // of the file, for each row
};

// A file of several tables, such as the two axes and the matrix of an S(q, w). Any comment or title ends one,
// and belongs to the header of the next.
struct TableBlocks {
  explicit TableBlocks(const DataFile& file);

  std::vector<Table> blocks;  // one or more
};

// A function given by two columns of a table: see find_curve_columns. The rows may come in any order, and two
// in a row at the same x make a step.
struct TabulatedFunction {
  explicit TabulatedFunction(const DataFile& file);
  TabulatedFunction(const Table& source, Column place, Column value);

  const Table& table;
  CurveColumns columns;
  std::vector<double> x, y;
};

}  // namespace psim
