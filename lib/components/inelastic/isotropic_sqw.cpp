#include "kernels/inelastic/isotropic_sqw.hpp"

#include "lib/components/inelastic/sqw_material.hpp"
#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/shape.hpp"
#include "lib/components/samples/transport.hpp"

namespace psim {
namespace {

Kernel build_isotropic_sqw(Arguments& arguments) {
  const kernel::SqwMaterial<double> material = read_sqw_material(arguments);
  auto transport = read_transport(arguments);
  if (transport.forced > 1) {
    arguments.object_to("p_interact", "above 1, no ray is forced. Give a share up to 1, or -1.");
    transport.forced = 0;
  }
  if (transport.max_order > 0) note_attenuated_exit(arguments);
  if (material.coherent.strength + material.incoherent.strength + material.absorption_rate == 0) {
    arguments.warn("the sample is empty. Give Sqw_coh or Sqw_inc, or rho and sigma_inc.");
    transport.shape = {};
  }
  kernel::DetectorBand<double> band{1, arguments.placement().rotation(Vector{0, 1, 0})};
  if (const double height = std::abs(arguments.number("d_phi")); height > 0 && height <= 180) {
    if (transport.max_order != 1) note_aimed_last_order(arguments);
    band.sin_half_height = std::sin(height * kernel::kDegree / 2);
  }
  return make_sample_kernel<kernel::IsotropicSqw>(transport, arguments, material, band);
}

}  // namespace

ComponentType isotropic_sqw_type() {
  const ParameterTypes sampling = {
      {"p_interact", "1", -1.0, kAny,
       "Share of the rays that is made to scatter: 1 leaves out the direct beam, -1 or 0 forces none"},
      {"order", "1", 0.0, kInteger, "Most scatterings of one ray; 0 for no limit"},
      {"d_phi", "deg", 0.0, kAny,
       "Full vertical angle into which scattered rays are aimed; 0 or over 180 for all directions"},
      {"verbose", "1", 1.0, kAny, "Has no effect"},
  };
  return {
      .name = "Isotropic_Sqw",
      .summary = "A liquid, glass or powder from its S(q, w), with absorption and multiple scattering",
      .parameters = shape_parameters() + sqw_material_parameters() + sampling,
      .example = "radius = 0.005\nyheight = 0.03\nrho = 0.0723\nsigma_inc = 5.08\nsigma_abs = 5.08\n",
      .build = build_isotropic_sqw,
      .outputs = {"type", "q", "omega", "VarSqw.type", "VarSqw.dq", "VarSqw.dw"},
      .role = Role::kSample,
      .outline = draw::body,
  };
}

}  // namespace psim
