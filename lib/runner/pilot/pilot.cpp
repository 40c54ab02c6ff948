#include "lib/runner/pilot/pilot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lib/chain/build.hpp"
#include "lib/engine/cpu/engine.hpp"
#include "lib/engine/cpu/scheduler.hpp"
#include "lib/engine/worker_pool.hpp"
#include "lib/runner/pilot/splitting.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kPilotSeed = std::uint64_t{1} << 63;  // No user can give a seed this large.
constexpr std::uint64_t kSurveyBudget = 200'000;
constexpr std::uint64_t kValuesForLimits = 20000, kValuesForDefaultLimits = 2000;

// Adds to `found` the ranges of the links before `end`, and builds the kernels with them.
void settle_ranges(Chain& chain, int end, std::vector<Range>& found, int threads) {
  std::vector<std::pair<int, int>> sought;  // Each pair is a link and a range.
  int ranges = 0;
  for (int i = 0; i < end; ++i) {
    for (const int range : chain.links[i].ranges) {
      if (range >= std::ssize(found) && !chain.links[i].switched_off()) sought.emplace_back(i, range);
      ++ranges;
    }
  }
  if (ranges == std::ssize(found)) return;
  Pilot pilot(chain);
  const auto are_known = [&](bool of_defaults, std::uint64_t values) {
    return std::ranges::all_of(sought, [&](const auto& limits) {
      return chain.plan.default_ranges.contains(limits.second) != of_defaults ||
             pilot.sums().ranges[limits.second].values >= values;
    });
  };
  // Automatic limits are taken as soon as they are known, so that other monitors cannot move them.
  std::vector<Range> automatic;
  pilot.explore(threads, kSearchBudget, [&] {
    // Copies of a few source rays would not show the whole range.
    if (automatic.empty() && pilot.sums().traffic[0].entered >= kValuesForLimits &&
        are_known(false, kValuesForLimits))
      automatic = pilot.sums().ranges;
    return sought.empty() || (!automatic.empty() && are_known(true, kValuesForDefaultLimits));
  });
  int warned = -1;
  for (const auto& [link, range] : sought) {
    if (link == warned || chain.plan.default_ranges.contains(range) || !pilot.sums().ranges[range].empty())
      continue;
    warned = link;
    warn(chain.instances[link].where,
         "no ray of the pilot run came here, so automatic limits fall back on the default ones.");
  }
  std::vector<Range> seen = pilot.sums().ranges;
  for (int range = 0; range < std::ssize(automatic); ++range) {
    if (!chain.plan.default_ranges.contains(range)) seen[range] = automatic[range];
  }
  found.insert(found.end(), seen.begin() + std::ssize(found), seen.begin() + ranges);
  build_kernels(chain, &found);
}

}  // namespace

kernel::RandomKey pilot_key() { return kernel::random_key(kPilotSeed, 0); }

void trace_all(cpu::Scheduler<double>& scheduler, RayRange rays) {
  constexpr std::uint64_t kBatch = cpu::Batch<double>::kCapacity;
  for (std::uint64_t done = 0; done < rays.count; done += kBatch) {
    scheduler.start({rays.first + done, std::min(kBatch, rays.count - done)});
    scheduler.advance(false);
  }
  scheduler.advance(true);
}

Pilot::Pilot(const Chain& chain, bool takes_rays_back)
    : sections_(one_section(chain)),
      tallies_(chain, 0),
      job_{.chain = chain,
           .sections = sections_,
           .mode = Mode::kFused,
           .precision = Precision::kDouble,
           .key = pilot_key(),
           .count_traffic = true,
           .silent = true,
           .tallies = tallies_,
           .events = nullptr,
           .takes_rays_back = takes_rays_back} {}

void Pilot::explore(int threads, std::uint64_t budget, const std::function<bool()>& enough) {
  WorkerList workers;
  const auto trace = [&](RayRange rays) {
    const auto busy =
        static_cast<int>(std::clamp<std::uint64_t>(rays.count / (16 * kRaysPerBlock), 1, threads));
    for (auto& worker : cpu::make_workers(job_, busy - static_cast<int>(workers.size())))
      workers.push_back(std::move(worker));
    if (workers.size() == 1) {  // A thread would take longer to start than a few rays take to trace.
      workers[0]->trace(rays);
      return workers[0]->finish();
    }
    WorkQueue queue(rays);
    WorkerPool(workers, queue).finish();
  };
  double_until(trace, budget, enough);
}

void Pilot::explore(cpu::Scheduler<double>& scheduler, std::uint64_t budget,
                    const std::function<bool()>& enough) {
  const auto trace = [&](RayRange rays) {
    trace_all(scheduler, rays);
    tallies_.count_sources(rays.count);
    tallies_.take(scheduler.recorder.tallies);
  };
  double_until(trace, budget, enough);
}

void Pilot::double_until(const std::function<void(RayRange)>& trace, std::uint64_t budget,
                         const std::function<bool()>& enough) {
  for (std::uint64_t more = 1;; more = rays_) {
    try {
      trace({rays_, more});
    } catch (const RunError& error) {
      if (rays_ + more <= job_.chain.ncount) throw;
      throw RunError(
          fmt::format("{}\nThis was in a pilot run, whose `_uid` may go beyond the ncount.", error.what()));
    }
    rays_ += more;
    std::uint64_t spent = 0;
    for (const Traffic& traffic : sums().traffic) spent += traffic.entered;
    if (spent >= budget || enough()) return;
  }
}

void settle_automatic_values(Chain& chain, int threads) {
  std::vector<Range> found;
  const auto settle_up_to = [&](int end) {
    replace_absorbed_rays(chain, threads);
    settle_ranges(chain, end, found, threads);
  };
  // A chopper that looks for its own phase stands open meanwhile, so all that follows it must wait.
  for (int i = 0; i < chain.size(); ++i) {
    if (!chain.links[i].ranges.empty() && chain.links[i].tallies.empty()) settle_up_to(i + 1);
  }
  settle_up_to(chain.size());
}

std::vector<Traffic> survey_traffic(const Chain& chain, int threads) {
  try {
    Pilot pilot(chain);
    pilot.explore(threads, kSurveyBudget, [] { return false; });
    return pilot.sums().traffic;
  } catch (const RunError&) {
    // Cuts only serve speed. If the fault also lies among the run's own rays, the run will report it.
    return std::vector<Traffic>(chain.links.size());
  }
}

}  // namespace psim
