// These functions warn of the rays that a run has lost.
#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// `psim run` can retrace a ray only with the same random numbers, which most points of a sweep do not share.
void warn_of_faults(const Chain& chain, const std::vector<Traffic>& traffic, bool can_be_retraced);

// A pilot run can miss much where a script makes the first rays unlike the rest.
void warn_of_narrow_limits(const Chain& chain, const std::vector<MonitorResult>& monitors);

}  // namespace psim
