#include "lib/run/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/cpu/engine.hpp"
#include "lib/engine/crew.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kPilotSeed = std::uint64_t{1} << 63;  // beyond the seeds of users

// Budgets, in rays entering components.
constexpr std::uint64_t kSearchBudget = 20'000'000;
constexpr std::uint64_t kSurveyBudget = 200'000;

constexpr std::uint64_t kArrivalsForFactor = 400;  // which gives it to 5 %
constexpr double kLargestFactor = 10000;
constexpr std::uint64_t kValuesForLimits = 20000;

struct Findings {
  std::uint64_t rays = 0;
  Tallies sums;
};

// Doubles the number of rays until there is enough, or the budget is spent.
template <class Enough>
Findings explore(const Chain& chain, int threads, std::uint64_t budget, const Enough& enough) {
  const std::vector<Section> sections = one_section(chain);
  SharedTallies tallies(chain);
  const Job job{.chain = chain,
                .sections = sections,
                .mode = Mode::kFused,
                .precision = Precision::kDouble,
                .key = kernel::random_key(kPilotSeed, 0),

                .count_traffic = true,
                .silent = true,
                .tallies = tallies,
                .events = nullptr};
  Tracers tracers;
  for (std::uint64_t done = 0, more = 1;; more = done) {
    const auto busy = static_cast<int>(std::clamp<std::uint64_t>(more / (16 * kRaysPerBlock), 1, threads));
    for (auto& tracer : cpu::make_tracers(job, busy - static_cast<int>(tracers.size())))
      tracers.push_back(std::move(tracer));
    Dealer dealer({done, more});
    Crew(tracers, dealer).finish();
    done += more;
    std::uint64_t spent = 0;
    for (const Traffic& traffic : tallies.sums().traffic) spent += traffic.entered;
    if (spent >= budget || enough(tallies.sums())) return {done, tallies.sums()};
  }
}

// Each automatic split brings the number of rays back to the source's.
void settle_splits(Chain& chain, int threads) {
  // While a split is being settled, later ones would only cost time.
  std::vector<std::pair<int, double>> splits;
  double room = kMaxLineages;
  for (int i = 0; i < chain.size(); ++i) {
    if (!chain.links[i].split) continue;
    splits.emplace_back(i, std::exchange(chain.links[i].split->copies, 1));
    room /= splits.back().second;
  }
  for (const auto& [index, copies] : splits) {
    SplitLink& split = *chain.links[index].split;
    if (split.automatic) {
      apply_splits(chain);
      const auto arrivals = [link = index](const Tallies& sums) { return sums.traffic[link].entered; };
      const Findings found = explore(chain, threads, kSearchBudget, [&](const Tallies& sums) {
        return arrivals(sums) >= kArrivalsForFactor && sums.traffic[0].entered >= kRaysPerBlock;
      });
      const double factor =
          static_cast<double>(found.rays) / std::max(1.0, static_cast<double>(arrivals(found.sums)));
      split.copies = std::clamp(factor, 1.0, std::min(kLargestFactor, std::floor(room)));
      room /= std::ceil(split.copies);
    } else {
      split.copies = copies;
    }
  }
  apply_splits(chain);
}

void settle_limits(Chain& chain, int threads) {
  std::vector<std::pair<int, int>> sought;  // link and range
  for (int i = 0; i < chain.size(); ++i) {
    if (chain.links[i].switched_off()) continue;
    for (const int range : chain.links[i].ranges) sought.emplace_back(i, range);
  }
  const Findings found = explore(chain, threads, kSearchBudget, [&](const Tallies& sums) {
    const auto is_known = [&](const auto& limits) {
      return sums.ranges[limits.second].values >= kValuesForLimits;
    };
    // Copies of a few source rays would not show the whole range.
    return sought.empty() || (sums.traffic[0].entered >= kValuesForLimits &&
                              std::all_of(sought.begin(), sought.end(), is_known));
  });
  for (const auto& [link, range] : sought) {
    if (range != chain.links[link].ranges.front() || !found.sums.ranges[range].empty()) continue;
    warn(chain.instances[link].where,
         "no ray of the pilot run came here, so automatic limits fall back on the default ones.");
  }
  build_kernels(chain, &found.sums.ranges);
}

}  // namespace

void settle_automatic_values(Chain& chain, int threads) {
  settle_splits(chain, threads);
  if (chain.plan.ranges > 0) settle_limits(chain, threads);
}

std::vector<Traffic> survey_traffic(const Chain& chain, int threads) {
  try {
    return explore(chain, threads, kSurveyBudget, [](const Tallies& /*sums*/) { return false; }).sums.traffic;
  } catch (const RunError&) {
    // Cuts only serve speed. If the fault also lies among the run's own rays, the run will report it.
    return std::vector<Traffic>(chain.links.size());
  }
}

}  // namespace psim
