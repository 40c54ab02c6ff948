// Where a chain is cut for funnel mode.
#pragma once

#include <string>
#include <vector>

#include "lib/chain/chain.hpp"

namespace psim {

// A run of links that rays go through without being regrouped.
struct Section {
  int begin = 0, end = 0;
  bool on_cpu = false;
  // Its rays are sorted by whether the first link's `when` lets them in. Every other cut follows from the
  // file alone, whatever the parameters, and only those shape GPU code.
  bool sorted = false;
  std::string reason;  // for the cut before it
  // The links before which a GPU's blocks refill the lanes of rays that have died.
  std::vector<int> refills;
};

std::vector<Section> one_section(const Chain& chain);

// The same with refills, where a pilot run's traffic shows that they save more than they cost.
std::vector<Section> fused_sections(const Chain& chain, const std::vector<Traffic>& traffic);

// Cuts at splits and around CPU components; and, given a pilot run's traffic, wherever sorting the rays
// saves more than it costs.
std::vector<Section> funnel_sections(const Chain& chain, const std::vector<Traffic>& traffic);

// Roughly the work for one ray, in units of a slit's.
double cost_of(const Link& link);

}  // namespace psim
