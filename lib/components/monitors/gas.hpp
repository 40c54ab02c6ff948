// The counting gas is the mixture in a gas detector. docs/data-files.md describes its tables.
#pragma once

#include "kernels/monitors/gas_detector.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

struct CountingGas {
  double capture_rate;  // 1/s
  double full_energy;   // Both ions together have this many keV.
  kernel::IonTrack<double> first_ion, second_ion;
};

// Returns FN_Conv, FN_Stop, PressureConv, PressureStop and interpolate.
ParameterTypes counting_gas_parameters();

CountingGas read_counting_gas(const Arguments& arguments);

}  // namespace psim
