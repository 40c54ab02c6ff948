#include "lib/engine/gpu/kernel_plan.hpp"

#include <map>
#include <string>
#include <tuple>

namespace psim::gpu {
namespace {

// A table costs a little, since values then come from memory and not from the instructions. But long code
// costs more: ILL's H142 guide, of 132 links, ran at less than half the speed with a copy for each run.
constexpr std::size_t kLeastRunsSaved = 2;

auto shape_of(const Link& link) {
  return std::tuple(link.kernel.in_double.type, link.in_group(), link.field.has_value(),
                    link.jump ? link.jump->count_cell : -1,
                    link.jump ? entry_of(link.jump->condition) : kernel::kNoScript, link.is_inert(),
                    link.aim.has_value(), link.can_pause());
}

auto scripts_of(const Link& link) {
  return std::tuple(entry_of(link.when), entry_of(link.extend), link.when.has_value());
}

void add_link(LinkKind& kind, const Link& link, int index) {
  kind.links.push_back(index);
  kind.whens.insert(entry_of(link.when));
  kind.extends.insert(entry_of(link.extend));
  kind.switchable = kind.switchable || (link.when && link.when->constant);
  kind.scores = kind.scores || !link.tallies.empty() || link.repeats_hits();
  kind.needs_route = kind.needs_route || link.asks_each_ray() || link.extend || link.jump || link.split ||
                     link.in_group() || link.aim;
}

KernelPlan plan_runs(const Chain& chain, int begin, int end, bool shares_between_runs) {
  KernelPlan plan;
  std::map<decltype(shape_of(chain.links[0])), int> kinds;
  for (int i = begin; i < end; ++i) {
    const Link& link = chain.links[i];
    if (i == begin || shape_of(link) != shape_of(chain.links[i - 1]) ||
        scripts_of(link) != scripts_of(chain.links[i - 1])) {
      if (!shares_between_runs) kinds.clear();
      const auto [found, is_new] = kinds.emplace(shape_of(link), static_cast<int>(plan.kinds.size()));
      LinkKind& kind = is_new ? plan.kinds.emplace_back() : plan.kinds[found->second];
      plan.runs.push_back({found->second, i, i, static_cast<int>(kind.links.size())});
      ++kind.runs;
    }
    add_link(plan.kinds[plan.runs.back().kind], link, plan.runs.back().end++);
  }
  return plan;
}

}  // namespace

int entry_of(const std::optional<script::RayScript>& script) {
  return script && !script->constant ? script->entry : kernel::kNoScript;
}

KernelPlan plan_kernel(const Chain& chain, int begin, int end) {
  KernelPlan shared = plan_runs(chain, begin, end, true);

  return shared.runs.size() >= shared.kinds.size() + kLeastRunsSaved ? shared
                                                                     : plan_runs(chain, begin, end, false);
}

}  // namespace psim::gpu
