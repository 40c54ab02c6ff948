// Stands in for this folder in a build without CUDA.
#include "lib/engine/gpu/engine.hpp"
#include "lib/engine/gpu/visible_cards.hpp"

namespace psim::gpu {

namespace {

[[noreturn]] void lack_cuda() {
  throw NoGpu("this psim was built without the CUDA Toolkit. Build it with one.");
}

}  // namespace

std::string objection_to(const std::string& /*source*/) { return ""; }

std::vector<VisibleCard> visible_cards() { lack_cuda(); }

WorkerList Cards::make_workers(const Job& /*job*/, const RunOptions& /*options*/, int /*threads*/) {
  lack_cuda();
}

}  // namespace psim::gpu
