#include "kernels/optics/arm.hpp"

#include "lib/components/catalogue.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {

Kernel arm_kernel() { return make_kernel(kernel::Arm<double>{}); }

ComponentType arm_type() {
  return {
      .name = "Arm",
      .summary = "A frame for other components to refer to; it leaves rays alone",
      .build = [](Arguments& /*arguments*/) { return arm_kernel(); },
      .leaves_rays_alone = true,
  };
}

ComponentType progress_bar_type() {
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

ComponentType shape_type() {
  ComponentType type = arm_type();
  type.name = "Shape";
  type.summary = "An Arm that marks where a body stands; it leaves rays alone";
  type.parameters = {
      {"geometry", "", "", kText, "OFF file of the body; no effect on rays, like all that follow"},
      {"radius", "m", 0.0, kAny, "Radius of a cylinder or, without yheight, a sphere"},
      {"xwidth", "m", 0.0, kAny, "Width of a box"},
      {"yheight", "m", 0.0, kAny, "Height of a box or cylinder"},
      {"zdepth", "m", 0.0, kAny, "Depth of a box"},
      {"thickness", "m", 0.0, kAny, "Wall of a hollow body"},
      {"nx", "1", 0.0, kAny, "Direction of the body's axis, x"},
      {"ny", "1", 1.0, kAny, "Direction of the body's axis, y"},
      {"nz", "1", 0.0, kAny, "Direction of the body's axis, z"},
      {"center", "1", 1.0, kFlag, "Centre the file's body on the component"},
  };
  type.role = Role::kOther;
  type.outline = draw::body;
  return type;
}

}  // namespace psim
