#include "lib/components/xray/optics/coating.hpp"

#include <fmt/core.h>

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

}  // namespace

ParameterTypes coating_parameters(std::string_view coating, double reflectivity) {
  return {{"coating", "", coating, kText, "Formula or table of the material, or a table of reflectivities"},
          kDensityParameter,
          {"R0", "1", reflectivity, kFraction, "Reflectivity, if coating is \"\""}};
}

kernel::XrayCoating<double> read_coating(const Arguments& arguments) {
  const std::string name = arguments.text("coating");
  if (name.empty()) {
    if (!arguments.flag("R0"))
      arguments.object_to("R0", "the mirror reflects nothing. Give R0, or a coating.");
    return {arguments.number("R0")};
  }
  if (name.find('.') != std::string::npos && arguments.files().has(name)) {
    const auto& table = arguments.read<Table>("coating");
    if (table.header.mentions("param=eth"))
      return {.scale = 1, .by_energy_and_angle = grid_of(arguments, table)};
    if (table.header.mentions("param=q") && table.columns > 1)
      return {.scale = 1, .by_transfer = make_curve(arguments.pools(), table.column(0), table.column(1))};
    if (table.header.mentions("param=const")) return {table.values[0]};
    if (table.header.mentions("param=") && !table.header.mentions("param=coating"))
      arguments.refuse(
          "coating",
          "psim reads the tables with param=q or param=eth. For this one, name the type in --use-comp.");
  }
  arguments.correct_mcstas(
      "whose mirrors multiply a ray's weight by Fresnel's amplitude, in place of its square");
  return {.scale = 1, .material = read_optical_constants(arguments, "coating", Needs::kRefraction)};
}

}  // namespace psim::xray
