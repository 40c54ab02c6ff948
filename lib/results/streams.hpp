// These functions work out which rays a result holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/results/overview.hpp"

namespace psim {

bool share_rays(const RayStream& a, const RayStream& b);

// Returns the streams as one, if there is only one or they are all the shards of a run.
std::optional<RayStream> as_one_stream(const std::vector<RayStream>& streams);

// Returns a text, such as "shards 2, 5-7 of 8 (seed 1)", for each seed and count that has gaps.
std::vector<std::string> missing_shards(const std::vector<ShardNote>& shards);

// Writes rising numbers as "0-3, 7, 9-12". The text is cut short once it is longer than `longest`.
std::string number_ranges(const std::vector<std::uint64_t>& numbers, const char* separator = ", ",
                          std::size_t longest = 1000);

}  // namespace psim
