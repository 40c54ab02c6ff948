// Compares a component on the bench with what McStas gave there.
#pragma once

#include "tests/components/choppers/bench.hpp"

namespace psim::test {

inline constexpr std::pair<const char*, const char*> kBenchProbes[] = {
    {"all", "1"},
    {"corner", "slow + 0.7 * wait - 0.5 * turn + 0.4 * side > 0.1"},
    {"rising", "fabs(vy) > steep"},
    {"later", "t > late"},
    {"met", "hits > 0"}};

struct BenchReference {
  std::string type, keys;
  Settings beam;
  std::vector<Estimate> intensities;  // There is one for each probe.
};

inline void expect_bench_references(const std::vector<BenchReference>& references) {
  std::string probes;
  for (const auto& [name, condition] : kBenchProbes) probes += count_where(name, condition);
  for (const BenchReference& reference : references) {
    const Outcome outcome =
        run(spread_bench(reference.type, reference.keys, probes), options_with(reference.beam, 50000));
    for (std::size_t i = 0; i < reference.intensities.size(); ++i) {
      EXPECT_TRUE(agrees(outcome.intensity(kBenchProbes[i].first), reference.intensities[i]))
          << reference.type << ": " << reference.keys << ": " << kBenchProbes[i].first;
    }
  }
}

}  // namespace psim::test
