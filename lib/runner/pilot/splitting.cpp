#include "lib/runner/pilot/splitting.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "lib/engine/cpu/scheduler.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim {
namespace {

constexpr double kLargestFactor = 10000;

// The splits divide a chain into stages. If stage k is gone through N(k) times for each source ray, the
// variance is the sum of variance(k) / N(k), and the work that of cost(k) N(k). Their product is least where
// N(k) goes as the root of variance(k) / cost(k) (Kahn, "Use of different Monte Carlo sampling techniques",
// 1955).
struct SplitStage {
  double variance, cost;

  double worth() const { return std::sqrt(variance / cost); }
};

// A split cannot make fewer than one copy, so a stage worth less than the one before is pooled with it.
std::vector<double> best_multiplicities(const std::vector<SplitStage>& stages) {
  std::vector<std::pair<SplitStage, std::size_t>> pools;  // The number says where the pool ends.
  for (std::size_t k = 0; k < stages.size(); ++k) {
    SplitStage pool = stages[k];
    for (; !pools.empty() && !(pool.worth() > pools.back().first.worth()); pools.pop_back())
      pool = {pool.variance + pools.back().first.variance, pool.cost + pools.back().first.cost};
    pools.emplace_back(pool, k + 1);
  }
  std::vector<double> multiplicities;
  for (const auto& [pool, end] : pools)
    multiplicities.resize(end, pool.worth() / pools.front().first.worth());
  return multiplicities;
}

// This pilot run adds up one tally's hits by their ancestors in each stage.
class SplitStudy {
 public:
  SplitStudy(const Chain& chain, std::vector<int> splits, int tally)
      : chain_(chain), splits_(std::move(splits)), pilot_(chain), sums_(splits_.size() + 1) {
    cpu::Scheduler<double> scheduler(pilot_.job(), nullptr);
    scheduler.recorder.on_hit = [&](int hit_tally, std::uint64_t source, kernel::U32 lineage, double weight) {
      if (hit_tally != tally) return;
      for (std::size_t k = 0; k < splits_.size(); ++k)
        sums_[k][{source, lineage % split(k).rule.lineage_stride}] += weight;
      sums_.back()[{source, lineage}] += weight;
      total_ += weight;
    };
    pilot_.explore(scheduler, kSearchBudget, [&] { return sums_[0].size() >= kPlentyOfSourceRays; });
  }

  bool has_enough_hits() const { return sums_[0].size() >= kFewestSourceRays && total_ != 0; }

  std::vector<SplitStage> stages() const {
    // The copies of earlier splits, which stay as they are, count as source rays.
    const double rays = static_cast<double>(pilot_.rays()) * split(0).rule.lineage_stride;
    const double mean2 = kernel::square(total_ / rays);
    std::vector<SplitStage> stages;
    // A moment is the mean square of what an unsplit ray can be expected to bring, once a stage is behind it.
    double last_moment = mean2;
    double multiplicity = 1;
    for (std::size_t k = 0; k <= splits_.size(); ++k) {
      double moment = squares(k) * multiplicity / rays;
      const int begin = k == 0 ? 0 : splits_[k - 1];
      const int end = k < splits_.size() ? splits_[k] : chain_.size();
      const double cost = work_of(begin, end) / (multiplicity * rays);
      if (k < splits_.size()) {
        // Products of two copies' sums hold nothing of the later stages' variance.
        moment = (squares(k) - squares(k + 1)) * multiplicity / (1 - 1 / split(k).copies) / rays;
        multiplicity *= split(k).copies;
        // However few those products, absorption alone gives this much.
        moment = std::max(moment, mean2 * rays * multiplicity / entering(end));
      }
      constexpr double kResolution = 1e-3;
      stages.push_back({std::max(moment - last_moment, kResolution * moment), cost});
      last_moment = std::max(moment, last_moment);
    }
    return stages;
  }

 private:
  // These count the source rays that reach the monitor.
  static constexpr std::size_t kFewestSourceRays = 30, kPlentyOfSourceRays = 2000;

  const SplitLink& split(std::size_t k) const { return *chain_.links[splits_[k]].split; }
  double entering(int link) const {
    return std::max(1.0, static_cast<double>(pilot_.sums().traffic[link].entered));
  }

  double squares(std::size_t stage) const {
    double sum = 0;
    for (const auto& ancestor : sums_[stage]) sum += kernel::square(ancestor.second);
    return sum;
  }

  double work_of(int begin, int end) const {
    constexpr double kStartCost = 3;  // Starting a ray or a copy costs this, in the units of cost_of.
    double work = begin < end ? kStartCost * entering(begin) : 1;
    for (int i = begin; i < end; ++i)
      work +=
          cost_of(chain_.links[i]) * (entering(i) - static_cast<double>(pilot_.sums().traffic[i].skipped));
    return work;
  }

  const Chain& chain_;
  std::vector<int> splits_;
  Pilot pilot_;
  std::vector<std::map<std::pair<std::uint64_t, kernel::U32>, double>> sums_;
  double total_ = 0;
};

// The number of copies at an earlier split affects the intensity.
int first_link_of_free_splits(const Chain& chain) {
  return chain.last_link_leading_to(&Link::sets_or_inspects_weight) + 1;
}

}  // namespace

void make_splits_automatic(Chain& chain) {
  for (int i = first_link_of_free_splits(chain); i < chain.size(); ++i) {
    if (chain.links[i].split) chain.links[i].split->automatic = true;
  }
}

void replace_absorbed_rays(Chain& chain, int threads) {
  constexpr std::uint64_t kArrivalsForFactor = 400;  // So many rays give the factor to 5 %.
  // While a split is being settled, later ones would only cost time.
  std::vector<std::pair<int, double>> splits;
  double room = kMaxLineages;
  for (int i = 0; i < chain.size(); ++i) {
    if (!chain.links[i].split) continue;
    splits.emplace_back(i, std::exchange(chain.links[i].split->copies, 1));
    if (!chain.links[i].split->automatic) room /= splits.back().second;
  }
  for (const auto& [index, copies] : splits) {
    SplitLink& split = *chain.links[index].split;
    if (split.automatic) {
      apply_splits(chain);
      Pilot pilot(chain);
      const auto entered = [&](int link) { return pilot.sums().traffic[link].entered; };
      pilot.explore(threads, kSearchBudget, [&, link = index] {
        return entered(link) >= kArrivalsForFactor && entered(0) >= kRaysPerBlock;
      });
      const double factor =
          static_cast<double>(pilot.rays()) / std::max(1.0, static_cast<double>(entered(index)));
      split.copies = std::clamp(factor, 1.0, std::min(kLargestFactor, std::floor(room)));
      room /= std::ceil(split.copies);
    } else {
      split.copies = copies;
    }
  }
  apply_splits(chain);
}

void split_for_least_work(Chain& chain) {
  const auto is_monitor = [](const Link& link) { return !link.tallies.empty() && !link.switched_off(); };
  const auto monitor = std::find_if(chain.links.rbegin(), chain.links.rend(), is_monitor);
  std::vector<int> splits;  // These are the splits up to the last monitor.
  for (int i = first_link_of_free_splits(chain); i < chain.links.rend() - monitor; ++i) {
    if (chain.links[i].split) splits.push_back(i);
  }
  if (splits.empty()) return;

  // The study needs at least two copies at each split, and gains little from many.
  constexpr double kMostStudied = 30;
  std::vector<double> factors;
  // The room is the lineages that earlier and later splits leave.
  double room = kMaxLineages / chain.links[splits[0]].split->rule.lineage_stride;
  for (auto link = chain.links.rbegin(); link != monitor; ++link)
    room /= link->split ? std::ceil(link->split->copies) : 1;
  double lineages = 1;
  for (const int link : splits) {
    double& copies = chain.links[link].split->copies;
    factors.push_back(copies);
    copies = std::clamp(std::round(copies), 2.0, kMostStudied);
    lineages *= copies;
  }
  if (lineages <= room) {
    apply_splits(chain);
    if (const SplitStudy study(chain, splits, monitor->tallies.front()); study.has_enough_hits()) {
      const std::vector<double> wanted = best_multiplicities(study.stages());
      double made = 1;
      for (std::size_t k = 0; k < splits.size(); ++k) {
        factors[k] = std::clamp(std::round(wanted[k + 1] / made), 1.0,
                                std::min(kLargestFactor, std::floor(room / made)));
        made *= factors[k];
      }
    }
  }
  for (std::size_t k = 0; k < splits.size(); ++k) chain.links[splits[k]].split->copies = factors[k];
  apply_splits(chain);
}

}  // namespace psim
