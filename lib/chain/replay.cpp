#include "lib/chain/replay.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace psim {
namespace {

// The component sets the weight, which would undo a split's share of it.
void refuse_splits_up_to(const Chain& chain, int link) {
  for (int i = 0; i <= link; ++i) {
    if (!chain.links[i].split) continue;
    if (i < link && chain.links[i].kernel.replay.rays > 0) {
      throw InputError(
          chain.instances[link].where,
          fmt::format("'{}' makes several copies of a source ray, so no other file can be read after "
                      "it. Switch one of the two off with a constant `when`.",
                      chain.instances[i].name));
    }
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
  if (replay.most_copies > 1) {
    if (reader.in_group()) {
      throw InputError(where,
                       "a member of a group cannot repeat particles, or read those that were written after a "
                       "split. Take it out of the group.");
    }
    reader.split = SplitLink{false, replay.most_copies};
  }

  const bool is_limited = chain.ncount_is_given || chain.most_rays;
  const std::uint64_t wanted = chain.resumed_ncount.value_or(is_limited ? chain.ncount : replay.rays);
  const std::string content = replay.copies_of ? fmt::format("the particles of {} source rays", replay.rays)
                                               : fmt::format("{} particles", replay.rays);
  if (wanted > replay.rays) {
    warn(where, fmt::format("the file has {}, so that is the ncount, in place of {}.", content, wanted));
  } else if (wanted < replay.rays) {
    warn(where, fmt::format("the file has {}, but ncount = {} wins: the first stand for them all.", content,
                            wanted));
  }
  chain.ncount = is_limited ? std::min(chain.ncount, replay.rays) : replay.rays;
  chain.most_rays = std::min(replay.rays, chain.most_rays.value_or(replay.rays));
}

ReplayedRays replayed_rays(const Chain& chain) {
  for (const Link& link : chain.links) {
    const Replay& replay = link.kernel.replay;
    if (replay.rays == chain.most_rays) return {static_cast<double>(replay.rays), replay.emitted};
  }
  return {};
}

}  // namespace psim
