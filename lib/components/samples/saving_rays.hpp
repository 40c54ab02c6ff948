// The parameters of samples that only save rays, and so must leave the intensity as it is.
#pragma once

#include "lib/components/arguments.hpp"

namespace psim {

// The share of the rays that is made to scatter, where a file asks for `asked`. A share of 1 leaves no ray
// for the direct beam. That stands only for a sample with no other beside it.
double forced_share(const Arguments& arguments, double asked);
// The same for a type that has no such parameter, and in McStas scatters every ray.
double forced_share(const Arguments& arguments);

// For a sample that stops at some order of scattering, where McStas does not attenuate the way out.
void note_attenuated_exit(const Arguments& arguments);

// For an aimed sample that may scatter more than once.
void note_aimed_last_order(const Arguments& arguments);

}  // namespace psim
