#include "lib/components/diffraction/debye_lines.hpp"

#include <map>

#include "lib/components/samples/transport.hpp"
#include "lib/data/lookup.hpp"

namespace psim {

kernel::DebyeLines<double> make_debye_lines(Pools& pools, const std::vector<PowderLine>& lines,
                                            double cell_volume, double packing) {
  using kernel::kPi;
  std::map<std::pair<double, double>, double> by_q_and_width;
  for (const PowderLine& line : lines) {
    const double barns_times_k2 = 4 * kPi * kPi * kPi * line.multiplicity * line.f2 / (cell_volume * line.q);
    const double strength = packing * macroscopic_cross_section(barns_times_k2, cell_volume) /
                            kernel::square(kernel::kWavenumberPerSpeed);
    if (strength > 0) by_q_and_width[{line.q, line.width}] += strength;
  }
  std::vector<double> edges, strengths, widths;
  for (const auto& [key, strength] : by_q_and_width) {
    edges.push_back(key.first * kernel::kSpeedPerWavenumber / 2);
    strengths.push_back(strength);
    widths.push_back(key.second);
  }
  if (std::ranges::none_of(widths, [](double width) { return width > 0; })) widths.clear();
  return {pools.add(edges), make_cumulative(pools, strengths), pools.add(widths)};
}

}  // namespace psim
