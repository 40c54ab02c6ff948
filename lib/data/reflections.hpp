// Lists of Bragg reflections (.laz, .lau, .hkl), read from a Table. docs/data-files.md describes them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "lib/data/table.hpp"

namespace psim {

// What a header says of the material. 0 where it is silent.
struct MaterialHeader {
  MaterialHeader() = default;
  explicit MaterialHeader(const Header& header);

  double cell_volume = 0;                               // angstrom^3
  double formula_units = 0;                             // in one cell
  double absorption = 0, incoherent = 0, coherent = 0;  // barn for one formula unit; absorption at 2200 m/s
  double density = 0, molar_mass = 0;                   // g/cm^3, and g/mol of formula units
  double melting_point = 0;                             // K
  double debye_waller = 0, line_width = 0;              // for all lines; the width is of delta d / d
  std::array<double, 3> cell_lengths{}, cell_angles{};  // angstrom, and degrees
};

// In angstrom^3, from a density in g/cm^3 and a molar mass in g/mol.
constexpr double volume_of_formula_unit(double density, double molar_mass) {
  return molar_mass / (density * 0.602214199);
}

struct PowderLine {
  double q;             // 2 pi / d, in 1/angstrom
  double multiplicity;  // the number of reflections for which the row stands
  double f2;            // |F|^2 of one cell, in the file's unit: barn or fm^2
  // Negative where the list has no such column.
  double debye_waller = -1, width = -1;
  double strain = 0;  // delta d / d; not yet applied to q
};

struct PowderList {
  std::vector<PowderLine> lines;  // by rising q
  // Of a crystal's list: whether it lacks Friedel mates or equivalent reflections, and whether some family is
  // other than a block of j rows with one |F|^2 above 0.
  bool has_gaps = false, is_irregular = false;
};

// `format` gives the columns, from 1, of j, d, F2, DW, Dd, 1/2d, q, F and strain, or 0 for none; the header's
// column_ keys override it.
PowderList read_powder_list(const Table& table, std::span<const double> format = {});

struct LatticeReflection {
  double h, k, l;
  double f2;                // as in PowderLine
  double multiplicity = 1;  // as the row states it
  double spacing = 0;       // in angstrom; 0 where the list has no such column
};

// One for each row, without the origin.
std::vector<LatticeReflection> read_lattice_reflections(const Table& table);

}  // namespace psim
