#include "lib/runner/aim/split_factors.hpp"
#include "lib/runner/pilot/splitting.hpp"

#include <algorithm>
#include <cmath>

namespace psim::aim {
namespace {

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

// Adds what one goal's variance owes to each stage.
void add_variances(const Chain& chain, const std::vector<int>& splits, const Trial& trial,
                   const Scores& scores, std::vector<SplitStage>& stages) {
  const auto rays = static_cast<double>(trial.rays);
  const double mean = scores.of_mean(trial.rays);
  // A moment is the mean score that an unsplit ray can be expected to bring, once a stage is behind it.
  double last_moment = mean, multiplicity = 1, squares = scores.sum_over_ancestors(1);
  for (std::size_t k = 0; k <= splits.size(); ++k) {
    const bool is_last = k == splits.size() || splits[k] > scores.link();
    double moment = squares * multiplicity / rays;
    if (!is_last) {
      // Products of two copies' sums hold nothing of the later stages' variance.
      const Link& link = chain.links[splits[k]];
      const double whole = std::exchange(squares, scores.sum_over_ancestors(link.lineages));
      moment = (whole - squares) * multiplicity / (1 - 1 / link.split->copies) / rays;
      multiplicity *= link.split->copies;
      // However few those products, absorption alone gives this much.
      const double entered = std::max(1.0, static_cast<double>(trial.traffic[splits[k]].entered));
      moment = std::max(moment, mean * rays * multiplicity / entered);
    }
    constexpr double kResolution = 1e-3;
    stages[k].variance += std::max(moment - last_moment, kResolution * moment);
    last_moment = std::max(moment, last_moment);
    if (is_last) return;
  }
}

}  // namespace

std::vector<double> best_split_factors(const Chain& chain, const std::vector<int>& splits, const Trial& trial,
                                       const std::vector<Scores>& scores) {
  std::vector<SplitStage> stages(1);
  double multiplicity = 1;
  for (int i = 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    if (std::ranges::binary_search(splits, i)) {
      stages.emplace_back();
      multiplicity *= link.split->copies;
    }
    stages.back().cost += static_cast<double>(work_of(link, trial.traffic[i])) / multiplicity;
  }
  for (const Scores& goal : scores) add_variances(chain, splits, trial, goal, stages);
  for (SplitStage& stage : stages) stage.cost = std::max(stage.cost, 1.0);

  // The optimum is flat, and a trial tends to miss the rare source rays that would argue for fewer copies.
  constexpr double kCaution = 0.75;
  const std::vector<double> wanted = best_multiplicities(stages);
  std::vector<double> factors;
  double made = 1;
  for (std::size_t k = 0; k < splits.size(); ++k) {
    factors.push_back(std::clamp(kCaution * wanted[k + 1] / made, 1.0, kLargestSplitFactor));
    made *= factors.back();
  }
  return factors;
}

}  // namespace psim::aim
