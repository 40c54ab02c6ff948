#pragma once

#include <fmt/core.h>

#include <cmath>

#include "fuzz/property.hpp"
#include "lib/components/moderators/isis_table.hpp"
#include "lib/data/crystal_structure.hpp"
#include "lib/data/list_description.hpp"
#include "lib/data/lookup.hpp"
#include "lib/data/reflections.hpp"
#include "lib/data/sqw_file.hpp"

namespace psim::fuzz {

inline void require_round_trip(const Table& table) {
  require(table.columns > 0 && table.values.size() == table.rows() * table.columns, "a table is a rectangle");
  std::string text;
  for (std::size_t i = 0; i < table.values.size(); ++i) {
    require(std::isfinite(table.values[i]), "a table's numbers are finite");
    text += fmt::format("{}{}", table.values[i], (i + 1) % table.columns == 0 ? "\r\n" : "\t");
  }
  Table again;
  is_accepted([&] { again = Table(DataFile("again", text)); });
  require(again.columns == table.columns && again.values == table.values, "a table reads back as written");
}

// Tries the text as each kind of data file but a mesh.
inline bool try_table(const std::string& text) {
  const DataFile file("data", text);
  Pools pools;
  const auto read_curve = [&] {
    const TabulatedFunction function(file);
    make_curve(pools, function.x, function.y);
  };
  const auto read_matrix = [&] {
    const SqwFile sqw(file);
    if (sqw.is_matrix()) make_grid(pools, sqw.q, sqw.energy, sqw.table.values);
  };
  const bool is_table = is_accepted([&] { require_round_trip(file.as<Table>()); });
  if (is_table) {
    is_accepted(read_curve);
    is_accepted([&] { file.as<ListDescription>(); });
    is_accepted([&] { MaterialHeader{file.as<Table>().header}; });
    is_accepted([&] { read_powder_list(file.as<Table>()); });
    is_accepted([&] { read_lattice_reflections(file.as<Table>()); });
  }
  return is_table + is_accepted(read_matrix) + is_accepted([&] { file.as<CrystalStructure>(); }) +
             is_accepted([&] {
               file.as<IsisTable>().emission({1, 100});
             }) >
         0;
}

}  // namespace psim::fuzz
