#include "lib/components/inelastic/elastic_bands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/data/reflections.hpp"

namespace psim {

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

std::vector<ElasticBand> powder_bands(const Arguments& arguments, const Table& table, double number_density) {
  const bool in_barns = arguments.flag("powder_barns");
  if (in_barns && table.header.mentions("[fm^2]")) {
    arguments.warn(
        fmt::format("{} seems to be in fm^2, but is read as barns. Set powder_barns = 0.", table.path));
  }
  // sigma S(q) = (2 pi)^3 rho j F^2 delta(q - tau) / q^2, which gives PowderN's cross-section.
  const double scale = number_density * std::pow(2 * kernel::kPi, 3) * (in_barns ? 1 : 0.01);
  arguments.correct_mcstas(
      "whose powder lines have 0.633 of their cross-section, as with powder_DW = 0.633 here");
  const double stated = arguments.number("powder_DW") > 0 ? arguments.number("powder_DW")
                                                          : MaterialHeader(table.header).debye_waller;
  const double common_debye_waller = stated > 0 ? stated : 1;
  std::vector<PowderLine> lines;
  for (const PowderLine& line : read_powder_lines(table, arguments.list("powder_format"))) {
    const double f2 =
        line.multiplicity * line.f2 * (line.debye_waller < 0 ? common_debye_waller : line.debye_waller);
    const double width = line.width < 0 ? arguments.number("powder_Dd") : line.width;
    if (lines.empty() || lines.back().q != line.q || lines.back().width != width)
      lines.push_back({.q = line.q, .width = width});
    lines.back().f2 += f2;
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
    const auto q_at = [&](double x) { return line.q * std::max(1 + x * std::max(line.width, 0.0), 1e-6); };
    for (int step = 0; step < steps; ++step) {
      const double low = kReach * (2.0 * step / steps - 1), high = kReach * (2.0 * (step + 1) / steps - 1);
      bands.push_back({q_at(low), q_at(high), scale * line.f2 / line.q * (below(high) - below(low))});
    }
  }
  return bands;
}

}  // namespace psim
