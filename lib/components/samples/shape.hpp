// The parameters that give a sample its body.
#pragma once

#include "kernels/geometry/mesh.hpp"
#include "kernels/samples/shape.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// geometry, radius, xwidth, yheight, zdepth, thickness and concentric.
ParameterTypes shape_parameters();

struct Body {
  kernel::Shape<double> shape;  // the bounding box, if there is a mesh
  kernel::Mesh<double> mesh;
};

Body read_body(const Arguments& arguments);

}  // namespace psim
