// These parameters say how rays are taken through a sample.
#pragma once

#include "kernels/samples/transport.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {

// Returns the shape's parameters, p_interact and order.
ParameterTypes transport_parameters();

// The transport includes the mesh that `geometry` names, if it names one.
kernel::Transport<double, kernel::MeshBody> read_transport(const Arguments& arguments);

// Calls `make` with a Sample<T, Body>, whose members are its Transport and then `rest`. Only a sample that
// may have a mesh gets the code for one.
template <template <class...> class Sample, class Make, class... Rest>
Kernel make_sample_kernel_by(const Make& make, const kernel::Transport<double, kernel::MeshBody>& transport,
                             const Arguments& arguments, const Rest&... rest) {
  if (arguments.may_name_file("geometry")) return make(Sample<double, kernel::MeshBody>{transport, rest...});
  return make(
      Sample<double, kernel::PlainBody>{{transport.shape, transport.forced, transport.max_order}, rest...});
}

// Does the same with make_kernel.
template <template <class...> class Sample, class... Rest>
Kernel make_sample_kernel(const kernel::Transport<double, kernel::MeshBody>& transport,
                          const Arguments& arguments, const Rest&... rest) {
  return make_sample_kernel_by<Sample>([](const auto& sample) { return make_kernel(sample); }, transport,
                                       arguments, rest...);
}

inline constexpr ParameterType kPackingParameter{"pack", "1", 1.0, kNonNegative,
                                                 "Packing factor, which scales the density"};

// Returns the attenuation in 1/m, for so many barns in each cell of so many cubic angstroms.
constexpr double macroscopic_cross_section(double barns, double cell_volume) {
  return 100 * barns / cell_volume;
}

}  // namespace psim
