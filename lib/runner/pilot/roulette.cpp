#include "lib/runner/pilot/roulette.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "lib/engine/cpu/scheduler.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim {
namespace {

// A ray of weight w that would score s, and survives roulette with weight W, adds s^2 (W / w - 1) to the
// variance. So a tally's variance grows by less than the share W / typical, with typical = sum(s^2) / sum(s^2
// / w). The mean weight would not do: scattered rays may weigh 1e-6 of those that pass a sample.
class WeightStudy {
 public:
  WeightStudy(const Chain& chain, const RouletteStudy& study) : chain_(chain), study_(study), pilot_(chain) {
    for (int i = 0; i < chain.size(); ++i) {
      for (const int tally : chain.links[i].tallies) link_of_tally_[tally] = i;
    }
    find_hits();
    retrace_hits();
  }

  // Returns the typical weight of the rays that leave the link, or infinity if none was seen to score.
  double typical_weight(int link) const {
    double least = std::numeric_limits<double>::infinity();
    for (const auto& [tally, its_link] : link_of_tally_) {
      if (study_.region_of && its_link > link && !has_hits(tally, kFewestHits)) return least;
    }
    for (const auto& [region, sample] : samples_) {
      const auto sum = sample.squares_over_weight.find(link);
      if (sum != sample.squares_over_weight.end()) least = std::min(least, sample.squares / sum->second);
    }
    return least;
  }

 private:
  static constexpr int kHitsForEachRegion = 200, kFewestHits = 10;
  using Region = std::pair<int, int>;  // The first is the tally.

  struct Hit {
    kernel::U32 lineage;
    double square;
  };
  struct Sample {
    int hits = 0;
    double squares = 0;
    std::map<int, double> squares_over_weight;  // The key is the link.
  };

  bool has_hits(int tally, int wanted) const {
    for (auto sample = samples_.lower_bound({tally, 0});
         sample != samples_.end() && sample->first.first == tally; ++sample)
      wanted -= sample->second.hits;
    return wanted <= 0 || chain_.links[link_of_tally_.at(tally)].switched_off();
  }

  void find_hits() {
    cpu::Scheduler<double> scheduler(pilot_.job(), nullptr);
    scheduler.recorder.on_hit = [&](int tally, int bin, std::uint64_t source, kernel::U32 lineage,
                                    double weight) {
      const Region region{tally, study_.region_of ? study_.region_of(tally, bin) : 0};
      Sample& sample = samples_[region];
      const Hit hit{lineage, weight * weight};
      const int wanted = region.second == 0 ? kHitsForEachRegion : kHitsForEachRegion / 4;
      if (sample.hits == wanted || hit.square == 0 || !hits_[source].emplace(region, hit).second) return;
      ++sample.hits;
      sample.squares += hit.square;
    };
    const auto is_known = [&](const auto& tally) { return has_hits(tally.first, kHitsForEachRegion); };
    pilot_.explore(scheduler, study_.budget,
                   [&] { return !study_.region_of && std::ranges::all_of(link_of_tally_, is_known); });
  }

  void retrace_hits() {
    cpu::Scheduler<double> scheduler(pilot_.job(), nullptr);
    scheduler.stepper.observer = [&](int link, const kernel::Ray<double>& ray, const kernel::Cell*, bool) {
      if (!ray.alive() || ray.weight == 0) return;
      for (const auto& [region, hit] : hits_.at(ray.stream.source)) {
        if (link < link_of_tally_.at(region.first) &&
            hit.lineage % chain_.links[link].lineages == ray.stream.lineage)
          samples_[region].squares_over_weight[link] += hit.square / std::abs(ray.weight);
      }
    };
    for (const auto& source : hits_) {
      scheduler.start({source.first, 1});
      scheduler.advance(false);
    }
    scheduler.advance(true);
  }

  const Chain& chain_;
  const RouletteStudy& study_;
  Pilot pilot_;
  std::map<int, int> link_of_tally_;
  std::map<Region, Sample> samples_;
  std::map<std::uint64_t, std::map<Region, Hit>>
      hits_;  // This keeps a source ray's first hit in each region.
};

}  // namespace

// Rays play roulette only where they pass straight from one link to the next.
void settle_roulette(Chain& chain, double share, const RouletteStudy& study) {
  for (Link& link : chain.links) link.roulette_weight = 0;
  const WeightStudy weights(chain, study);
  chain.plays_roulette = true;
  for (int i = std::max(0, chain.last_nonlinear_link()); i < chain.size(); ++i) {
    Link& link = chain.links[i];
    if (link.is_inert() || link.switched_off() || link.in_group() || link.jump) continue;
    if (const double typical = weights.typical_weight(i); std::isfinite(typical))
      link.roulette_weight = share * typical;
  }
}

}  // namespace psim
