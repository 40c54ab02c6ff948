// These functions choose where a chain is cut for funnel mode.
#pragma once

#include <string>
#include <vector>

#include "lib/chain/chain.hpp"

namespace psim {

// A section is a run of links that rays go through without being regrouped.
struct Section {
  int begin = 0, end = 0;
  bool on_cpu = false;
  // The section's rays are sorted by whether the first link's `when` lets them in. Every other cut follows
  // from the file alone, whatever the parameters, and only those shape GPU code.
  bool sorted = false;
  std::string reason;  // This explains the cut before the section.
  // Before these links, a GPU's blocks refill the lanes of rays that have died.
  std::vector<int> refills;
  std::vector<int> more_refills;  // A long run tries these in their place.
  bool shares_kernel = false;     // The section is cut off only for a kept beam, which shapes no code either.
};

// Returns the sections with a cut before that link.
std::vector<Section> cut_for_beam(const Chain& chain, std::vector<Section> sections, int link);

std::vector<Section> one_section(const Chain& chain);

// Returns one section with refills, where a pilot run's traffic shows that they save more than they cost.
std::vector<Section> fused_sections(const Chain& chain, const std::vector<Traffic>& traffic);

// Cuts at splits, around CPU components, and where a pilot run's traffic shows that sorting the rays pays.
std::vector<Section> funnel_sections(const Chain& chain, const std::vector<Traffic>& traffic);

// Estimates the work for one ray, in units of a slit's.
double cost_of(const Link& link);

}  // namespace psim
