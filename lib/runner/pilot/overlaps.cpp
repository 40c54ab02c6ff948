#include "lib/runner/pilot/overlaps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "lib/base/message_scope.hpp"
#include "lib/engine/cpu/ray_follower.hpp"
#include "lib/engine/cpu/scheduler.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim {
namespace {

constexpr double kShareToName = 1e-3;

// For each link, this has the number and weight of the rays that it passes on, and the weight in each tally.
using Yields = std::vector<std::vector<double>>;

Yields yields_of_rays(const Chain& chain, bool takes_rays_back, RayRange rays) {
  const Pilot pilot(chain, takes_rays_back);
  cpu::Scheduler<double> scheduler(pilot.job(), nullptr);
  std::vector<double> weights(chain.plan.tallies.size());
  scheduler.recorder.on_hit = [&](int tally, int /*slot*/, std::uint64_t /*source*/, kernel::U32 /*lineage*/,
                                  double weight) { weights[tally] += weight; };
  constexpr std::uint64_t kRaysAtOnce = 256;
  for (std::uint64_t done = 0; done < rays.count; done += kRaysAtOnce) {
    trace_all(scheduler, {rays.first + done, std::min(kRaysAtOnce, rays.count - done)});
    scheduler.recorder.close_rays();
  }
  const std::vector<Traffic>& traffic = scheduler.recorder.tallies.traffic;
  Yields yields(chain.size());
  for (int link = 0; link < chain.size(); ++link) {
    if (link + 1 < chain.size())
      yields[link] = {static_cast<double>(traffic[link + 1].entered), traffic[link + 1].weight};
    for (const int tally : chain.links[link].tallies) yields[link].push_back(weights[tally]);
  }
  return yields;
}

Yields yields_on_threads(const Chain& chain, bool takes_rays_back, std::uint64_t rays, int threads) {
  constexpr std::uint64_t kLeastRaysPerThread = 2048;
  const std::uint64_t busy = std::clamp<std::uint64_t>(rays / kLeastRaysPerThread, 1, threads);
  std::vector<std::future<Yields>> others;
  for (std::uint64_t i = 1; i < busy; ++i) {
    const RayRange share{rays * i / busy, rays * (i + 1) / busy - rays * i / busy};
    others.push_back(start_thread([=, &chain] { return yields_of_rays(chain, takes_rays_back, share); }));
  }
  Yields sums = yields_of_rays(chain, takes_rays_back, {0, rays / busy});
  for (std::future<Yields>& other : others) {
    const Yields part = other.get();
    for (std::size_t link = 0; link < sums.size(); ++link)
      std::ranges::transform(sums[link], part[link], sums[link].begin(), std::plus());
  }
  return sums;
}

// Returns the first link whose yields depend on whether rays are taken back.
std::optional<int> first_to_take_back(const Chain& chain, int threads, bool is_brief) {
  constexpr std::uint64_t kBudget = 2'000'000, kLeastRays = 256, kScale = 16;
  const std::uint64_t wanted =
      std::max(is_brief ? 0 : chain.ncount / 64, std::min(chain.ncount / 2, kLeastRays));
  Pilot small(chain);  // This finds how many rays the budget allows.
  small.explore(threads, kBudget / kScale, [&] { return kScale * small.rays() >= wanted; });
  const std::uint64_t rays = std::min(kScale * small.rays(), std::bit_ceil(wanted));
  const Yields with = yields_on_threads(chain, true, rays, threads),
               without = yields_on_threads(chain, false, rays, threads);
  const auto is_same = [](double a, double b) { return !(std::abs(a - b) > kShareToName * std::abs(a)); };
  for (int link = 0; link < chain.size(); ++link) {
    if (!std::ranges::equal(with[link], without[link], is_same)) return link;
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

void note_rays_taken_back(Chain& chain, int threads, bool is_brief) {
  std::optional<int> link;
  try {
    link = first_to_take_back(chain, threads, is_brief);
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
