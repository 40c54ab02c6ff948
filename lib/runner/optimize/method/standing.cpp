#include "lib/runner/optimize/method/standing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace psim::optimize {
namespace {

double deviation_of(const Point& values) {
  if (values.size() < 2) return 0;
  return std::sqrt((values.array() - values.mean()).square().sum() / static_cast<double>(values.size() - 1));
}

template <class Quantity>
Point gathered(std::span<const std::size_t> indices, const Quantity& quantity) {
  Point values(indices.size());
  for (Eigen::Index i = 0; i < values.size(); ++i) values[i] = quantity(indices[i]);
  return values;
}

double error_or_zero(const Estimate& estimate) { return std::isfinite(estimate.error) ? estimate.error : 0; }

// Breaking a condition can gain at most the costs' spread for each spread of its margin, so twice that is a
// penalty which never pays. A condition counts as broken within two errors of its edge. Returns the variance
// that the penalty adds to a cost.
double add_penalty(std::span<const Sample> samples, std::span<const std::size_t> sound, std::size_t condition,
                   std::vector<double>& costs) {
  const auto margin_of = [&](std::size_t i) { return samples[i].outcome.margins[condition]; };
  const Point margins = gathered(sound, [&](std::size_t i) { return margin_of(i).value; });
  const double error = gathered(sound, [&](std::size_t i) { return error_or_zero(margin_of(i)); }).mean();
  const double margin_spread = std::max(deviation_of(margins), error);
  if (margin_spread == 0) return 0;
  const double spread = deviation_of(gathered(sound, [&](std::size_t i) { return samples[i].cost(); }));
  const double factor = 2 * (spread > 0 ? spread : 1) / margin_spread;
  double broken = 0;
  for (const std::size_t i : sound) {
    const double excess = std::max(0.0, 2 * error - margin_of(i).value);
    costs[i] += factor * excess;
    broken += excess > 0 ? 1 : 0;
  }
  return std::pow(factor * error, 2) * broken / static_cast<double>(sound.size());
}

}  // namespace

bool Sample::has_failed() const {
  const auto is_finite = [](const Estimate& estimate) { return std::isfinite(estimate.value); };
  return !is_finite(outcome.merit) || !std::ranges::all_of(outcome.margins, is_finite);
}

std::vector<std::size_t> order_of(const std::vector<double>& costs) {
  std::vector<std::size_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return costs[i]; });
  return order;
}

// This is the jackknife's error, after what all the trials have in common is taken out of each part.
double unshared_noise(std::span<const Sample* const> samples) {
  constexpr auto kParts = static_cast<double>(kPartsOfTrial);
  Matrix partial(kPartsOfTrial, samples.size());
  Eigen::Index known = 0;
  for (const Sample* sample : samples) {
    const Point merits = as_point(sample->outcome.partial_merits);
    if (merits.allFinite()) partial.col(known++) = merits.array() - merits.mean();
  }
  if (known < 2) return 0;
  partial.conservativeResize(Eigen::NoChange, known);
  const Point shared = partial.rowwise().mean();
  return std::sqrt((partial.colwise() - shared).squaredNorm() * (kParts - 1) / kParts /
                   static_cast<double>(known - 1));
}

Standing standing_of(std::span<const Sample> samples) {
  Standing standing;
  std::vector<std::size_t> sound;
  for (const Sample& sample : samples) {
    if (!sample.has_failed()) sound.push_back(standing.costs.size());
    standing.costs.push_back(sample.has_failed() ? INFINITY : sample.cost());
  }
  if (sound.empty()) return standing;
  double variance = 0;
  for (std::size_t condition = 0; condition < samples[sound[0]].outcome.margins.size(); ++condition)
    variance += add_penalty(samples, sound, condition, standing.costs);

  // The worst quarter may have fallen off a cliff, which says nothing of the order among the rest.
  std::vector<std::size_t> better = order_of(standing.costs);
  better.resize(sound.size() - sound.size() / 4);
  std::vector<const Sample*> compared(better.size());
  std::ranges::transform(better, compared.begin(), [&](std::size_t i) { return &samples[i]; });
  standing.spread = deviation_of(gathered(better, [&](std::size_t i) { return standing.costs[i]; }));
  standing.noise = std::hypot(unshared_noise(compared), std::sqrt(variance));
  const Point errors =
      gathered(better, [&](std::size_t i) { return error_or_zero(samples[i].outcome.merit); });
  standing.best = {compared[0]->cost(), errors.mean()};
  return standing;
}

double shortfall_of(const Sample& sample) {
  if (sample.has_failed()) return INFINITY;
  double sum = 0;
  for (const Estimate& margin : sample.outcome.margins)
    sum += std::max(0.0, error_or_zero(margin) - margin.value);
  return sum;
}

const Sample& winner_of(std::span<const Sample> samples) {
  return *std::ranges::min_element(samples, {}, [](const Sample& sample) {
    return std::pair(shortfall_of(sample), sample.has_failed() ? INFINITY : sample.cost());
  });
}

}  // namespace psim::optimize
