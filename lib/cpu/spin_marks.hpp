// Follows the spins of a batch through one component that may stand in a magnetic field.
#pragma once

#include "kernels/polarisation/field.hpp"
#include "lib/cpu/trace_batch.hpp"

namespace psim::cpu {

template <class T>
struct SpinMarks {
  kernel::FieldSite<T> site;
  std::array<kernel::SpinMark<T>, Batch<T>::kCapacity> marks;  // of the batch's rays

  // Before the component and after it.
  void start(const kernel::FieldSite<double>& component_site, Context<T>& context);
  void finish(Context<T>& context);
};

}  // namespace psim::cpu
