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

}  // namespace psim
