// This header reads Source_gen's tables.
#pragma once

#include "kernels/sources/measured.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

struct MeasuredFlux {
  kernel::Curve<double> curve;  // The flux is per angstrom.
  bool is_logarithm;
};

// Reads flux_file, which must name a file, flux_file_perAA and flux_file_log.
MeasuredFlux read_measured_flux(const Arguments& arguments);

// A PhaseSpace holds the flux relative to its peak, against divergence and place.
struct PhaseSpace {
  kernel::Grid<double> shares;
  double width;  // The places span this many metres.
};

// Reads xdiv_file or ydiv_file. The result is all zero if the parameter names no file.
PhaseSpace read_phase_space(const Arguments& arguments, std::string_view name);

// Scales the spectrum so that the tables of phase space only redistribute the source's intensity.
void keep_total_intensity(kernel::MeasuredSource<double>& source, const Arguments& arguments);

}  // namespace psim
