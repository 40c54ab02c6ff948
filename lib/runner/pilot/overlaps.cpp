#include "lib/runner/pilot/overlaps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "lib/engine/cpu/ray_follower.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim {
namespace {

constexpr double kShareToName = 1e-3;

// Returns the number and weight of the rays that a link passes on, and the weight in each of its tallies.
std::vector<double> yields_of(const Chain& chain, const Tallies& sums, int link) {
  std::vector<double> yields;
  if (link + 1 < chain.size())
    yields = {static_cast<double>(sums.traffic[link + 1].entered), sums.traffic[link + 1].weight};
  for (const int tally : chain.links[link].tallies) {
    const kernel::TallyLayout& layout = chain.plan.tallies[tally];
    if (layout.bins > kMostPilotBins) continue;
    double& weight = yields.emplace_back();
    for (const kernel::Bin& bin : std::span(sums.slots).subspan(layout.first, layout.bins))
      weight += bin.weight;
  }
  return yields;
}

// Returns the first link whose yields depend on whether rays are taken back.
std::optional<int> first_to_take_back(const Chain& chain, int threads) {
  constexpr std::uint64_t kBudget = 2'000'000, kLeastRays = 256;
  const std::uint64_t wanted = std::max(chain.ncount / 64, std::min(chain.ncount / 2, kLeastRays));
  Pilot with(chain), without(chain, false);
  with.explore(threads, kBudget, [&] { return with.rays() >= wanted; });
  without.explore(threads, kSearchBudget, [&] { return without.rays() >= with.rays(); });
  const auto is_same = [](double a, double b) { return !(std::abs(a - b) > kShareToName * std::abs(a)); };
  for (int link = 0; link < chain.size(); ++link) {
    if (!std::ranges::equal(yields_of(chain, with.sums(), link), yields_of(chain, without.sums(), link),
                            is_same))
      return link;
  }
  return std::nullopt;
}

// Returns the last link before `end` that has emitted, turned or attenuated this source ray.
int start_of_last_flight(const Job& job, std::uint64_t source, int end) {
  int found = 0;
  double began = 0;
  const auto see = [&](int link, const kernel::Ray<double>& ray, const kernel::Cell* /*cells*/,
                       bool skipped) {
    if (link >= end || skipped || !ray.alive()) return;
    const bool is_source = (job.chain.links[link].kernel.traits & kernel::kSetsWeight) != 0;
    constexpr double kRounding = 1e-12;  // s
    if (is_source || std::abs(ray.time - ray.free_time - began) > kRounding) found = link;
    began = ray.time - ray.free_time;
  };
  cpu::RayFollower<double>(job.chain, job.key, true).follow({source, 1}, see);
  return found;
}

// A run counts the rays that are lost, but not those that are not, since that would slow a GPU down.
class LostShares {
 public:
  LostShares(const Chain& chain, const std::vector<Traffic>& traffic, std::uint64_t rays)
      : traffic_(traffic), rays_(rays), pilot_(chain) {}

  void estimate(int threads) {
    const auto is_enough = [&] {
      for (int link = 0; link < std::ssize(traffic_); ++link) {
        if (!is_known(link)) return pilot_.rays() >= rays_;
      }
      return true;
    };
    try {
      pilot_.explore(threads, kSearchBudget, is_enough);
    } catch (const RunError&) {
      return;  // A script may fail only on the pilot's rays. The run is done, so the rays so far must serve.
    }
  }

  double at(int link) const {
    const double lost = static_cast<double>(lost_in(traffic_[link])) / static_cast<double>(rays_);
    return lost == 0 ? 0
                     : lost / (lost + static_cast<double>(spared(link)) /
                                          std::max(static_cast<double>(pilot_.rays()), 1.0));
  }

 private:
  static std::uint64_t lost_in(const Traffic& traffic) { return traffic.faults[kernel::kPastEntrance].rays; }

  std::uint64_t spared(int link) const {
    const Traffic& traffic = pilot_.sums().traffic[link];
    return traffic.entered - traffic.skipped - lost_in(traffic);
  }

  // A thousand rays give the share to 3 %, and ten show that it is negligible.
  bool is_known(int link) const {
    const Traffic& traffic = pilot_.sums().traffic[link];
    return at(link) == 0 || traffic.entered - traffic.skipped >= 1000 ||
           (spared(link) >= 10 && at(link) < kShareToName / 3);
  }

  const std::vector<Traffic>& traffic_;
  std::uint64_t rays_;
  Pilot pilot_;
};

}  // namespace

void note_rays_taken_back(Chain& chain, int threads) {
  std::optional<int> link;
  try {
    link = first_to_take_back(chain, threads);
  } catch (const RunError&) {
    return;  // If the fault also lies among the run's own rays, the run will report it.
  }
  if (!link) return;
  chain.corrections.insert("the rays that are already past a component");
  if (!chain.mcstas_rules) return;
  warn(chain.instances[*link].where,
       "expect another result than McStas 3.7's, which loses the rays that are already past this component.");
}

void warn_of_overlaps(const Job& job, const std::vector<Traffic>& traffic, std::uint64_t rays, int threads) {
  const auto loses_rays = [](const Traffic& one) { return one.faults[kernel::kPastEntrance].rays > 0; };
  if (std::ranges::none_of(traffic, loses_rays)) return;
  const Chain& chain = job.chain;
  LostShares shares(chain, traffic, rays);
  shares.estimate(threads);
  for (int i = 0; i < chain.size(); ++i) {
    if (shares.at(i) <= kShareToName) continue;
    const Faults& faults = traffic[i].faults[kernel::kPastEntrance];
    const std::string& earlier = chain.instances[start_of_last_flight(job, faults.first_source, i)].name;
    warn(
        chain.instances[i].where,
        fmt::format("'{}' {} about {:.{}f} % of the rays that come to it ({} rays), because '{}' has already "
                    "put them past it. If the two overlap, move them apart.",
                    chain.instances[i].name, chain.links[i].may_restore() ? "misses" : "loses",
                    100 * shares.at(i), shares.at(i) < 0.1 ? 1 : 0, faults.rays, earlier));
  }
}

}  // namespace psim
