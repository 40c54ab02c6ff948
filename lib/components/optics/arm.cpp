#include "kernels/optics/arm.hpp"

#include "lib/components/make_kernel.hpp"

namespace psim {

ComponentType arm_type() {
  return {
      .name = "Arm",
      .summary = "A frame for other components to refer to; it leaves rays alone",
      .build = [](Arguments& /*arguments*/) { return make_kernel(kernel::Arm<double>{}); },
  };
}

ComponentType progress_bar_type() {
  using enum Domain;
  ComponentType type = arm_type();
  type.name = "Progress_bar";
  type.summary = "An Arm: psim reports its progress without one";
  type.parameters = {
      {"profile", "", "NULL", kText, "No effect in psim"},
      {"percent", "%", 10.0, kAny, "No effect in psim"},
      {"flag_save", "1", 0.0, kFlag, "No effect in psim"},
      {"minutes", "min", 0.0, kAny, "No effect in psim"},
  };
  return type;
}

}  // namespace psim
