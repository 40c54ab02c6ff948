// Whether results can be added, and their sum. A difference is told as what `b` has, such as "another
// instrument"; it is empty if there is none.
#pragma once

#include <string>

#include "lib/results/overview.hpp"

namespace psim {

// For any two points of one file.
std::string difference_in_model(const RunResult& a, const RunResult& b, const Sweep& sweep);
std::string difference_in_monitors(const RunResult& a, const RunResult& b);

// For two parts of one point, which agree in the above.
std::string difference_in_point(const PointSummary& a, const RunResult& b);

void add_rays(RunResult& sum, const RunResult& part);

}  // namespace psim
