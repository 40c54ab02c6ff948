#pragma once

#include <string>
#include <vector>

#include "lib/results/export/result_source.hpp"

namespace psim {

struct Measurement {
  double seconds = 0;  // Each point counts for so long.
  std::uint64_t seed = 1;
  std::vector<std::string> monitors;  // An empty list means all that count neutrons.
};

// Draws the counts of a virtual measurement into `output`, which must have the source's sweep. Over
// simulations with different seeds, each count has Poisson's mean and variance. Throws an InputError that
// names the rays needed, if the simulation's own noise is more than that.
void measure(const ResultSource& source, const Measurement& measurement, OutputFile& output);

}  // namespace psim
