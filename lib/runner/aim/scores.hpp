// A score says how much a group of hits adds to the variances that aiming is to lower: that of a goal's
// total, and those of its bins. Each of the two counts relative to its present size.
//
// The bins are taken in a few dozen regions, and each region counts relative to its variance in a plain run.
// So a weak feature is worth as much as a strong one.
#pragma once

#include <span>
#include <vector>

#include "lib/runner/aim/trial.hpp"

namespace psim::aim {

int region_in(const MonitorLayout& monitor, int bin);

struct Ancestor {
  std::uint64_t source;
  kernel::U32 lineage;
  double score;
};

class Scores {
 public:
  // Without `heeds_bins`, only the total counts. There must be hits, and they must outlive this.
  Scores(const Goal& goal, const std::vector<Hit>& hits, bool heeds_bins);

  int link() const { return goal_.link; }

  // Groups the hits by the ray that they descend from, at a place where a source ray has so many lineages.
  std::vector<Ancestor> ancestors(std::uint64_t lineages) const;
  double sum_over_ancestors(std::uint64_t lineages) const;
  // Returns the score of one source ray's mean, in a trial of so many.
  double of_mean(std::uint64_t rays) const;

  // Returns how many times smaller the squares of the hits are than they would be without the boxes.
  double gain_from_boxes() const;

 private:
  int region_of(int bin) const { return region_in(*goal_.layout, bin); }
  void weigh_regions();
  double score_of(std::span<Hit> group) const;

  Goal goal_;
  const std::vector<Hit>& hits_;
  double total_scale_ = 0;
  std::vector<double> region_scales_;  // This is empty where the bins do not count.
};

}  // namespace psim::aim
