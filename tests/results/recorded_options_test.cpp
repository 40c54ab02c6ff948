#include "lib/results/recorded_options.hpp"

#include <gtest/gtest.h>

namespace psim {

TEST(RecordedOptions, ThoseThatChangeOnlyNoiseMergeButDoNotResume) {
  const RecordedValues plain, with_roulette({.roulette = 0.1});
  EXPECT_EQ(difference_for_merging(plain, with_roulette), "");
  EXPECT_EQ(difference_for_resuming(plain, with_roulette), "another choice of --roulette");
  RecordedValues merged = plain;
  merged.include(with_roulette);
  EXPECT_FALSE(merged.at("roulette").has_value());
  EXPECT_EQ(difference_for_resuming(merged, plain), "another choice of --roulette");
}

TEST(RecordedOptions, TheOthersDoNeither) {
  EXPECT_EQ(difference_for_merging({}, RecordedValues({.precision = Precision::kSingle})),
            "single precision in place of double");
  EXPECT_EQ(difference_for_resuming(RecordedValues({.gravity = true}), {}), "gravity off in place of on");
  EXPECT_EQ(difference_for_resuming({}, RecordedValues({.seed = 5, .threads = 3})), "");
}

}  // namespace psim
