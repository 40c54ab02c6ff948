#include "kernels/core/random.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "lib/simd/pack_math.hpp"
#include "lib/simd/pack_random.hpp"

namespace psim::kernel {

// Philox's authors publish these known answers.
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

// Returns the largest relative error, in units of epsilon, for arguments spread over a range.
template <class T, class Ours, class Exact>
double worst_error(double low, double high, const Ours& ours, const Exact& exact) {
  long double worst = 0;
  for (int step = 0; step <= 4001; ++step) {
    const auto x = static_cast<T>(low + (high - low) * step / 4001);
    const long double error = cpu::lane(ours(cpu::Pack<T>(x)), 0) / exact(static_cast<long double>(x)) - 1;
    if (!(std::abs(error) <= worst)) worst = std::isnan(error) ? 1 : std::abs(error);
  }
  return static_cast<double>(worst / std::numeric_limits<T>::epsilon());
}

TYPED_TEST(Packs, ExponentialsAreRightToRounding) {
  using T = TypeParam;
  const auto exact = [](long double x) { return std::exp(x); };
  EXPECT_LT(worst_error<T>(
                -60, 60, [](auto x) { return modest_exp(x); }, exact),
            3);
  EXPECT_LT(worst_error<T>(
                -86, 86, [](auto x) { return xsimd::exp(x); }, exact),
            3);
  for (const double reach : {1e-9, 3.0, 50.0}) {
    EXPECT_LT(
        worst_error<T>(
            -reach, reach, [](auto x) { return xsimd::expm1(x); }, [](auto x) { return std::expm1(x); }),
        6);
  }
  EXPECT_LT(worst_error<T>(
                -80, 20, [](auto x) { return smooth_step_down(cpu::Pack<T>(3), x); },
                [](auto x) { return 3 / (1 + std::exp(x)); }),
            8);
}

TYPED_TEST(Packs, LogarithmsAreRightToRounding) {
  using T = TypeParam;
  for (const double high : {1e-30, 1e-3, 0.999, 2.2, 1e30}) {
    EXPECT_LT(worst_error<T>(
                  high / 1e4, high, [](auto x) { return xsimd::log(x); }, [](auto x) { return std::log(x); }),
              3);
  }
  for (const double reach : {1e-20, 1e-7, 0.999}) {
    EXPECT_LT(
        worst_error<T>(
            -reach, reach, [](auto x) { return xsimd::log1p(x); }, [](auto x) { return std::log1p(x); }),
        3);
  }
}

TYPED_TEST(Packs, AnglesAreRightToRounding) {
  using T = TypeParam;
  for (const T x : {T(1e6), T(1), T(0.01), T(0), T(-0.3), T(-7)}) {
    EXPECT_LT(worst_error<T>(
                  -4, 4, [x](auto y) { return xsimd::atan2(y, cpu::Pack<T>(x)); },
                  [x](long double y) { return std::atan2(y, x); }),
              4);
  }
  EXPECT_LT(worst_error<T>(
                -1, 1, [](auto x) { return xsimd::asin(x); }, [](auto x) { return std::asin(x); }),
            4);
}

TYPED_TEST(Packs, GiveTheLimitsAndPassOnNaN) {
  using R = cpu::Pack<TypeParam>;
  constexpr TypeParam kInfinity = std::numeric_limits<TypeParam>::infinity();
  const R nan(std::numeric_limits<TypeParam>::quiet_NaN());
  EXPECT_EQ(cpu::lane(xsimd::exp(R(-1e4)), 0), 0);
  EXPECT_EQ(cpu::lane(xsimd::exp(R(-kInfinity)), 0), 0);
  EXPECT_EQ(cpu::lane(xsimd::exp(R(1e4)), 0), kInfinity);
  EXPECT_EQ(cpu::lane(xsimd::expm1(R(-1e30)), 0), -1);
  EXPECT_EQ(cpu::lane(xsimd::log(R(0)), 0), -kInfinity);
  EXPECT_EQ(cpu::lane(xsimd::log(R(kInfinity)), 0), kInfinity);
  EXPECT_EQ(cpu::lane(xsimd::log1p(R(-1)), 0), -kInfinity);
  EXPECT_EQ(cpu::lane(xsimd::atan2(R(0), R(0)), 0), 0);
  for (const R& result : {xsimd::exp(nan), xsimd::log(nan), xsimd::log(R(-1)), xsimd::asin(R(2)),
                          xsimd::atan2(nan, R(1)), xsimd::atan2(R(1), nan)})
    EXPECT_TRUE(std::isnan(cpu::lane(result, 0)));
}

}  // namespace psim::kernel
