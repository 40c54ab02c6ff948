#include "lib/components/samples/transport.hpp"

#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/shape.hpp"

namespace psim {

ParameterTypes transport_parameters() {
  return shape_parameters() +
         ParameterTypes{
             {.name = "p_interact",
              .unit = "1",
              .default_value = 0.9,
              .domain = kFraction,
              .doc = "Share of the rays that is made to scatter: 1 leaves out the direct beam, 0 forces none",
              .mcstas_default = 1},
             {"order", "1", 0.0, kInteger, "Most scatterings of one ray; 0 for no limit"},
         };
}

kernel::Transport<double, kernel::MeshBody> read_transport(const Arguments& arguments) {
  if (arguments.integer("order") < 0) {
    arguments.refuse("order", "it must not be negative. Give 1 for single scattering, or 0 for no limit.");
  }
  const Body body = read_body(arguments);
  if (body.shape.concentric && body.shape.hollow && body.shape.solid != kernel::SampleForm::kCylinder)
    arguments.correct_mcstas("which ignores concentric for a box or a sphere");
  const double asked = arguments.number("p_interact");
  return {
      body.shape, asked == 1 ? forced_share(arguments, 1) : asked, arguments.integer("order"), {body.mesh}};
}

}  // namespace psim
