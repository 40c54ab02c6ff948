#include "lib/data/reflections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lib/data/equivalents.hpp"

namespace psim {
namespace {

using HeaderKeys = std::initializer_list<std::string_view>;

double first_setting(const Header& header, HeaderKeys keys, double otherwise = 0) {
  for (const std::string_view key : keys) {
    if (const double value = header.number(key).value_or(0); value != 0) return value;
  }
  return otherwise;
}

// The result is empty if neither the header nor `otherwise` gives the column a number.
std::vector<double> keyed_column(const Table& table, HeaderKeys keys, double otherwise) {
  const double number = first_setting(table.header, keys, otherwise);
  if (number == 0) return {};
  if (number < 1 || number != std::floor(number) || number > static_cast<double>(table.columns)) {
    table.refuse(0,
                 fmt::format("{} is {}, but the rows have columns 1 to {}. Put a line '# {} N' above them.",
                             *keys.begin(), number, table.columns, *keys.begin()));
  }
  return table.column(static_cast<std::size_t>(number) - 1);
}

[[noreturn]] void refuse_missing_column(const Table& table, std::string_view what, std::string_view key) {
  throw InputError({table.path},
                   fmt::format("nothing says which column has {}. Put a line '# {} N' above the "
                               "rows, with N counted from 1.",
                               what, key));
}

// Measured intensities can be below 0, and count as 0.
std::vector<double> squared_structure_factors(const Table& table, double f2_column, double f_column) {
  std::vector<double> f2 = keyed_column(table, {"column_F2"}, f2_column);
  for (double& value : f2) value = std::max(value, 0.0);
  if (!f2.empty()) return f2;
  f2 = keyed_column(table, {"column_F"}, f_column);
  if (f2.empty()) refuse_missing_column(table, "the structure factor", "column_F2");
  for (double& value : f2) value *= value;
  return f2;
}

std::vector<double> line_wavenumbers(const Table& table, double d_column, double inverse_column,
                                     double q_column) {
  using std::numbers::pi;
  std::vector<double> q = keyed_column(table, {"column_d"}, d_column);
  for (double& value : q) value = value > 0 ? 2 * pi / value : 0;
  if (q.empty()) q = keyed_column(table, {"column_q"}, q_column);
  if (!q.empty()) return q;
  q = keyed_column(table, {"column_inv2d", "column_1/2d", "column_sintheta/lambda"}, inverse_column);
  if (q.empty()) refuse_missing_column(table, "the d-spacing", "column_d");
  for (double& value : q) value *= 4 * pi;
  return q;
}

// Returns no indices if the list has none. They are in the first three columns if those have no other use.
std::vector<MillerIndices> listed_indices(const Table& table, bool are_first_columns_free) {
  if (!table.header.number("column_h") && !are_first_columns_free) return {};
  const auto h = keyed_column(table, {"column_h"}, 1), k = keyed_column(table, {"column_k"}, 2),
             l = keyed_column(table, {"column_l"}, 3);
  std::vector<MillerIndices> indices;
  indices.reserve(h.size());
  for (std::size_t row = 0; row < h.size(); ++row) indices.push_back({h[row], k[row], l[row]});
  return indices;
}

bool begins_with_indices(const Table& table, std::span<const double> format) {
  const auto is_beyond = [](double column) { return column == 0 || column > 3; };
  for (const char* key : {"column_j", "column_d", "column_q", "column_inv2d", "column_F", "column_F2"}) {
    if (!is_beyond(first_setting(table.header, {key}))) return false;
  }
  const auto is_index = [](double value) { return std::abs(std::remainder(value, 0.5)) < 1e-9; };
  return std::ranges::all_of(format, is_beyond) && table.columns > 3 &&
         std::ranges::all_of(table.column(0), is_index) && std::ranges::all_of(table.column(1), is_index) &&
         std::ranges::all_of(table.column(2), is_index);
}

bool comes_in_blocks(const std::vector<PowderLine>& lines) {
  for (auto first = lines.begin(); first != lines.end();) {
    const auto end = std::find_if(first, lines.end(), [&](const PowderLine& line) {
      return line.multiplicity != first->multiplicity || std::abs(line.q - first->q) > 1e-4 * first->q ||
             std::abs(line.f2 - first->f2) > 1e-4 * first->f2;
    });
    if (first->f2 == 0 || static_cast<double>(end - first) != first->multiplicity) return false;
    first = end;
  }
  return true;
}

// Replaces the multiplicities that the rows state by the numbers of reflections for which they stand.
void count_reflections(PowderList& list, std::span<const MillerIndices> indices) {
  std::vector<ListedFamily> rows;
  rows.reserve(list.lines.size());
  for (const PowderLine& line : list.lines) rows.push_back({line.q, line.multiplicity});
  std::vector<double> counts = reflections_per_row(rows, indices);
  complete_families(rows, counts);
  const bool is_in_blocks = comes_in_blocks(list.lines);
  bool is_recounted = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    is_recounted = is_recounted || counts[row] != rows[row].multiplicity;
    list.lines[row].multiplicity = counts[row];
  }
  const auto lacks_opposite = [&](const MillerIndices& hkl) {
    return std::ranges::find(indices, MillerIndices{-hkl[0], -hkl[1], -hkl[2]}) == indices.end();
  };
  list.is_irregular = is_recounted && !is_in_blocks;
  list.has_gaps = is_recounted && (std::ranges::count(counts, 1.0) != std::ssize(counts) ||
                                   (!indices.empty() && lacks_opposite(indices[0])));
}

}  // namespace

MaterialHeader::MaterialHeader(const Header& header)
    : cell_volume(first_setting(header, {"Vc", "V_0"})),
      formula_units(first_setting(header, {"nb_atoms", "multiplicity"})),
      absorption(first_setting(header, {"sigma_abs", "sigma_a"})),
      incoherent(first_setting(header, {"sigma_inc", "sigma_i"})),
      coherent(first_setting(header, {"sigma_coh"})),
      density(first_setting(header, {"density"})),
      molar_mass(first_setting(header, {"weight"})),
      melting_point(first_setting(header, {"T_m"})),
      debye_waller(first_setting(header, {"DW", "Debye_Waller"})),
      line_width(first_setting(header, {"delta_d_d/d", "Delta_d/d"})),
      cell_lengths{first_setting(header, {"lattice_a"}), first_setting(header, {"lattice_b"}),
                   first_setting(header, {"lattice_c"})},
      cell_angles{first_setting(header, {"lattice_aa"}), first_setting(header, {"lattice_bb"}),
                  first_setting(header, {"lattice_cc"})} {
  const double cells_per_volume = first_setting(header, {"V_rho"});
  if (cell_volume == 0 && cells_per_volume > 0) cell_volume = 1 / cells_per_volume;
  // The first version of NCrystal's exporter gave these for a whole cell.
  if (header.mentions("ncrystal_cfgstr") && first_setting(header, {"ncmat2hklversion"}) < 2 &&
      formula_units > 0) {
    absorption /= formula_units;
    incoherent /= formula_units;
    coherent /= formula_units;
  }
}

PowderList read_powder_list(const Table& table, std::span<const double> format) {
  const auto given = [&](std::size_t index) { return index < format.size() ? format[index] : 0; };
  const std::vector<double> multiplicities = keyed_column(table, {"column_j"}, given(0));
  if (multiplicities.empty()) refuse_missing_column(table, "the multiplicity", "column_j");
  const std::vector<double> q = line_wavenumbers(table, given(1), given(5), given(6));
  const std::vector<double> f2 = squared_structure_factors(table, given(2), given(7));
  const std::vector<double> debye_waller = keyed_column(table, {"column_DW"}, given(3));
  const std::vector<double> widths = keyed_column(table, {"column_Dd"}, given(4));
  const std::vector<double> strains = keyed_column(table, {"column_strain", "column_ppm"}, given(8));
  const std::vector<MillerIndices> all_indices = listed_indices(table, begins_with_indices(table, format));
  PowderList list;
  std::vector<PowderLine>& lines = list.lines;
  std::vector<MillerIndices> indices;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (q[row] < 0 || multiplicities[row] < 0) {
      table.refuse(
          row, "a line's position and multiplicity cannot be negative. Check the numbers of the columns.");
    }
    if (!strains.empty() && strains[row] >= 1e6)
      table.refuse(row, "a strain is in parts per million, and must be below 1e6. Check column_strain.");
    // The origin and the lines that are switched off are skipped.
    if (q[row] == 0 || multiplicities[row] == 0) continue;
    PowderLine& line = lines.emplace_back(PowderLine{q[row], multiplicities[row], f2[row]});
    if (!all_indices.empty()) indices.push_back(all_indices[row]);
    if (!debye_waller.empty()) line.debye_waller = debye_waller[row] > 0 ? debye_waller[row] : 1;
    if (!widths.empty()) line.width = std::max(widths[row], 0.0);
    if (!strains.empty()) line.strain = strains[row] * 1e-6;
  }
  if (lines.empty()) {
    table.refuse(0, "no row has a positive d-spacing and multiplicity. Check the numbers of the columns.");
  }
  count_reflections(list, indices);
  std::ranges::stable_sort(lines, {}, &PowderLine::q);
  return list;
}

std::vector<LatticeReflection> read_lattice_reflections(const Table& table) {
  const std::vector<MillerIndices> indices = listed_indices(table, true);
  const std::vector<double> multiplicities = keyed_column(table, {"column_j"}, 0);
  const std::vector<double> spacings = keyed_column(table, {"column_d"}, 0);
  constexpr double kCrystallographicaColumn = 7;
  const std::vector<double> f2 =
      squared_structure_factors(table, table.header.number("column_F") ? 0 : kCrystallographicaColumn, 0);
  std::vector<LatticeReflection> reflections;
  reflections.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto [h, k, l] = indices[row];
    if (h == 0 && k == 0 && l == 0) continue;
    reflections.push_back({h, k, l, f2[row], multiplicities.empty() ? 1 : std::max(multiplicities[row], 1.0),
                           spacings.empty() ? 0 : spacings[row]});
  }
  return reflections;
}

}  // namespace psim
