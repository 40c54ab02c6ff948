#include "lib/results/streams.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "lib/runner/card_choice.hpp"
#include "lib/runner/hardware.hpp"

namespace psim {
namespace {

TEST(Shards, PartitionTheRays) {
  for (const std::uint64_t ncount : {0, 1, 1024, 5000, 7168}) {
    std::multiset<std::uint64_t> sources;
    for (kernel::U32 index = 0; index < 3; ++index) {
      const kernel::Shard shard{index, 3};
      for (std::uint64_t ray = 0; ray < shard.rays_among(ncount); ++ray) sources.insert(shard.source(ray));
    }
    ASSERT_EQ(sources.size(), ncount);
    std::uint64_t expected = 0;
    for (const std::uint64_t source : sources) ASSERT_EQ(source, expected++);
  }
}

TEST(Shards, OfUnequalCountsMayMakeAWhole) {
  EXPECT_TRUE(missing_shards({{1, 0, 2}, {1, 1, 4}, {1, 3, 4}}).empty());
  EXPECT_EQ(missing_shards({{1, 0, 2}, {1, 1, 4}, {2, 1, 2}}),
            (std::vector<std::string>{"shard 3 of 4 (seed 1)", "shard 0 of 2 (seed 2)"}));
}

TEST(Streams, ShareRaysExactlyWhereTheirBlocksMeet) {
  std::mt19937 random(1);
  const auto any_stream = [&] {
    const std::uint64_t stride = 1 + random() % 12;
    return RayStream{random() % 2, random() % stride, stride, random() % 6000};
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const RayStream a = any_stream(), b = any_stream();
    bool meet = false;
    for (std::uint64_t i = 0; i * 1024 < a.rays; ++i) {
      for (std::uint64_t j = 0; j * 1024 < b.rays; ++j)
        meet = meet || a.first_block + i * a.stride == b.first_block + j * b.stride;
    }
    ASSERT_EQ(share_rays(a, b), meet && a.seed == b.seed);
  }
}

TEST(CoreShare, RanksDivideCoresAndCards) {
  EXPECT_EQ((CoreShare{0, 3}.cores_of(16)), 6);
  EXPECT_EQ((CoreShare{2, 3}.cores_of(16)), 5);
  EXPECT_EQ((CoreShare{6, 7}.cores_of(2)), 1);
  using Hands = std::vector<CardNames>;
  EXPECT_EQ(assign_cards(Hands(2, {"a", "b", "c", "d"})), (Hands{{"a", "c"}, {"b", "d"}}));
  EXPECT_EQ(assign_cards(Hands(4, {"a", "b"})), (Hands{{"a"}, {"b"}, {}, {}}));
  EXPECT_EQ(assign_cards({{"b", "b"}, {"a", "b"}, {}, {"c"}}), (Hands{{"b"}, {"a"}, {}, {"c"}}));
}

}  // namespace
}  // namespace psim
