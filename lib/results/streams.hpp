// Which rays a result holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/results/overview.hpp"

namespace psim {

bool share_rays(const RayStream& a, const RayStream& b);

// The streams as one, if they are one or are all the shards of a run.
std::optional<RayStream> as_one_stream(const std::vector<RayStream>& streams);

// For each seed and count that has gaps, such as "shards 2, 5-7 of 8 (seed 1)".
std::vector<std::string> missing_shards(const std::vector<ShardNote>& shards);

// "0-3, 7, 9-12", of rising numbers; cut short once it is longer than `longest`.
std::string number_ranges(const std::vector<std::uint64_t>& numbers, const char* separator = ", ",
                          std::size_t longest = 1000);

}  // namespace psim
