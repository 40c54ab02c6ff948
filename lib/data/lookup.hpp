// Makes the tables of kernels/tables/.
#pragma once

#include <vector>

#include "kernels/tables/interpolation.hpp"
#include "lib/data/pools.hpp"

namespace psim {

// Through one point or more, in any order. Two at the same x make a step, from the first given to the second;
// in a list that falls throughout, from the second to the first.
kernel::Curve<double> make_curve(Pools& pools, const std::vector<double>& x, const std::vector<double>& y);

// `values` has a value for each column, for one row after the other. Both axes rise, and have a point or
// more.
kernel::Grid<double> make_grid(Pools& pools, std::vector<double> rows, std::vector<double> columns,
                               const std::vector<double>& values);

// No weight may be negative.
kernel::Cumulative<double> make_cumulative(Pools& pools, std::vector<double> weights);

// The first is `first`, and if there are several the last is `last`.
std::vector<double> evenly_spaced(double first, double last, std::size_t count);

}  // namespace psim
