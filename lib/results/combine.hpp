// Whether results can be added, and their sum. A difference is told as what `b` has, such as "another
// instrument"; it is empty if there is none.
#pragma once

#include <string>

#include "lib/results/overview.hpp"

namespace psim {

// Units apart, which a file spells in its own way.
bool is_same_sweep(const Sweep& a, const Sweep& b);

// For any two points of one file. `has_new_points` unless the data files of b's points are known to be in a.
std::string difference_in_model(const RunResult& a, const RunResult& b, const Sweep& sweep,
                                bool has_new_points);
std::string difference_in_monitors(const RunResult& a, const RunResult& b);

// For two parts of one point, which agree in the above.
std::string difference_in_point(const PointSummary& a, const RunResult& b);

void add_rays(RunResult& sum, const RunResult& part);

// For a step, such as "--until", that gives a result another number of rays than its scripts saw.
void refuse_if_weight_is_measured(const RunResult& result, std::string_view step);

}  // namespace psim
