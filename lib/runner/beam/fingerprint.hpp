// A fingerprint is a hash of all that decides what a link does to a ray. It is taken from the built chain, so
// it sees what a change of parameters has reached, by whichever variables, scripts, files or pilot runs.
#pragma once

#include <cstddef>
#include <vector>

#include "lib/chain/chain.hpp"

namespace psim::beam {

struct Fingerprint {
  struct OfLink {
    std::size_t inputs = 0;
    std::size_t onward = 0;
  };

  std::size_t shared = 0;  // This is of what all links depend on.
  std::vector<OfLink> links;
};

Fingerprint fingerprint_of(const Chain& chain, const RunOptions& options);

// Returns how many of the first links are alike. The link after those may stand in another place.
int links_in_common(const Fingerprint& a, const Fingerprint& b);

}  // namespace psim::beam
