#include "lib/components/xray/optics/coating.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <regex>

#include "lib/components/xray/material.hpp"
#include "lib/data/lookup.hpp"

namespace psim::xray {
namespace {

// Each row has one energy, and each column one angle.
kernel::Grid<double> grid_of(const Arguments& arguments, const Table& table) {
  const auto axis = [&](const std::string& name, std::size_t points) {
    const std::optional<double> low = table.header.number(name + "_min"),
                                high = table.header.number(name + "_max");
    if (!low || !high || (points > 1 && !(*low < *high)))
      arguments.refuse("coating", fmt::format("its header needs {0}_min= and a larger {0}_max=.", name));
    return evenly_spaced(*low, *high, points);
  };
  return make_grid(arguments.pools(), axis("E", table.rows()), axis("theta", table.columns), table.values);
}

// The first column is q. The others are for these energies if there are as many, and otherwise only one
// counts.
kernel::Grid<double> grid_by_transfer(const Arguments& arguments, const Table& table,
                                      std::vector<double> energies) {
  const std::vector<double> transfers = table.column(0);
  if (table.columns < 2 || std::ranges::adjacent_find(transfers, std::greater_equal()) != transfers.end())
    arguments.refuse("coating", "each row needs a reflectivity, and a larger q than the row before.");
  if (energies.size() + 1 != table.columns) energies = {0};
  std::vector<double> values;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t column = 1; column <= energies.size(); ++column) values.push_back(table.at(row, column));
  }
  return make_grid(arguments.pools(), transfers, energies, values);
}

// A table of reflectivities names its kind, as in "# param=eth".
std::string kind_of(const Table& table) {
  const std::string header = boost::to_lower_copy(table.header.text().substr(0, 10000));
  std::smatch found;
  return std::regex_search(header, found, std::regex(R"(param {0,9}= {0,9}([a-z]{1,20}))")) ? found.str(1)
                                                                                            : "";
}

}  // namespace

ParameterTypes coating_parameters(std::string_view coating, double reflectivity) {
  return {{"coating", "", coating, kText, "Formula or table of the material, or a table of reflectivities"},
          kDensityParameter,
          {"R0", "1", reflectivity, kFraction, "Reflectivity, if coating is \"\""}};
}

kernel::XrayCoating<double> read_coating(const Arguments& arguments, const std::vector<double>& energies) {
  const std::string name = arguments.text("coating");
  if (name.empty()) {
    if (!arguments.flag("R0"))
      arguments.object_to("R0", "the mirror reflects nothing. Give R0, or a coating.");
    return {arguments.number("R0")};
  }
  if (name.find('.') != std::string::npos && arguments.files().has(name)) {
    const auto& table = arguments.read<Table>("coating");
    const std::string kind = kind_of(table);
    if (kind == "eth") return {.scale = 1, .by_energy_and_angle = grid_of(arguments, table)};
    if (kind == "q") return {.scale = 1, .by_transfer = grid_by_transfer(arguments, table, energies)};
    if (kind.starts_with("const")) return {table.values[0]};
    if (!kind.empty() && kind != "coating")
      arguments.refuse(
          "coating",
          "psim reads the tables with param=q or param=eth. For this one, name the type in --use-comp.");
  }
  arguments.correct_mcstas(
      "whose mirrors multiply a ray's weight by Fresnel's amplitude, in place of its square");
  return {.scale = 1, .material = read_optical_constants(arguments, "coating", Needs::kRefraction)};
}

}  // namespace psim::xray
