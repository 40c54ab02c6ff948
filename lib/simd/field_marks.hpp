// Lets an external field act on the rays of a batch while they cross one component.
#pragma once

#include "lib/simd/trace_batch.hpp"

namespace psim::cpu {

template <class T>
struct FieldMarks {
  using Act = void(const std::byte* data, kernel::Ray<T>&, const kernel::FlightMark<T>&, const Context<T>&);

  Act* act = nullptr;
  const std::byte* data = nullptr;
  std::array<kernel::FlightMark<T>, Batch<T>::kCapacity> marks;  // Each ray of the batch has one.

  // These two are called before the component and after it.
  void start(Act* field_act, const std::byte* field_data, Context<T>& context);
  void finish(Context<T>& context);
};

}  // namespace psim::cpu
