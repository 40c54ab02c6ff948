#pragma once

namespace psim::kernel {

// Wraps a value as a template argument of a component, all of which must be types.
template <auto Value>
struct Fixed {
  static constexpr auto kValue = Value;
};

template <bool Condition, class IfTrue, class IfFalse>
struct Choice {
  using Type = IfTrue;
};

template <class IfTrue, class IfFalse>
struct Choice<false, IfTrue, IfFalse> {
  using Type = IfFalse;
};

template <bool Condition, class IfTrue, class IfFalse>
using Either = typename Choice<Condition, IfTrue, IfFalse>::Type;

}  // namespace psim::kernel
