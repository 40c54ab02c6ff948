#include "lib/run/pilot.hpp"

#include <algorithm>
#include <utility>

#include "lib/cpu/engine.hpp"
#include "lib/cpu/worker.hpp"
#include "lib/engine/crew.hpp"
#include "lib/run/roulette.hpp"
#include "lib/run/splitting.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kPilotSeed = std::uint64_t{1} << 63;  // beyond the seeds of users
constexpr std::uint64_t kSurveyBudget = 200'000;
constexpr std::uint64_t kValuesForLimits = 20000;

void settle_limits(Chain& chain, int threads) {
  std::vector<std::pair<int, int>> sought;  // link and range
  for (int i = 0; i < chain.size(); ++i) {
    if (chain.links[i].switched_off()) continue;
    for (const int range : chain.links[i].ranges) sought.emplace_back(i, range);
  }
  Pilot pilot(chain);
  pilot.explore(threads, kSearchBudget, [&] {
    const auto is_known = [&](const auto& limits) {
      return pilot.sums().ranges[limits.second].values >= kValuesForLimits;
    };
    // Copies of a few source rays would not show the whole range.
    return sought.empty() || (pilot.sums().traffic[0].entered >= kValuesForLimits &&
                              std::all_of(sought.begin(), sought.end(), is_known));
  });
  for (const auto& [link, range] : sought) {
    if (range != chain.links[link].ranges.front() || !pilot.sums().ranges[range].empty()) continue;
    warn(chain.instances[link].where,
         "no ray of the pilot run came here, so automatic limits fall back on the default ones.");
  }
  build_kernels(chain, &pilot.sums().ranges);
}

}  // namespace

Pilot::Pilot(const Chain& chain)
    : sections_(one_section(chain)),
      tallies_(chain),
      job_{.chain = chain,
           .sections = sections_,
           .mode = Mode::kFused,
           .precision = Precision::kDouble,
           .key = kernel::random_key(kPilotSeed, 0),
           .count_traffic = true,
           .silent = true,
           .tallies = tallies_,
           .events = nullptr} {}

void Pilot::explore(int threads, std::uint64_t budget, const std::function<bool()>& enough) {
  Tracers tracers;
  const auto trace = [&](RayRange rays) {
    const auto busy =
        static_cast<int>(std::clamp<std::uint64_t>(rays.count / (16 * kRaysPerBlock), 1, threads));
    for (auto& tracer : cpu::make_tracers(job_, busy - static_cast<int>(tracers.size())))
      tracers.push_back(std::move(tracer));
    Dealer dealer(rays);
    Crew(tracers, dealer).finish();
  };
  double_until(trace, budget, enough);
}

void Pilot::explore(cpu::Worker<double>& worker, std::uint64_t budget, const std::function<bool()>& enough) {
  const auto trace = [&](RayRange rays) {
    constexpr std::uint64_t kBatch = cpu::Batch<double>::kCapacity;
    for (std::uint64_t done = 0; done < rays.count; done += kBatch) {
      worker.start({rays.first + done, std::min(kBatch, rays.count - done)});
      worker.advance(false);
    }
    worker.advance(true);
    tallies_.count_sources(rays.count);
    tallies_.take(worker.recorder.tallies);
  };
  double_until(trace, budget, enough);
}

void Pilot::double_until(const std::function<void(RayRange)>& trace, std::uint64_t budget,
                         const std::function<bool()>& enough) {
  for (std::uint64_t more = 1;; more = rays_) {
    trace({rays_, more});
    rays_ += more;
    std::uint64_t spent = 0;
    for (const Traffic& traffic : sums().traffic) spent += traffic.entered;
    if (spent >= budget || enough()) return;
  }
}

void settle_automatic_values(Chain& chain, const RunOptions& options, int threads) {
  replace_absorbed_rays(chain, threads);
  if (chain.plan.ranges > 0) settle_limits(chain, threads);
  if (options.split_auto) split_for_least_work(chain);
  if (options.roulette > 0) settle_roulette(chain, options.roulette);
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
