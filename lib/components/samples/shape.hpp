// These parameters give a sample its body.
#pragma once

#include "kernels/geometry/mesh.hpp"
#include "kernels/samples/shape.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// Returns geometry, radius, xwidth, yheight and zdepth.
ParameterTypes solid_parameters();

// Returns the solid's parameters, thickness and concentric.
ParameterTypes shape_parameters();

inline constexpr ParameterType kConcentricParameter{
    "concentric", "1", 0.0, kFlag,
    "Stop at the cavity, where other components stand; repeat this component after them"};

inline Vector read_sides(const Arguments& arguments) {
  return {arguments.number("xwidth"), arguments.number("yheight"), arguments.number("zdepth")};
}

// Reads the box, cylinder or sphere alone, for a type without `geometry`.
kernel::Shape<double> read_solid(const Arguments& arguments);

struct Body {
  kernel::Shape<double> shape;  // With a mesh, this is the bounding box.
  kernel::Mesh<double> mesh;
};

// A closed hollow cylinder has a top and a bottom.
enum class CylinderEnds { kClosed, kOpen };

Body read_body(const Arguments& arguments, CylinderEnds ends = CylinderEnds::kClosed);

// Reads the body of a type that has only the solid_parameters.
Body read_solid_body(const Arguments& arguments);

}  // namespace psim
