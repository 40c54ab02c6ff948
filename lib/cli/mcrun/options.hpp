#pragma once

#include "lib/cli/options.hpp"

namespace psim::mcrun {

// These are mcrun's options, and then a few of psim's own.
const Options& options();

// mcrun's seeds may be negative. Those stand for psim's largest.
std::uint64_t seed_in(const OptionValue& value);

}  // namespace psim::mcrun
