#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// McStas's flat monitors absorb a ray that moves away from their plane, even with restore_neutron. In that
// dialect, this names the first monitor where a pilot run finds such rays, if a later one could count them.
void warn_of_restoring_monitors(const Chain& chain);

}  // namespace psim
