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
  // The cut before it follows from the file alone, whatever the parameters. Only such cuts shape GPU code.
  bool fixed = true;
  bool sorted = false;  // rays are sorted by whether the first link's `when` lets them in
  std::string reason;   // for the cut before it
};

// Fused mode.
std::vector<Section> one_section(const Chain& chain);

// Cuts at splits and around CPU components; and, given a pilot run's traffic, wherever regrouping the rays
// saves more than it costs.
std::vector<Section> funnel_sections(const Chain& chain, const std::vector<Traffic>& traffic);

}  // namespace psim
