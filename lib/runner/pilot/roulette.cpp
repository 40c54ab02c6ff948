#include "lib/runner/pilot/roulette.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "lib/engine/cpu/scheduler.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim {
namespace {

// Returns the first link after which all results are in proportion to a ray's weight.
int start_of_linear_part(const Chain& chain) {
  return std::max(0, chain.last_link_leading_to([](const Link& link) {
    return (link.kernel.traits & kernel::kNonlinear) != 0 || link.sets_or_inspects_weight();
  }));
}

// A ray of weight w that would score s, and survives roulette with weight W, adds s^2 (W / w - 1) to the
// variance. So a tally's variance grows by less than the share W / typical, with typical = sum(s^2) / sum(s^2
// / w). The mean weight would not do: scattered rays may weigh 1e-6 of those that pass a sample.
class WeightStudy {
 public:
  explicit WeightStudy(const Chain& chain)
      : chain_(chain), pilot_(chain), samples_(chain.plan.tallies.size()) {
    for (int i = 0; i < chain.size(); ++i) {
      for (const int tally : chain.links[i].tallies) samples_[tally].link = i;
    }
    find_hits();
    retrace_hits();
  }

  // Returns the typical weight of the rays that leave the link, or infinity if none was seen to score.
  double typical_weight(int link) const {
    double least = std::numeric_limits<double>::infinity();
    for (const Sample& sample : samples_) {
      const auto sum = sample.squares_over_weight.find(link);
      if (sum != sample.squares_over_weight.end()) least = std::min(least, sample.squares / sum->second);
    }
    return least;
  }

 private:
  static constexpr int kHitsForEachTally = 200;

  struct Hit {
    kernel::U32 lineage;
    double square;
  };
  struct Sample {
    int link = 0, hits = 0;
    double squares = 0;
    std::map<int, double> squares_over_weight;  // The key is the link.
  };

  void find_hits() {
    cpu::Scheduler<double> scheduler(pilot_.job(), nullptr);
    scheduler.recorder.on_hit = [&](int tally, std::uint64_t source, kernel::U32 lineage, double weight) {
      Sample& sample = samples_[tally];
      const Hit hit{lineage, weight * weight};
      if (sample.hits == kHitsForEachTally || hit.square == 0 || !hits_[source].emplace(tally, hit).second)
        return;
      ++sample.hits;
      sample.squares += hit.square;
    };
    const auto is_known = [&](const Sample& sample) {
      return sample.hits == kHitsForEachTally || chain_.links[sample.link].switched_off();
    };
    pilot_.explore(scheduler, kSearchBudget, [&] { return std::ranges::all_of(samples_, is_known); });
  }

  void retrace_hits() {
    cpu::Scheduler<double> scheduler(pilot_.job(), nullptr);
    scheduler.stepper.observer = [&](int link, const kernel::Ray<double>& ray, const kernel::Cell*, bool) {
      if (!ray.alive() || ray.weight == 0) return;
      for (const auto& [tally, hit] : hits_.at(ray.stream.source)) {
        if (link < samples_[tally].link && hit.lineage % chain_.links[link].lineages == ray.stream.lineage)
          samples_[tally].squares_over_weight[link] += hit.square / std::abs(ray.weight);
      }
    };
    for (const auto& source : hits_) {
      scheduler.start({source.first, 1});
      scheduler.advance(false);
    }
    scheduler.advance(true);
  }

  const Chain& chain_;
  Pilot pilot_;
  std::vector<Sample> samples_;                       // Each tally has one.
  std::map<std::uint64_t, std::map<int, Hit>> hits_;  // This keeps a source ray's first hit in each tally.
};

}  // namespace

// Rays play roulette only where they pass straight from one link to the next.
void settle_roulette(Chain& chain, double share) {
  const WeightStudy study(chain);
  chain.plays_roulette = true;
  for (int i = start_of_linear_part(chain); i < chain.size(); ++i) {
    Link& link = chain.links[i];
    if (link.is_inert() || link.switched_off() || link.in_group() || link.jump) continue;
    if (const double typical = study.typical_weight(i); std::isfinite(typical))
      link.roulette_weight = share * typical;
  }
}

}  // namespace psim
