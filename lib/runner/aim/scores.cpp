#include "lib/runner/aim/scores.hpp"

#include <algorithm>

namespace psim::aim {
namespace {

constexpr int kRegionsAlongOneAxis = 48, kRegionsAlongEachOfTwo = 8;
constexpr int kRegions = kRegionsAlongEachOfTwo * kRegionsAlongEachOfTwo;

}  // namespace

Scores::Scores(const Goal& goal, const std::vector<Hit>& hits, bool heeds_bins) : goal_(goal), hits_(hits) {
  total_scale_ = 1;
  const double squares = sum_over_ancestors(1);
  total_scale_ = 0;
  if (heeds_bins && goal.layout != nullptr && goal.layout->bin_count() > 1) {
    weigh_regions();
    const double in_bins = sum_over_ancestors(1);
    for (double& scale : region_scales_) scale = in_bins > 0 ? scale / in_bins : 0;
  }
  total_scale_ = squares > 0 ? 1 / squares : 0;
}

int region_in(const MonitorLayout& monitor, int bin) {
  const std::vector<AxisLayout>& axes = monitor.axes;
  if (axes.empty()) return 0;
  const auto along = [](std::int64_t place, const AxisLayout& axis, int regions) {
    return static_cast<int>(place * regions / axis.bins);
  };
  if (axes.size() == 1) return along(bin, axes[0], kRegionsAlongOneAxis);
  return along(bin / axes[1].bins, axes[0], kRegionsAlongEachOfTwo) * kRegionsAlongEachOfTwo +
         along(bin % axes[1].bins, axes[1], kRegionsAlongEachOfTwo);
}

void Scores::weigh_regions() {
  // A region counts in full only once it has many more hits than this, since a few would be learned by heart.
  constexpr double kFewHits = 20;
  constexpr double kFaintest = 1e-16;  // A region with a smaller share of the variance counts for less.
  std::vector<double> squares(kRegions), fourth_powers(kRegions);
  const double scale =
      1 / std::abs(std::ranges::max(hits_, {}, [](const Hit& hit) { return std::abs(hit.weight); }).weight);
  for (const Hit& hit : hits_) {
    const double square = kernel::square(hit.weight * scale) / hit.factor;
    squares[region_of(hit.bin)] += square;
    fourth_powers[region_of(hit.bin)] += square * square;
  }
  const double least = kFaintest * std::ranges::max(squares);
  for (int i = 0; i < kRegions; ++i)
    region_scales_.push_back(
        squares[i] > 0 ? 1 / (least + squares[i] + kFewHits * fourth_powers[i] / squares[i]) : 0);
}

double Scores::score_of(std::span<Hit> group) const {
  double total = 0, score = 0;
  for (const Hit& hit : group) total += hit.weight;
  if (!region_scales_.empty()) {
    std::ranges::sort(group, {}, [](const Hit& hit) { return std::pair(hit.bin, hit.weight); });
    double sum = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      sum += group[i].weight;
      if (i + 1 == group.size() || group[i + 1].bin != group[i].bin)
        score += kernel::square(std::exchange(sum, 0)) * region_scales_[region_of(group[i].bin)];
    }
  }
  return score + total * total * total_scale_;
}

std::vector<Ancestor> Scores::ancestors(std::uint64_t lineages) const {
  std::vector<Ancestor> found;
  std::vector<Hit> family;
  for (auto next = hits_.begin(); next != hits_.end();) {
    const auto end =
        std::find_if(next, hits_.end(), [&](const Hit& hit) { return hit.source != next->source; });
    family.assign(std::exchange(next, end), end);
    for (Hit& hit : family) hit.lineage = static_cast<kernel::U32>(hit.lineage % lineages);
    if (!std::ranges::is_sorted(family, {}, &Hit::lineage)) std::ranges::sort(family, {}, &Hit::lineage);
    for (auto first = family.begin(); first != family.end();) {
      const auto last =
          std::find_if(first, family.end(), [&](const Hit& hit) { return hit.lineage != first->lineage; });
      const Hit one = *first;
      found.push_back({one.source, one.lineage, score_of({std::exchange(first, last), last})});
    }
  }
  return found;
}

double Scores::sum_over_ancestors(std::uint64_t lineages) const {
  double sum = 0;
  for (const Ancestor& ancestor : ancestors(lineages)) sum += ancestor.score;
  return sum;
}

// Only products of different source rays' hits estimate the square of the mean without bias.
double Scores::of_mean(std::uint64_t rays) const {
  std::vector<Hit> bins;
  for (const Hit& hit : hits_) {
    const std::size_t bin = region_scales_.empty() ? 0 : hit.bin;
    while (bins.size() <= bin) bins.push_back({.bin = static_cast<int>(bins.size())});
    bins[bin].weight += hit.weight;
  }
  return std::max(0.0, score_of(bins) - sum_over_ancestors(1)) / kernel::square(static_cast<double>(rays));
}

double Scores::gain_from_boxes() const {
  double aimed = 0, plain = 0;
  for (Hit hit : hits_) {
    const double score = score_of({&hit, 1});
    aimed += score;
    plain += score / hit.factor;
  }
  return aimed > 0 ? plain / aimed : 0;
}

}  // namespace psim::aim
