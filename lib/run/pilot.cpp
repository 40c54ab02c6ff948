#include "lib/run/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/cpu/engine.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kPilotSeed = std::uint64_t{1} << 63;  // beyond the seeds of users

// Budgets, in rays entering components.
constexpr std::uint64_t kSearchBudget = 50'000'000;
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
                .ncount = kDefaultNcount,
                .count_traffic = true,
                .silent = true,
                .tallies = tallies,
                .events = nullptr};
  Tracers tracers;
  for (std::uint64_t done = 0, more = 16;; more = done) {
    const auto busy = static_cast<int>(std::clamp<std::uint64_t>(more / (16 * kRaysPerBlock), 1, threads));
    for (auto& tracer : cpu::make_tracers(job, busy - static_cast<int>(tracers.size())))
      tracers.push_back(std::move(tracer));
    trace_rays(tracers, {done, more});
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

}  // namespace

void settle_automatic_values(Chain& chain, int threads) {
  settle_splits(chain, threads);
  if (chain.plan.ranges == 0) return;
  const Findings found = explore(chain, threads, kSearchBudget, [](const Tallies& sums) {
    // Copies of a few source rays would not show the whole range.
    return sums.traffic[0].entered >= kValuesForLimits &&
           std::all_of(sums.ranges.begin(), sums.ranges.end(),
                       [](const Range& range) { return range.values >= kValuesForLimits; });
  });
  build_kernels(chain, &found.sums.ranges);
}

std::vector<Traffic> survey_traffic(const Chain& chain, int threads) {
  return explore(chain, threads, kSurveyBudget, [](const Tallies& /*sums*/) { return false; }).sums.traffic;
}

}  // namespace psim
