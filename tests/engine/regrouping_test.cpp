// Engines gather the rays of a thin beam, which must lose none and mix up none.
#include <fmt/core.h>

#include "tests/support/run.hpp"

namespace psim::test {
namespace {

// Each sieve leaves the rays whose numbers are multiples of a further prime. Every ray carries its number
// four times, and the last script absorbs it if they differ.
std::string sieves(const std::string& first_keys) {
  std::string toml = "[instrument]\nuservars = ['int own']\n" +
                     beam(2, "own = _uid; sy = _uid % 1000; y = 1e-6 * (_uid % 1000);") +
                     component("first", "Arm", first_keys);
  for (const int prime : {2, 3, 5, 7}) {
    toml += component(fmt::format("sieve{}", prime), "Arm",
                      fmt::format("extend = 'if (_uid % {}) ABSORB;'", prime));
    toml += component(fmt::format("guide{}", prime), "Guide",
                      "repeat = 12\nat = [0, 0, 1]\nw1 = 1\nh1 = 1\nl = 1");
  }
  return toml +
         component("check", "Arm",
                   "extend = 'if (own != _uid || sy != own % 1000 || fabs(y - 1e-6 * sy) > 1e-7) ABSORB;"
                   "x = 0.04 * randpm1();'") +
         component("out", "PSD_monitor", "at = [0, 0, 1]\nnx = 3\nny = 1");
}

}  // namespace

TEST(Regrouping, KeepsEveryRayWhole) {
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [numgangs, vecsize] : {std::pair{0, 0}, {1, 32}, {3, 48}, {2, 64}}) {
      RunOptions run_options = options(210 * 700 + 1);
      run_options.precision = precision;
      run_options.numgangs = numgangs;
      run_options.vecsize = vecsize;
      EXPECT_EQ(run(sieves(""), run_options).rays("out"), 701) << vecsize;
    }
  }
}

// The CPU has a short cut for error bars where rays stay in order. A jump, even if never taken, ends that.
TEST(Regrouping, KeepsTheCopiesOfARayTogetherForErrorBars) {
  const Outcome in_order = run(sieves("split = 5"), options(42000));
  EXPECT_NEAR(in_order.monitor("out").total.w2, 200, 1e-9);
  EXPECT_TRUE(same_results(
      in_order, run(sieves("split = 5\njump = { to = 'sieve3', when = 'x > 1' }"), options(42000))));
}

}  // namespace psim::test
