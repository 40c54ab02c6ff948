#include "lib/components/diffraction/debye_lines.hpp"

#include <map>

#include "lib/components/samples/transport.hpp"
#include "lib/data/lookup.hpp"

namespace psim {

kernel::DebyeLines<double> make_debye_lines(Pools& pools, const std::vector<PowderLine>& lines,
                                            double cell_volume, double packing) {
  std::map<std::pair<double, double>, double> by_q_and_width;
  for (const PowderLine& line : lines) {
    if (line.multiplicity * line.f2 * packing > 0)
      by_q_and_width[{line.q, line.width}] += line.multiplicity * line.f2;
  }
  std::vector<PowderLine> joined;
  joined.reserve(by_q_and_width.size());
  for (const auto& [key, f2] : by_q_and_width)
    joined.push_back({.q = key.first, .multiplicity = 1, .f2 = f2, .width = key.second});
  return make_each_debye_line(pools, joined, cell_volume, packing);
}

kernel::DebyeLines<double> make_each_debye_line(Pools& pools, const std::vector<PowderLine>& lines,
                                                double cell_volume, double packing) {
  using kernel::kPi;
  std::vector<double> edges, strengths, widths;
  for (const PowderLine& line : lines) {
    const double barns_times_k2 = 4 * kPi * kPi * kPi * line.multiplicity * line.f2 / (cell_volume * line.q);
    edges.push_back(line.q * kernel::kSpeedPerWavenumber / 2);
    strengths.push_back(packing * macroscopic_cross_section(barns_times_k2, cell_volume) /
                        kernel::square(kernel::kWavenumberPerSpeed));
    widths.push_back(line.width);
  }
  if (std::ranges::none_of(widths, [](double width) { return width > 0; })) widths.clear();
  return {pools.add(edges), make_cumulative(pools, strengths), pools.add(widths)};
}

}  // namespace psim
