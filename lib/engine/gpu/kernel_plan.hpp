// A kernel plan says how a kernel goes through a stretch of links. Links that are alike share their code, so
// that the time to compile grows with an instrument's variety and not with its length.
#pragma once

#include <set>
#include <vector>

#include "kernels/gpu/launch.hpp"
#include "lib/chain/chain.hpp"

namespace psim::gpu {

// One piece of code serves all links of a kind, and their values are one array.
struct LinkKind {
  std::vector<int> links;
  int runs = 0;
  // These are the entries of the links' scripts, with kernel::kNoScript if some links have none.
  std::set<int> whens, extends;
  bool switchable = false, needs_route = false, scores = false;
};

struct KernelPlan {
  std::vector<LinkKind> kinds;
  std::vector<kernel::LinkRun> runs;
};

KernelPlan plan_kernel(const Chain& chain, int begin, int end);

// Returns kernel::kNoScript if there is no script, or it is constant.
int entry_of(const std::optional<script::RayScript>& script);

}  // namespace psim::gpu
