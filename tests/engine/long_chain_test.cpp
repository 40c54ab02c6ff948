#include <fmt/core.h>

#include <array>
#include <cmath>

#include "tests/support/run.hpp"

namespace psim::test {

// On a GPU these links share their code, with and without their scripts.
TEST(LongChain, EachLinkKeepsItsOwnValuesAndScripts) {
  constexpr int kSlits = 12;
  std::string toml = beam(2, "x = rand01();");
  for (int i = 0; i < kSlits; ++i) {
    const std::array<const char*, 4> scripts{"", "extend = 'p *= 2;'", "when = 'x < 0'\nextend = 'p *= 100;'",
                                             "when = '0'"};
    const std::string edge =
        fmt::format("at = [0, 0, 1]\nxmin = -1\nxmax = {}\nyheight = 1\n", std::pow(0.7, i));
    toml += component(fmt::format("slit{}", i), "Slit", edge + scripts.at(i % 4)) +
            component(fmt::format("count{}", i), "Monitor", i == 7 ? "xwidth = 4\nsplit = 2" : "xwidth = 4");
  }
  for (const Mode mode : {Mode::kFused, Mode::kFunnel}) {
    RunOptions run_options = options();
    run_options.mode = mode;
    const Outcome outcome = run(toml, run_options);
    for (int i = 0; i < kSlits; ++i) {
      const int last_slit = std::min(i, i / 4 * 4 + 1), doublings = (i + 3) / 4;
      EXPECT_TRUE(
          agrees(outcome.intensity(fmt::format("count{}", i)), std::pow(0.7, last_slit) * (1 << doublings)))
          << i;
    }
  }
}

}  // namespace psim::test
