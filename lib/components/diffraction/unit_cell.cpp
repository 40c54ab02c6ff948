#include "lib/components/diffraction/unit_cell.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace psim {
namespace {

// A length or angle that is 0 repeats the one before it. The lattice lies as in McStas: the first length
// along z, and the second in the y-z plane. McStas calls those vectors b and a, which is followed only where
// that leaves the cell as it is.
CellVectors cell_from_lengths(std::array<double, 3> lengths, std::array<double, 3> degrees) {
  if (degrees[0] == 0) degrees[0] = 90;
  for (int i = 1; i < 3; ++i) {
    if (lengths[i] == 0) lengths[i] = lengths[i - 1];
    if (degrees[i] == 0) degrees[i] = degrees[i - 1];
  }
  CellVectors cell = cell_with(lengths, degrees);
  if (lengths[0] == lengths[1] && degrees[0] == degrees[1]) std::swap(cell[0], cell[1]);
  return cell;
}

CellVectors read_cell_as_given(const Arguments& arguments, const MaterialHeader& header) {
  const CellVectors given{arguments.vector("a"), arguments.vector("b"), arguments.vector("c")};
  const bool has_a = length(given[0]) > 0, has_b = length(given[1]) > 0, has_c = length(given[2]) > 0;
  std::array<double, 3> degrees{arguments.number("aa"), arguments.number("bb"), arguments.number("cc")};
  if (has_a && has_b && has_c) {
    if (degrees != std::array<double, 3>{})
      arguments.warn("the three vectors fix the cell, so aa, bb and cc have no effect.");
    return given;
  }
  if (has_b || has_c || arguments.flag("recip_cell")) {
    arguments.refuse(
        "the cell lacks a vector. Give all of a, b and c; or none of them and no recip_cell, for the list's "
        "cell.");
  }
  for (int i = 0; i < 3; ++i) {
    if (degrees[i] == 0) degrees[i] = header.cell_angles[i];
  }
  if (has_a) {
    arguments.warn(
        fmt::format("a is the only vector, so every edge of the cell is {:.6g} angstrom; its direction and "
                    "the list's lengths have no effect. Give b and c too, or no vector for the list's cell.",
                    length(given[0])));
    return cell_from_lengths({length(given[0]), 0, 0}, degrees);
  }
  if (header.cell_lengths[0] <= 0) {
    arguments.refuse(
        "the crystal has no cell. Give the vectors ax to cz, or a list with a line '# lattice_a 4.05'.");
  }
  if (header.cell_lengths[1] != 0 && header.cell_lengths[1] != header.cell_lengths[0])
    arguments.correct_mcstas("whose Single_crystal exchanges h with k in a cell that it takes from a list");
  return cell_from_lengths(header.cell_lengths, degrees);
}

}  // namespace

UnitCell read_unit_cell(const Arguments& arguments, const MaterialHeader& header) {
  const CellVectors given = read_cell_as_given(arguments, header);
  if (!(volume_of(given) > 1e-9 * length(given[0]) * length(given[1]) * length(given[2]))) {
    arguments.refuse(
        "the cell has no volume. Give vectors that do not lie in a plane, or angles that a cell can have.");
  }
  if (arguments.flag("recip_cell")) return {reciprocal_of(given), given};
  const auto is_set = [&](const char* name) { return arguments.flag(name); };
  return {given, reciprocal_of(given),
          std::ranges::none_of(std::array{"ax", "ay", "az", "aa", "bb", "cc"}, is_set)};
}

}  // namespace psim
