#include "lib/engine/gpu/launch_tuner.hpp"

#include <gtest/gtest.h>
#include <utility>

#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

TEST(LaunchTuner, ChoosesForEachSectionAndRemembersForTheSameCard) {
  const TemporaryFolder folder;
  gpu::LaunchTuner tuner(2, "card", folder.path("cache"));
  tuner.begin();
  // The first section is best in shape 2, but for one disturbed trial. The second gains too little from
  // shape 1.
  bool is_disturbed = true;
  while (tuner.is_trying()) {
    const double in_best = tuner.shape_for(0) == 2 && std::exchange(is_disturbed, false) ? 50 : 0.8;
    tuner.record(std::array{tuner.shape_for(0) == 2 ? in_best : 1, tuner.shape_for(1) == 1 ? 0.99 : 1});
  }
  EXPECT_EQ(tuner.shape_for(0), 2);
  EXPECT_EQ(tuner.shape_for(1), 0);

  gpu::LaunchTuner later(2, "card", folder.path("cache")), elsewhere(2, "other card", folder.path("cache"));
  later.begin();
  elsewhere.begin();
  EXPECT_FALSE(later.is_trying());
  EXPECT_EQ(later.shape_for(0), 2);
  EXPECT_TRUE(elsewhere.is_trying());
}

}  // namespace
}  // namespace psim::test
