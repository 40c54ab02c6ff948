// These functions read lists of Bragg reflections (.laz, .lau, .hkl), which docs/data-files.md describes.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "lib/data/table.hpp"

namespace psim {

// A MaterialHeader holds what a header says of the material. A value that it does not give is 0.
struct MaterialHeader {
  MaterialHeader() = default;
  explicit MaterialHeader(const Header& header);

  double cell_volume = 0;    // angstrom^3
  double formula_units = 0;  // This counts those in one cell.
  // These are in barn for one formula unit. The absorption is that at 2200 m/s.
  double absorption = 0, incoherent = 0, coherent = 0;
  double density = 0, molar_mass = 0;       // g/cm^3, and g/mol of formula units
  double melting_point = 0;                 // K
  double debye_waller = 0, line_width = 0;  // These hold for all lines. The width is of delta d / d.
  std::array<double, 3> cell_lengths{}, cell_angles{};  // angstrom, and degrees
};

// Returns the volume in angstrom^3, from a density in g/cm^3 and a molar mass in g/mol.
constexpr double volume_of_formula_unit(double density, double molar_mass) {
  return molar_mass / (density * 0.602214199);
}

struct PowderLine {
  double q;             // This is 2 pi / d, in 1/angstrom.
  double multiplicity;  // The row stands for this many reflections.
  double f2;            // This is |F|^2 of one cell, in the file's unit: barn or fm^2.
  // These are negative if the list has no such column.
  double debye_waller = -1, width = -1;
  double strain = 0;  // This delta d / d is not yet applied to q.
};

struct PowderList {
  std::vector<PowderLine> lines;  // The lines are sorted by rising q.
  // A crystal's list has gaps if it lacks Friedel mates or equivalent reflections. It is irregular if some
  // family is not a block of j rows with one |F|^2 above 0.
  bool has_gaps = false, is_irregular = false;
};

// `format` gives the columns, from 1, of j, d, F2, DW, Dd, 1/2d, q, F and strain, or 0 for none; the header's
// column_ keys override it.
PowderList read_powder_list(const Table& table, std::span<const double> format = {});

struct LatticeReflection {
  double h, k, l;
  double f2;                // This is as in PowderLine.
  double multiplicity = 1;  // This is the multiplicity that the row states.
  double spacing = 0;       // The spacing is in angstrom, or 0 if the list has no such column.
};

// Returns one reflection for each row other than the origin.
std::vector<LatticeReflection> read_lattice_reflections(const Table& table);

}  // namespace psim
