// Stands in for this folder in a build without CUDA.
#include "lib/gpu/engine.hpp"
#include "lib/gpu/visible_cards.hpp"

namespace psim::gpu {

namespace {

[[noreturn]] void lack_cuda() {
  throw NoGpu("this psim was built without the CUDA Toolkit. Build it with one.");
}

}  // namespace

std::vector<VisibleCard> visible_cards() { lack_cuda(); }

Tracers Cards::make_tracers(const Job& /*job*/, const RunOptions& /*options*/, int /*threads*/) {
  lack_cuda();
}

}  // namespace psim::gpu
