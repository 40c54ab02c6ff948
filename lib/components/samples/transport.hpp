// The parameters that say how rays are taken through a sample.
#pragma once

#include "kernels/samples/transport.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {

// Those of the shape, p_interact and order.
ParameterTypes transport_parameters();

// With the mesh that `geometry` names, if it names one.
kernel::Transport<double, kernel::MeshBody> read_transport(const Arguments& arguments);

// What `make` makes of a Sample<T, Body>, whose members are its Transport and then `rest`. Only a sample that
// may have a mesh gets the code for one.
template <template <class...> class Sample, class Make, class... Rest>
Kernel make_sample_kernel_by(const Make& make, const kernel::Transport<double, kernel::MeshBody>& transport,
                             const Arguments& arguments, const Rest&... rest) {
  if (arguments.may_name_file("geometry")) return make(Sample<double, kernel::MeshBody>{transport, rest...});
  return make(
      Sample<double, kernel::PlainBody>{{transport.shape, transport.forced, transport.max_order}, rest...});
}

// The same, by make_kernel.
template <template <class...> class Sample, class... Rest>
Kernel make_sample_kernel_with(const kernel::Transport<double, kernel::MeshBody>& transport,
                               const Arguments& arguments, const Rest&... rest) {
  return make_sample_kernel_by<Sample>([](const auto& sample) { return make_kernel(sample); }, transport,
                                       arguments, rest...);
}

// The same, with the transport that the parameters give.
template <template <class...> class Sample, class... Rest>
Kernel make_sample_kernel(const Arguments& arguments, const Rest&... rest) {
  return make_sample_kernel_with<Sample>(read_transport(arguments), arguments, rest...);
}

inline constexpr ParameterType kPackingParameter{"pack", "1", 1.0, Domain::kNonNegative,
                                                 "Packing factor, which scales the density"};

// In 1/m, for so many barns in each cell of so many cubic angstroms.
constexpr double macroscopic_cross_section(double barns, double cell_volume) {
  return 100 * barns / cell_volume;
}

}  // namespace psim
