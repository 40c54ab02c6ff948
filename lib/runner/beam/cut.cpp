#include "lib/runner/beam/cut.hpp"

#include <algorithm>

#include "lib/runner/pilot/pilot.hpp"
#include "lib/runner/pilot/survey_cache.hpp"

namespace psim::beam {
namespace {

// Compiled code may read any parameter, and keeps a state of its own.
bool can_be_skipped(const Chain& chain, int link) {
  const auto is_opaque = [](const script::RayScript* script) {
    return script->own_code >= 0 || script->prints;
  };
  return (!chain.instances[link].type->compiled || chain.links[link].switched_off()) &&
         std::ranges::none_of(chain.links[link].scripts(), is_opaque);
}

// A GPU takes a beam from a queue, so it needs one there, which no ray may pass twice.
bool has_way_for_beam(const Chain& chain, const Simulation::Plan& plan) {
  if (!chain.undivided.empty() || chain.traces_singly) return false;
  if (plan.backend == Backend::kCpu) return true;
  const std::vector<bool> in_loop = chain.links_in_loops();
  const auto divides_loop = [&](const Section& section) {
    return section.begin > 0 && in_loop[section.begin - 1] && in_loop[section.begin];
  };
  return !(plan.mode == Mode::kFused && chain.has_splits()) &&
         std::ranges::none_of(plan.sections, divides_loop);
}

}  // namespace

std::vector<bool> possible_cuts(const Chain& chain, const Simulation::Plan& plan) {
  std::vector<bool> is_possible(chain.size(), has_way_for_beam(chain, plan));
  const auto rule_out = [&](int first, int last) {
    std::fill(is_possible.begin() + first, is_possible.begin() + std::clamp(last + 1, first, chain.size()),
              false);
  };
  rule_out(0, 0);
  int last_master = 0;
  for (int i = 0; i < chain.size(); ++i) {
    if (chain.links[i].repeats_hits()) last_master = i;
  }
  const auto is_scored_later = [&](int tally) { return chain.plan.tallies[tally].scored_later; };
  for (int i = 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    if (!can_be_skipped(chain, i)) rule_out(i + 1, chain.size());
    if (link.in_group()) rule_out(i + 1, link.group_end - 1);
    if (link.jump) rule_out(std::min(i + 1, link.jump->rule.to), std::max(i, link.jump->rule.to));
    if (std::ranges::any_of(link.tallies, is_scored_later)) rule_out(i + 1, last_master);
  }
  return is_possible;
}

std::vector<CutYield> yields_of_cuts(const Simulation& simulation) {
  constexpr double kWorkOfKeptRay = 3;
  const Chain& chain = simulation.chain();
  const RunOptions& options = simulation.options();
  const std::vector<Traffic> traffic = options.survey_cache
                                           ? options.survey_cache->traffic_of(chain, options.threads)
                                           : survey_traffic(chain, options.threads);
  const auto copies_at = [&](int link) {
    return chain.links[link].split ? chain.links[link].split->copies : 1;
  };
  const double sources = std::max(1.0, static_cast<double>(traffic[0].entered) / copies_at(0));
  const auto bytes_of_ray =
      static_cast<double>(sizeof(kernel::ParkedRay<double>) + sizeof(kernel::Cell) * chain.cells_per_ray);
  std::vector<CutYield> yields;
  double work = 0;
  for (int i = 0; i < chain.size(); ++i) {
    const double kept = static_cast<double>(traffic[i].entered) / copies_at(i) / sources;
    yields.push_back({.saved_work = work - kWorkOfKeptRay * kept, .bytes = bytes_of_ray * kept});
    work += cost_of(chain.links[i]) * static_cast<double>(traffic[i].entered - traffic[i].skipped) / sources;
  }
  for (CutYield& yield : yields) yield.whole_work = work;
  return yields;
}

}  // namespace psim::beam
