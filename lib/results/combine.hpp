// These functions say whether results can be added, and add them. A difference is told as what `b` has, such
// as "another instrument". It is empty if there is none.
#pragma once

#include <string>

#include "lib/results/overview.hpp"

namespace psim {

// The units are not compared, since a file spells them in its own way.
bool is_same_sweep(const Sweep& a, const Sweep& b);

// Any two points of a file must agree in these. Set `has_new_points` unless `a` is known to list b's data.
std::string difference_in_model(const RunResult& a, const RunResult& b, const Sweep& sweep,
                                bool has_new_points);
std::string difference_in_monitors(const RunResult& a, const RunResult& b);

// Two parts of one point must also agree in this.
std::string difference_in_point(const PointSummary& a, const RunResult& b);

void add_rays(RunResult& sum, const RunResult& part);

// Call this before a step, such as "--until", that gives a result another number of rays than its scripts
// saw.
void refuse_if_weight_is_measured(const RunResult& result, std::string_view step);

}  // namespace psim
