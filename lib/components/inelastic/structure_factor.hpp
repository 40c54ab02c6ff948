// This header makes the tables of kernels/inelastic/structure_factor.hpp. The caller sets `strength`.
#pragma once

#include <vector>

#include "kernels/inelastic/structure_factor.hpp"
#include "lib/components/inelastic/sqw_cells.hpp"
#include "lib/data/pools.hpp"

namespace psim {

// A band is a range of q in which S(q) is constant, or a line if it has no width.
struct ElasticBand {
  double q_low, q_high;
  double content;  // This is the integral of q S(q).
};

// There must be at least one band. The bands may overlap, and come in any order.
kernel::ScatteringPart<double> make_elastic_part(Pools& pools, const std::vector<ElasticBand>& bands);

// `norm` multiplies the cells' values.
kernel::ScatteringPart<double> make_inelastic_part(Pools& pools, const SqwCells& cells, double norm);

}  // namespace psim
