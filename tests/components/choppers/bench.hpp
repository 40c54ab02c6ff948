// This bench sends a beam with a spread in everything at one component at the origin.
#pragma once

#include <algorithm>

#include "tests/components/samples/probes.hpp"

namespace psim::test {

// The beam starts `back` metres before the origin, on a level course `heading` degrees from z. Its wavelength
// varies by the share `band` either way, its course by `fan` and `tilt` degrees, and its time by `span` about
// `start`. `slow`, `wait`, `turn` and `side` tell where a ray lies in those spreads and in the width, from -1
// to 1. `hits` is the component's SCATTERED. `keys` are separated by semicolons.
inline std::string spread_bench(const std::string& type, std::string keys, const std::string& probes) {
  const Settings defaults = {{"lambda0", 4}, {"band", 0}, {"width", 0}, {"height", 0},
                             {"heading", 0}, {"fan", 0},  {"tilt", 0},  {"start", 0},
                             {"span", 0},    {"back", 1}, {"steep", 5}, {"late", 0}};
  std::replace(keys.begin(), keys.end(), ';', '\n');
  return "[instrument]\nuservars = ['slow', 'wait', 'turn', 'side', 'hits']\n" + parameter_table(defaults) +
         beam(1, R"(
  slow = randpm1(); wait = randpm1(); turn = randpm1(); side = randpm1();
  double speed = 2 * PI * K2V / (lambda0 * (1 + band * slow)), bearing = (heading + fan * turn) * DEG2RAD;
  vx = speed * sin(bearing); vy = speed * tilt * DEG2RAD * randpm1(); vz = speed * cos(bearing);
  x = width / 2 * side - back * sin(heading * DEG2RAD);
  y = height / 2 * randpm1();
  z = -back * cos(heading * DEG2RAD);
  t = start + span * wait;
)") + component("part", type, keys + "\nextend = 'hits = SCATTERED;'\n") +
         probes;
}

// Returns the intensity that is left, of 1/s, where the condition holds.
inline Estimate bench_intensity(const std::string& type, const std::string& keys, const RunOptions& settings,
                                const std::string& condition = "1") {
  return run(spread_bench(type, keys, count_where("left", condition)), settings).intensity("left");
}

inline constexpr double kBenchSpeed = 989.00848;  // This is the speed at 4 angstrom, in m/s.

}  // namespace psim::test
