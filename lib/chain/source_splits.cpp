#include "lib/chain/source_splits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/script/variable_use.hpp"

namespace psim {
namespace {

bool sets_weight(const Link& link) {
  return (link.kernel.traits & kernel::kSetsWeight) != 0 && !link.switched_off();
}

// A file's reader gives each copy its own particle or share.
bool is_source(const Link& link) { return sets_weight(link) && link.kernel.replay.rays == 0; }

// Returns the link whose script is the first to set the rays going, if it also gives them a weight, or -1.
int scripted_source(const Chain& chain) {
  for (int i = 0; i < chain.size() && !sets_weight(chain.links[i]); ++i) {
    const Link& link = chain.links[i];
    if (link.extend && !link.switched_off() && link.extend->own_code < 0 &&
        script::may_set_velocity(chain.scripts, *link.extend))
      return link.extend->assigns_weight ? i : -1;
  }
  return -1;
}

}  // namespace

void keep_splits_from_sources(Chain& chain) {
  const int scripted = scripted_source(chain), last = chain.last_link_leading_to(is_source);
  const auto source = std::find_if(chain.links.rbegin(), chain.links.rend(), is_source);
  for (int i = 0; i <= std::max(scripted, last); ++i) {
    Link& link = chain.links[i];
    if (!link.split || (!link.split->automatic && link.split->copies == 1)) continue;
    const Location& where = chain.instances[i].where;
    const std::string& name =
        chain.instances[i <= scripted ? scripted : chain.links.rend() - source - 1].name;
    if (link.kernel.replay.rays > 0) {
      throw InputError(where,
                       fmt::format("a source ray becomes several here, and '{}' would give each a whole "
                                   "ray's weight. Switch one of the two off with a constant `when`.",
                                   name));
    }
    // A script may have been written to make up for the split, so its meaning is not plain.
    if (!chain.mcstas_rules || i <= scripted) {
      throw InputError(where,
                       fmt::format("'{}' sets the weight of each copy anew, so this split multiplies the "
                                   "intensity. Split after it.",
                                   name));
    }
    warn(where,
         fmt::format("this SPLIT is left out. In McStas it multiplies the intensity, since '{}' sets the "
                     "weight of each copy anew.",
                     name));
    link.split.reset();
    chain.corrections.emplace("a split before a source");
  }
  apply_splits(chain);
}

}  // namespace psim
