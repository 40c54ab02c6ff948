#include "kernels/core/random.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "lib/cpu/pack.hpp"

namespace psim::kernel {

// The known answers that Philox's authors publish.
TEST(Philox, GivesThePublishedValues) {
  const auto zeros = philox<U32>({{0, 0, 0, 0}}, {0, 0});
  const auto pi = philox<U32>({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, {0xa4093822, 0x299f31d0});
  EXPECT_EQ(std::vector<U32>(zeros.elements, zeros.elements + 4),
            (std::vector<U32>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(std::vector<U32>(pi.elements, pi.elements + 4),
            (std::vector<U32>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Streams, DifferInEveryPartOfARaysIdentity) {
  std::set<double> seen;
  for (const RandomKey key :
       {random_key(1, 0), random_key(2, 0), random_key(1, 1), random_key(1 + (1ULL << 32), 0)}) {
    for (Stream<double> stream : {Stream<double>{7, 0, 0}, {7 + (1ULL << 32), 0, 0}, {7, 1, 0}, {7, 0, 1}}) {
      seen.insert(stream.uniforms(key, true)[0]);
    }
  }
  EXPECT_EQ(seen.size(), 16);
}

TEST(Streams, NeverGiveZeroOrOne) {
  EXPECT_GT(uniform_from_bits<float>(0), 0);
  EXPECT_LT(uniform_from_bits<float>(~0U), 1);
  EXPECT_GT(uniform_from_bits<double>(0), 0);
  EXPECT_LT(uniform_from_bits<double>(~0U), 1);
}

template <class T>
class Packs : public ::testing::Test {};
using Precisions = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Packs, Precisions);

TYPED_TEST(Packs, DrawWhatSingleRaysDraw) {
  using T = TypeParam;
  const RandomKey key = random_key(5, 0);
  Stream<cpu::Pack<T>> streams{};
  cpu::Pack<T> wanted(0);
  for (int i = 0; i < cpu::kLanes<T>; ++i) {
    streams.set(i, {(3ULL << 32) + i, 0xF0000000U + i, 2U * i});
    cpu::lane(wanted, i) = static_cast<T>(i % 2);
  }
  const Stream<cpu::Pack<T>> before = streams;
  const auto numbers = streams.uniforms(key, wanted > cpu::Pack<T>(0));
  for (int i = 0; i < cpu::kLanes<T>; ++i) {
    Stream<T> one = before.get(i);
    const auto expected = one.uniforms(key, i % 2 == 1);
    for (int k = 0; k < 4; ++k) EXPECT_EQ(cpu::lane(numbers[k], i), expected[k]);
    EXPECT_EQ(streams.get(i).draws, one.draws);
  }
}

TYPED_TEST(Packs, SineAndCosineAreRightToRounding) {
  using T = TypeParam;
  for (int step = -3000; step <= 3000; ++step) {
    const T turns = static_cast<T>(step) / 1237;
    const auto found = sincos_turns(cpu::Pack<T>(turns));
    const long double angle = 2 * 3.14159265358979323846264L * turns;
    ASSERT_NEAR(cpu::lane(found.sin, 0), std::sin(angle), 2 * std::numeric_limits<T>::epsilon());
    ASSERT_NEAR(cpu::lane(found.cos, 0), std::cos(angle), 2 * std::numeric_limits<T>::epsilon());
  }
}

TYPED_TEST(Packs, ExponentialIsRightToRounding) {
  using T = TypeParam;
  for (int step = -3000; step <= 3000; ++step) {
    const T x = static_cast<T>(step) / 50.1;
    const long double found = cpu::lane(ModestExp<cpu::Pack<T>>::of(cpu::Pack<T>(x)), 0);
    ASSERT_NEAR(found / std::exp(static_cast<long double>(x)), 1, 3 * std::numeric_limits<T>::epsilon());
  }
}

}  // namespace psim::kernel
