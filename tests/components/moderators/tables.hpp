// These are small data files in the formats of ISIS and the SNS.
#pragma once

#include <fmt/core.h>

#include <string>

namespace psim::test {

// Bin i, of 10 meV each from 0 to 60 meV, holds (i + 1) * 1e-9 neutrons per proton: the density is (E + 5) *
// 1e-11 per meV. Below 30 meV a quarter of them leave within 10 us, and the rest from 20 to 40 us. Above, all
// leave from 10 to 20 us. The window is 6 cm wide, 8 cm high and 1.5 m away.
inline std::string isis_table(const std::string& line_end = "\n") {
  std::string text;
  const auto line = [&](const std::string& content) { text += content + line_end; };
  for (const char* header :
       {"1tally 5", "c rdum 150 0 0", "c 150 0 8", "c 150 6 8", "c 150 6 0", "c TimeOffset 150"})
    line(header);
  for (int i = 0; i < 6; ++i) {
    const double flux = (i + 1) * 1e-9;
    const double slow = i < 3 ? flux : 0;
    line(fmt::format(" energy bin: {}e-8 to {}e-8", i, i + 1));
    line("cosine: 1");
    line("  time");
    line("0 0 (0)");
    line(fmt::format("1000 {:g} (0)", slow / 4));
    line(fmt::format("2000\t{:g} (0)", flux - slow));
    line(fmt::format("4000 {:g} (0)", slow * 3 / 4));
    line(fmt::format("  total {:g} (0)", flux));
  }
  return text;
}

// The table has 1, 3 and 2 times 1e9 per meV, at 10, 20 and 40 meV. The pulse at 10 meV is a triangle from 0
// to 20 us, that at 20 meV one from 20 to 40 us, and at 40 meV no neutron was scored.
inline std::string sns_table() {
  std::string text = "## spectrum\n0.01 2.86 1e12 0\n0.02 2.02 3e12 0\n0.04 1.43 2e12 0\n## pulses\n";
  for (const int energy : {10, 20, 40}) {
    for (int time = 0; time <= 40; time += 10) {
      text += fmt::format("{} {}e-3 {} 0\n", time, energy, time == 2 * energy - 10 ? 7 : 0);
    }
    text += "\n\n";
  }
  return text;
}

}  // namespace psim::test
