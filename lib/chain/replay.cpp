#include "lib/chain/replay.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace psim {
namespace {

// The component sets the weight, which would undo a split's share of it.
void refuse_splits_up_to(const Chain& chain, int link) {
  for (int i = 0; i <= link; ++i) {
    if (!chain.links[i].split) continue;
    throw InputError(
        chain.instances[i].where,
        fmt::format("rays cannot split before '{}' has read them from its file. Move the split to "
                    "a later component.",
                    chain.instances[link].name));
  }
}

}  // namespace

void fit_to_replay(Chain& chain, int link) {
  Link& reader = chain.links[link];
  const Replay& replay = reader.kernel.replay;
  const Location& where = chain.instances[link].where;
  refuse_splits_up_to(chain, link);
  if (replay.repeats > 1) {
    if (reader.in_group())
      throw InputError(where, "a member of a group cannot repeat its particles. Split after the group.");
    reader.split = SplitLink{false, 1.0 * replay.repeats};
  }

  const bool is_limited = chain.ncount_is_given || chain.most_rays;
  const std::uint64_t wanted = chain.resumed_ncount.value_or(is_limited ? chain.ncount : replay.particles);
  if (wanted > replay.particles) {
    warn(where, fmt::format("the file has {} particles, so that is the ncount, in place of {}.",
                            replay.particles, wanted));
  } else if (wanted < replay.particles) {
    warn(where, fmt::format("the file has {} particles, but ncount = {} wins: the first stand for them all.",
                            replay.particles, wanted));
  }
  chain.ncount = is_limited ? std::min(chain.ncount, replay.particles) : replay.particles;
  chain.most_rays = std::min(replay.particles, chain.most_rays.value_or(replay.particles));
}

}  // namespace psim
