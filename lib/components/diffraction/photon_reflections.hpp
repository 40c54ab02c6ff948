// The reflections of a CIF file for X-rays are kept in parts, from which kernels/xray/dispersion.hpp finds
// their structure factors at any energy.
#pragma once

#include "kernels/xray/dispersion.hpp"
#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/material.hpp"

namespace psim {

struct PhotonReflections {
  std::vector<ncrystal::Family> pairs;                    // Their |F|^2 is a typical one.
  std::vector<int> elements;                              // These are atomic numbers.
  std::vector<kernel::ComplexFactor<double>> amplitudes;  // These are as in kernel::Dispersion.
};

// Returns the reflections of the CIF file in `reflections`, whose cell must be possible.
const PhotonReflections& read_photon_reflections(const Arguments& arguments);

}  // namespace psim
