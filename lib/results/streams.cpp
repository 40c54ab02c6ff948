#include "lib/results/streams.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace psim {
namespace {

std::uint64_t blocks_of(const RayStream& stream) {
  return (stream.rays + kernel::kRaysPerBlock - 1) / kernel::kRaysPerBlock;
}

}  // namespace

// A block that is partly done is done from its start, so any common block has a common ray.
bool share_rays(const RayStream& a, const RayStream& b) {
  const std::uint64_t common_step = std::gcd(a.stride, b.stride);
  if (a.seed != b.seed || a.first_block % common_step != b.first_block % common_step) return false;
  // After this many of a's blocks, their places among b's repeat.
  for (std::uint64_t i = 0; i < std::min(blocks_of(a), b.stride / common_step); ++i) {
    const std::uint64_t block = a.first_block + i * a.stride;
    if (block % b.stride == b.first_block) return block / b.stride < blocks_of(b);
  }
  return false;
}

std::optional<RayStream> as_one_stream(const std::vector<RayStream>& streams) {
  if (streams.size() == 1) return streams.front();
  RayStream whole{.seed = streams.at(0).seed};
  for (const RayStream& stream : streams) whole.rays += stream.rays;
  for (const RayStream& stream : streams) {
    const kernel::Shard shard{static_cast<kernel::U32>(stream.first_block),
                              static_cast<kernel::U32>(stream.stride)};
    if (stream.seed != whole.seed || stream.stride != streams.size() ||
        stream.rays != shard.rays_among(whole.rays)) {
      return std::nullopt;
    }
  }
  return whole;
}

std::vector<std::string> missing_shards(const std::vector<ShardNote>& shards) {
  // Shard 0/2 is 0/4 and 2/4, so a seed's shards are told in their least common count, if that can be one.
  std::map<std::uint64_t, std::uint64_t> common_counts;
  for (const ShardNote& shard : shards) {
    std::uint64_t& common = common_counts.try_emplace(shard.seed, 1).first->second;
    if (common <= kMostShards) common = std::lcm(common, shard.count);
  }
  // The key is seed and count.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::set<std::uint64_t>> present;
  for (const ShardNote& shard : shards) {
    const std::uint64_t common = common_counts[shard.seed],
                        count = common <= kMostShards ? common : shard.count;
    for (std::uint64_t index = shard.index; index < count; index += shard.count)
      present[{shard.seed, count}].insert(index);
  }
  std::vector<std::string> gaps;
  for (const auto& [run, indices] : present) {
    std::vector<std::uint64_t> missing;
    for (std::uint64_t index = 0; index < run.second; ++index) {
      if (!indices.contains(index)) missing.push_back(index);
    }
    if (missing.empty()) continue;
    gaps.push_back(fmt::format("shard{} {} of {} (seed {})", missing.size() > 1 ? "s" : "",
                               number_ranges(missing), run.second, run.first));
  }
  return gaps;
}

std::string number_ranges(const std::vector<std::uint64_t>& numbers, const char* separator,
                          std::size_t longest) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    if (text.size() > longest) return text + fmt::format(" and {} more", numbers.size() - first);
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += fmt::format("{}{}", first > 0 ? separator : "", numbers[first]);
    if (last > first) text += fmt::format("-{}", numbers[last]);
  }
  return text;
}

}  // namespace psim
