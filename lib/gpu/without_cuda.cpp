// Stands in for this folder in a build without CUDA.
#include "lib/gpu/engine.hpp"

namespace psim::gpu {

std::string unavailable_reason() { return "this psim was built without the CUDA Toolkit"; }

std::vector<std::string> visible_cards() { return {}; }

Tracers Cards::make_tracers(const Job& /*job*/, const RunOptions& /*options*/, int /*threads*/) {
  throw RunError(unavailable_reason());
}

}  // namespace psim::gpu
