// Makes the tables of kernels/inelastic/structure_factor.hpp. `strength` is left for the caller to set.
#pragma once

#include <vector>

#include "kernels/inelastic/structure_factor.hpp"
#include "lib/components/inelastic/sqw_cells.hpp"
#include "lib/data/pools.hpp"

namespace psim {

// A range of q in which S(q) is constant, or a line if it has no width.
struct ElasticBand {
  double q_low, q_high;
  double content;  // the integral of q S(q)
};

// There is one band or more. They may overlap, and come in any order.
kernel::ScatteringPart<double> make_elastic_part(Pools& pools, const std::vector<ElasticBand>& bands);

// Of the cells' values times `norm`.
kernel::ScatteringPart<double> make_inelastic_part(Pools& pools, const SqwCells& cells, double norm);

}  // namespace psim
