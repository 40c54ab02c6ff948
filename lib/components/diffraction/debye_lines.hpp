#pragma once

#include <vector>

#include "kernels/diffraction/powder.hpp"
#include "lib/data/pools.hpp"
#include "lib/data/reflections.hpp"

namespace psim {

// Takes lines whose f2 is in barn and has the Debye-Waller factor, and whose q has the strain.
kernel::DebyeLines<double> make_debye_lines(Pools& pools, const std::vector<PowderLine>& lines,
                                            double cell_volume, double packing);

// Does the same for lines that are sorted by rising q, but does not join those of one q.
kernel::DebyeLines<double> make_each_debye_line(Pools& pools, const std::vector<PowderLine>& lines,
                                                double cell_volume, double packing);

}  // namespace psim
