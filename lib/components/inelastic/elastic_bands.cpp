#include "lib/components/inelastic/elastic_bands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/components/diffraction/material.hpp"

namespace psim {
namespace {

// Returns the crystal's own density of cells, however loose the sample. Without a volume it counts as solid.
double cells_per_volume(const Arguments& arguments, const MaterialHeader& header, double number_density) {
  const double volume = parameter_or_header(arguments, "powder_Vc", header.cell_volume);
  if (volume == 0) return number_density;
  const double packing = number_density * volume;
  if (packing > 1.1) {
    arguments.warn(fmt::format(
        "the sample is {:.3g} times as dense as its crystal. Give rho in cells, not atoms: at most {:.4g}.",
        packing, 1 / volume));
  } else if (std::abs(packing - 1) > 0.01) {
    arguments.correct_mcstas("whose powder lines go as the square of rho");
  }
  return 1 / volume;
}

}  // namespace

std::vector<ElasticBand> structure_factor_bands(const Table& table, double threshold) {
  const auto column = [&](std::string_view key, double otherwise) {
    return table.column(
        static_cast<std::size_t>(std::max(table.header.number(key).value_or(otherwise), 1.0)) - 1);
  };
  std::vector<double> q = column("column_q", 1), structure = column("column_Sq", 2);
  if (q.size() < 2) table.refuse(0, "S(q) needs two rows or more.");
  for (std::size_t row = 0; row < q.size(); ++row) {
    if (q[row] < 0 || (row > 0 && q[row] <= q[row - 1]))
      table.refuse(row, "q must rise from row to row, from 0 or more. Sort the rows.");
  }
  std::vector<double> edges = edges_between(q);
  edges[0] = std::max(edges[0], 0.0);
  std::vector<ElasticBand> bands;
  const auto add = [&](double low, double high, double value) {
    if (high > low)
      bands.push_back({low, high, value > threshold ? value * (high * high - low * low) / 2 : 0});
  };
  // Below the table, S falls linearly to 0.
  constexpr int kRampSteps = 32;
  const double step = edges[0] / kRampSteps;
  for (int i = 0; i < kRampSteps && step > 0; ++i)
    add(i * step, (i + 1) * step, structure[0] * (i + 0.5) * step / q[0]);
  for (std::size_t row = 0; row < q.size(); ++row) add(edges[row], edges[row + 1], structure[row]);
  return bands;
}

std::vector<ElasticBand> powder_bands(const Arguments& arguments, std::string_view file_name,
                                      double number_density) {
  const DiffractingMaterial<PowderLine> material =
      read_listed_powder(arguments, {file_name, "powder_barns"}, arguments.read<SqwFile>(file_name).table,
                         arguments.list("powder_format"));
  const LineSettings settings{arguments.number("powder_DW"), std::max(arguments.number("powder_Dd"), 0.0)};
  // sigma S(q) = (2 pi)^3 j F^2 delta(q - tau) / (V q^2), which gives PowderN's cross-section.
  const double scale =
      cells_per_volume(arguments, material.header, number_density) * std::pow(2 * kernel::kPi, 3);
  arguments.correct_mcstas(
      "whose powder lines have 0.633 of their cross-section, as with powder_DW = 0.633 here");
  std::vector<PowderLine> lines;
  for (const PowderLine& line : adjusted_lines(material, settings)) {
    if (lines.empty() || lines.back().q != line.q || lines.back().width != line.width)
      lines.push_back({.q = line.q, .width = line.width});
    lines.back().f2 += line.multiplicity * line.f2;
  }
  // A line with a width is a Gaussian, in steps out to three standard deviations.
  constexpr int kSteps = 24;
  constexpr double kReach = 3;
  const auto below = [](double x) {
    return std::erf(x / std::sqrt(2.0)) / (2 * std::erf(kReach / std::sqrt(2.0)));
  };
  std::vector<ElasticBand> bands;
  for (const PowderLine& line : lines) {
    const int steps = line.width > 0 ? kSteps : 1;
    const auto q_at = [&](double x) { return line.q * std::max(1 + x * line.width, 1e-6); };
    for (int step = 0; step < steps; ++step) {
      const double low = kReach * (2.0 * step / steps - 1), high = kReach * (2.0 * (step + 1) / steps - 1);
      bands.push_back({q_at(low), q_at(high), scale * line.f2 / line.q * (below(high) - below(low))});
    }
  }
  return bands;
}

}  // namespace psim
