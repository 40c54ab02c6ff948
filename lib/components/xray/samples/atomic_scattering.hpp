#pragma once

#include "kernels/xray/scattering.hpp"
#include "lib/components/xray/material.hpp"

namespace psim::xray {

struct Processes {
  bool fluorescence, rayleigh, compton;
};

// Tabulates what these processes do in the atoms of `composition`. `material` attenuates, by them and by all
// others.
kernel::AtomicScattering<double> make_atomic_scattering(const Arguments& arguments, const Material& material,
                                                        const Material& composition, Processes processes);

}  // namespace psim::xray
