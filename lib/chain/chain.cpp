#include "lib/chain/chain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "lib/components/compiled/program.hpp"

namespace psim {

std::vector<const script::RayScript*> Link::scripts() const {
  std::vector<const script::RayScript*> all;
  if (asks_each_ray()) all.push_back(&*when);
  if (extend) all.push_back(&*extend);
  if (jump && jump->condition && !jump->condition->constant) all.push_back(&*jump->condition);
  return all;
}

bool Link::overwrites_weight() const {
  return (kernel.traits & kernel::kNeedsNcount) != 0 ||
         std::ranges::any_of(scripts(), &script::RayScript::assigns_weight);
}

bool Link::sets_or_inspects_weight() const {
  const auto does = [](const auto* script) { return script->assigns_weight || script->inspects_weight; };
  return (kernel.traits & kernel::kSetsWeight) != 0 || std::ranges::any_of(scripts(), does);
}

bool Chain::has_splits() const {
  return std::ranges::any_of(links, [](const Link& link) { return link.split.has_value(); });
}

bool Chain::has_loops() const { return std::ranges::any_of(links, &Link::jumps_back); }

int Chain::tallies_before(int link) const {
  int count = 0;
  for (int i = 0; i < link; ++i) count += static_cast<int>(links[i].tallies.size());
  return count;
}

int Chain::last_link_leading_to(const std::function<bool(const Link&)>& holds) const {
  int last = -1;
  for (int i = 0; i < size(); ++i) {
    const Link& link = links[i];
    if ((holds(link) && !link.switched_off()) || (link.jumps_back() && link.jump->rule.to <= last)) last = i;
  }
  return last;
}

int Chain::last_nonlinear_link() const {
  return last_link_leading_to([](const Link& link) {
    return (link.kernel.traits & kernel::kNonlinear) != 0 || link.sets_or_inspects_weight();
  });
}

std::vector<bool> Chain::links_in_loops() const {
  std::vector<bool> in_loop(size());
  int earliest_target = size();
  for (int i = size() - 1; i >= 0; --i) {
    if (links[i].jumps_back()) earliest_target = std::min(earliest_target, links[i].jump->rule.to);
    in_loop[i] = earliest_target <= i;
  }
  return in_loop;
}

void apply_splits(Chain& chain) {
  const std::vector<bool> in_loop = chain.links_in_loops();
  double lineages = 1;
  for (int i = 0; i < chain.size(); ++i) {
    Link& link = chain.links[i];
    if (link.split) {
      const double copies = link.split->copies;
      const double most = std::ceil(copies);
      link.split->rule = {static_cast<kernel::U32>(most), copies - (most - 1), 1 / copies,
                          static_cast<kernel::U32>(lineages)};
      lineages *= most;
      if (lineages > kMaxLineages) {
        throw InputError(
            chain.instances[i].where,
            fmt::format("the splits up to here make {} copies of a ray, and the limit is {}. Split less.",
                        lineages, kMaxLineages));
      }
    }
    link.lineages = static_cast<std::uint64_t>(lineages);
    const bool repeats = lineages > 1 || in_loop[i] || link.repeats_hits();
    for (const int tally : link.tallies) chain.plan.tallies[tally].correlated = repeats;
  }
  if (!chain.compiled) return;
  for (const compiled::Output& output : chain.compiled->outputs) {
    if (output.lacks_errors) chain.plan.tallies[output.layout.tally].correlated = true;
  }
}

}  // namespace psim
