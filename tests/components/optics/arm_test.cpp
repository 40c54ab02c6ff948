#include "tests/components/optics/flood.hpp"

namespace psim::test {
namespace {

TEST(Arm, LeavesRaysAloneWhereverItStands) {
  const Outcome outcome =
      run(flood() + component("arm", "Arm", "at = [1, 2, 5]\nrotated = [30, 120, 45]\n") +
          component("image", "PSD_monitor", "at = [0, 0, 1]\nrelative = 'beam'\nnx = 4\nny = 4\n"));
  EXPECT_EQ(outcome.rays("image"), outcome.ncount);
  EXPECT_TRUE(bins_agree(outcome.monitor("image"), [](int) { return 1.0 / 16; }));
}

TEST(Arm, CarriesWhatIsPlacedOnIt) {
  const Outcome outcome =
      run(beam(4, "vx = vz; vz = 0;") + component("arm", "Arm", "rotated = [0, 90, 0]\n") +
          component("side", "Monitor", "at = [0, 0, 2]\n"));
  EXPECT_TRUE(agrees(outcome.intensity("side"), 1));
}

}  // namespace
}  // namespace psim::test
