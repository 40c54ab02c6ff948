// The parameters that give a sample its body.
#pragma once

#include "kernels/geometry/mesh.hpp"
#include "kernels/samples/shape.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// geometry, radius, xwidth, yheight and zdepth.
ParameterTypes solid_parameters();

// Those, thickness and concentric.
ParameterTypes shape_parameters();

inline constexpr ParameterType kConcentricParameter{
    "concentric", "1", 0.0, Domain::kFlag,
    "Stop at the cavity, where other components stand; repeat this component after them"};

// Of xwidth, yheight and zdepth.
inline Vector read_sides(const Arguments& arguments) {
  return {arguments.number("xwidth"), arguments.number("yheight"), arguments.number("zdepth")};
}

// The box, cylinder or sphere alone, for a type without `geometry`.
kernel::Shape<double> read_solid(const Arguments& arguments);

struct Body {
  kernel::Shape<double> shape;  // the bounding box, if there is a mesh
  kernel::Mesh<double> mesh;
};

// Whether a hollow cylinder has a top and a bottom.
enum class CylinderEnds { kClosed, kOpen };

Body read_body(const Arguments& arguments, CylinderEnds ends = CylinderEnds::kClosed);

// For a type that has only the solid_parameters.
Body read_solid_body(const Arguments& arguments);

}  // namespace psim
