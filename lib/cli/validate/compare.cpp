#include "lib/cli/validate/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "kernels/core/number.hpp"
#include "lib/cli/validate/pooled_bins.hpp"

namespace psim {
namespace {

constexpr double kLargestUsefulError = 0.1;  // This error is relative.

// A Contrast holds one region of a histogram, or a total, for both the run and the reference.
struct Contrast {
  double run = 0, reference = 0;
  double run_variance = 0, reference_variance = 0;
  double sigma = 0;  // This is the standard deviation of the difference.

  double size() const { return std::max(std::abs(run), std::abs(reference)); }
  double sigmas() const { return run == reference ? 0 : (run - reference) / sigma; }
};

// This holds a run and the seeds of its reference, with their bins pooled alike.
class Sides {
 public:
  Sides(const Reading& run, const Expectation& expected, PooledBins (*pool)(const Reading&))
      : run_(pool(run)),
        run_ncount_(run.ncount),
        errors_too_small_(run.has_repeated_hits && expected.seeds.front().squares_each_hit) {
    for (const Reading& seed : expected.seeds) {
      seeds_.push_back(pool(seed));
      shares_.push_back(seed.ncount);
      reference_ncount_ += seed.ncount;
    }
    for (double& share : shares_) share = reference_ncount_ > 0 ? share / reference_ncount_ : 1;
  }

  const PooledBins& pools() const { return run_; }

  bool coarsen(int axis) {
    for (PooledBins& seed : seeds_) seed.coarsen(axis);
    return run_.coarsen(axis);
  }

  std::vector<Contrast> contrasts() const {
    const double understatement = errors_too_small_ ? reference_understatement() : 1;
    std::vector<Contrast> all;
    for (std::size_t i = 0; i < run_.size(); ++i) {
      Contrast contrast{run_.value(i), reference_value(i), run_.variance(i)};
      contrast.reference_variance = std::max(understatement * stated_variance(i), scatter_variance(i));
      contrast.sigma = sigma_of(contrast);
      all.push_back(contrast);
    }
    return all;
  }

 private:
  double reference_value(std::size_t i) const {
    double mean = 0;
    for (std::size_t s = 0; s < seeds_.size(); ++s) mean += shares_[s] * seeds_[s].value(i);
    return mean;
  }

  double stated_variance(std::size_t i) const {
    double variance = 0;
    for (std::size_t s = 0; s < seeds_.size(); ++s)
      variance += kernel::square(shares_[s]) * seeds_[s].variance(i);
    return variance;
  }

  double scatter_variance(std::size_t i) const {
    if (seeds_.size() == 1) return 0;
    const double mean = reference_value(i);
    double sum = 0;
    for (std::size_t s = 0; s < seeds_.size(); ++s)
      sum += shares_[s] * kernel::square(seeds_[s].value(i) - mean);
    return sum / static_cast<double>(seeds_.size() - 1);
  }

  // Returns the factor by which the reference's variances fall short of psim's, ray for ray.
  double reference_understatement() const {
    double ours = 0;
    double theirs = 0;
    for (std::size_t i = 0; i < run_.size(); ++i) {
      ours += run_.variance(i) * run_ncount_;
      theirs += stated_variance(i) * reference_ncount_;
    }
    return theirs > 0 ? std::max(1.0, ours / theirs) : 1;
  }

  // A run that misses the rare, heavy rays finds both its value and its error too small. So both sides
  // take the larger of the two variances per source ray.
  double sigma_of(const Contrast& contrast) const {
    constexpr double kRounding = 1e-6;  // This covers single precision, and numbers printed with six digits.
    double variance = contrast.run_variance + contrast.reference_variance;
    if (reference_ncount_ > 0) {
      const double per_ray =
          std::max(contrast.run_variance * run_ncount_, contrast.reference_variance * reference_ncount_);
      variance = per_ray / run_ncount_ + per_ray / reference_ncount_;
    }
    return std::sqrt(variance + kernel::square(kRounding * contrast.size()));
  }

  PooledBins run_;
  std::vector<PooledBins> seeds_;
  std::vector<double> shares_;  // Each seed has this share of the reference's rays.
  double run_ncount_, reference_ncount_ = 0;
  bool errors_too_small_;
};

// Bins are correlated after a split, which rules out chi-square. The largest of many deviations, against
// a limit for their number (Bonferroni), is valid under any correlation. Pooling by 2, 4, 8 and so on along
// each axis lets it see both broad and narrow differences.
void compare_shape(const Reading& run, const Expectation& expected, double false_alarm, Comparison& result) {
  constexpr double kLeastSignal = 5;  // A region with fewer sigmas than this could show nothing.
  // Further below the total, weights or their squares may underflow.
  const double negligible = 1e-20 * std::abs(run.total.value);
  double regions = 0;
  Deviation worst;
  Sides rows(run, expected, PooledBins::of_bins);
  do {
    Sides sides = rows;
    do {
      const std::vector<Contrast> contrasts = sides.contrasts();
      if (contrasts.size() == 1) continue;  // A single pool is the total.
      for (std::size_t i = 0; i < contrasts.size(); ++i) {
        if (contrasts[i].size() <= std::max(kLeastSignal * contrasts[i].sigma, negligible)) continue;
        ++regions;
        if (std::abs(contrasts[i].sigmas()) <= std::abs(worst.sigmas)) continue;
        worst.sigmas = contrasts[i].sigmas();
        result.note = fmt::format("{}: {:.4g} against {:.4g}", sides.pools().describe(i, run.axes),
                                  contrasts[i].run, contrasts[i].reference);
      }
    } while (sides.coarsen(1));
  } while (rows.coarsen(0));
  if (regions == 0) return;
  worst.limit = sigmas_for_probability(false_alarm / regions);
  result.shape = worst;
  if (!worst.is_too_large()) result.note.clear();
}

// Gives the verdict on a monitor that shows no difference.
Verdict strength_of(const Reading& run, const Expectation& expected, const Contrast& total) {
  if (run.is_mean) {  // A mean may rightly be 0, so its size says nothing.
    if (std::ranges::all_of(expected.seeds, &Reading::is_unreached)) return Verdict::kVagueReference;
    return run.is_unreached ? Verdict::kTooFewRays : Verdict::kAgrees;
  }
  const bool is_simulated = expected.seeds.front().ncount > 0;
  if (is_simulated && total.size() == 0) return Verdict::kVagueReference;
  if (total.sigma <= kLargestUsefulError * total.size()) return Verdict::kAgrees;
  const auto is_vague = [&](const Reading& seed) {
    return seed.total.error >= kLargestUsefulError * std::abs(seed.total.value) && is_simulated;
  };
  return std::ranges::all_of(expected.seeds, is_vague) ? Verdict::kVagueReference : Verdict::kTooFewRays;
}

}  // namespace

const char* name_of(Verdict verdict) {
  constexpr std::array kNames = {"agrees",      "differs",   "too few rays", "vague reference",
                                 "lacks types", "bad input", "failed"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

bool Deviation::is_too_large() const { return !(std::abs(sigmas) <= limit); }

double sigmas_for_probability(double probability) {
  double low = 0;
  double high = 40;
  while (high - low > 1e-9) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) > probability ? low : high) = middle;
  }
  return high;
}

Comparison compare(const Reading& run, const Expectation& expected, double false_alarm) {
  const bool has_shape = !expected.seeds.front().axes.empty() && !run.is_mean && !run.is_list;
  const double share = has_shape ? false_alarm / 2 : false_alarm;
  const Contrast total = Sides(run, expected, PooledBins::of_total).contrasts().front();
  Comparison result{.monitor = expected.label(),
                    .result = run.total,
                    .reference = {total.reference, std::sqrt(total.reference_variance)},
                    .total = {total.sigmas(), sigmas_for_probability(share)}};
  if (has_shape) {
    if (const std::string difference = binning_difference(run, expected.seeds.front()); !difference.empty()) {
      result.note = difference + ". List the monitor in `totals_only` if that is meant";
      return result;
    }
    compare_shape(run, expected, share, result);
  }
  if (result.total.is_too_large() || (result.shape && result.shape->is_too_large())) return result;
  result.verdict = strength_of(run, expected, total);
  return result;
}

Comparison compare_by_table_rule(const Reading& run, const Expectation& expected) {
  constexpr double kSigmas = 4.5;
  constexpr double kAllowance = 0.002;  // This is a share of the reference.
  const Reading& reference = expected.seeds.front();
  const double expected_error = reference.total.error * std::sqrt(reference.ncount / run.ncount);
  const double sigma =
      std::hypot(reference.total.error, std::clamp(run.total.error, expected_error, 3 * expected_error));
  const Deviation total{(run.total.value - reference.total.value) / sigma,
                        kSigmas + kAllowance * std::abs(reference.total.value) / sigma};
  // The rule is made for the table's own ncount. With fewer rays it widens without end.
  const bool is_too_short = kSeedsInTable * run.ncount < reference.ncount &&
                            sigma > kLargestUsefulError * std::abs(reference.total.value);
  const Verdict if_within = is_too_short ? Verdict::kTooFewRays : Verdict::kAgrees;
  return {.monitor = expected.label(),
          .verdict = total.is_too_large() ? Verdict::kDiffers : if_within,
          .result = run.total,
          .reference = reference.total,
          .total = total};
}

}  // namespace psim
