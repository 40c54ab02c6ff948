// How a kernel goes through a stretch of links. Links that are alike share their code, so that the time to
// compile grows with an instrument's variety and not with its length.
#pragma once

#include <set>
#include <vector>

#include "kernels/gpu/launch.hpp"
#include "lib/chain/chain.hpp"

namespace psim::gpu {

// Links that one piece of code serves. Their values are one array.
struct LinkKind {
  std::vector<int> links;
  int runs = 0;
  // The entries of the scripts that its links have there, with kernel::kNoScript if some have none.
  std::set<int> whens, extends;
  bool switchable = false, needs_route = false;
};

struct KernelPlan {
  std::vector<LinkKind> kinds;
  std::vector<kernel::LinkRun> runs;
};

KernelPlan plan_kernel(const Chain& chain, int begin, int end);

// kernel::kNoScript if there is none, or it is constant.
int entry_of(const std::optional<script::RayScript>& script);

}  // namespace psim::gpu
