// These functions make the tables of kernels/tables/.
#pragma once

#include <vector>

#include "kernels/tables/interpolation.hpp"
#include "lib/data/pools.hpp"

namespace psim {

// The places must rise. A lone one is doubled, so that there is an interval.
kernel::Points<double> make_points(Pools& pools, std::vector<double> places);

// The curve passes through one point or more, in any order. Two points at the same x make a step from the
// first to the second, or from the second to the first if the list falls throughout.
kernel::Curve<double> make_curve(Pools& pools, const std::vector<double>& x, const std::vector<double>& y);

// `values` lists the grid row after row. Both axes rise, and have at least one point.
kernel::Grid<double> make_grid(Pools& pools, std::vector<double> rows, std::vector<double> columns,
                               const std::vector<double>& values);

// No weight may be negative.
kernel::Cumulative<double> make_cumulative(Pools& pools, std::vector<double> weights);

// The values start at `first`, and end at `last` if there are several.
std::vector<double> evenly_spaced(double first, double last, std::size_t count);

}  // namespace psim
