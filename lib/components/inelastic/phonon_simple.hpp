#pragma once

#include "kernels/inelastic/phonon.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// Reads a, b, c, M, DW and T. The volume is in cubic angstroms, and the gap in meV.
kernel::PhononLaw<double> read_phonon_law(const Arguments& arguments, double atom_volume, double gap,
                                          int loss_steps, int gain_steps);

}  // namespace psim
