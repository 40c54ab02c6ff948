#include "lib/data/sqw_file.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace psim {
namespace {

bool is_one_row_or_column(const Table& table) { return table.rows() == 1 || table.columns == 1; }

// Puts the axis in rising order, and returns whether it was falling.
bool make_rising(Table& axis, std::string_view name) {
  std::vector<double>& values = axis.values;
  if (!is_one_row_or_column(axis) || values.size() < 2) {
    axis.refuse(0, fmt::format("the {} axis must be one row or column of two numbers or more. Elastic "
                               "scattering can be given as columns of q and S(q).",
                               name));
  }
  const bool falls = values.front() > values.back();
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] == values[i - 1] || (values[i] < values[i - 1]) != falls) {
      axis.refuse(i / axis.columns,
                  fmt::format("the {} axis has {} after {}. Sort it, and give each value once.", name,
                              values[i], values[i - 1]));
    }
  }
  if (falls) std::ranges::reverse(values);
  return falls;
}

}  // namespace

SqwFile::SqwFile(const DataFile& file) {
  std::vector<Table> blocks = TableBlocks(file).blocks;
  if (blocks.size() == 1 || !is_one_row_or_column(blocks[0]) || blocks[0].header.mentions("column_")) {
    table = blocks.size() == 1 ? std::move(blocks[0]) : Table(file);
    return;
  }
  if (blocks.size() != 3) {
    blocks[std::min<std::size_t>(blocks.size() - 1, 3)].refuse(
        0, fmt::format("the file has {} blocks of numbers. Give the q axis, the energy axis and the matrix, "
                       "with comments between them and none within.",
                       blocks.size()));
  }
  const bool q_falls = make_rising(blocks[0], "q"), energy_falls = make_rising(blocks[1], "energy");
  q = std::move(blocks[0].values);
  energy = std::move(blocks[1].values);
  if (q.front() < 0)
    blocks[0].refuse(0, "q is negative here. Put the q axis first, and the energy axis second.");
  table = std::move(blocks[2]);
  table.header = std::move(blocks[0].header);
  if (table.rows() != q.size() || table.columns != energy.size()) {
    table.refuse(0,
                 fmt::format("the matrix has {} rows of {} numbers. Give a row for each of the {} values of "
                             "q, with a number for each of the {} energies.",
                             table.rows(), table.columns, q.size(), energy.size()));
  }
  if (q_falls) std::ranges::reverse(table.values);
  if (q_falls == energy_falls) return;
  for (auto row = table.values.begin(); row != table.values.end(); row += std::ssize(energy))
    std::reverse(row, row + std::ssize(energy));
}

}  // namespace psim
