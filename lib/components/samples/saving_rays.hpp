// Some parameters of samples only save rays, and so must leave the intensity as it is.
#pragma once

#include "lib/components/arguments.hpp"

namespace psim {

// Returns the share of the rays that is made to scatter, where a file asks for `asked`. A share of 1 leaves
// no ray for the direct beam, and is granted only to a sample with no other beside it.
double forced_share(const Arguments& arguments, double asked);
// This form serves a type that has no such parameter, and that scatters every ray in McStas.
double forced_share(const Arguments& arguments);

// A sample that stops at some order of scattering calls this, since McStas does not attenuate the way out.
void note_attenuated_exit(const Arguments& arguments);

// An aimed sample that may scatter more than once calls this.
void note_aimed_last_order(const Arguments& arguments);

}  // namespace psim
