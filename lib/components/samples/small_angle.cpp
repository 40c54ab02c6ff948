#include "kernels/samples/small_angle.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/shape.hpp"

namespace psim {
namespace {

// With the contrast in fm/AA^3, the forward cross-section comes out in 1/m.
kernel::DiluteSpheres<double> dilute_spheres(double radius, double volume_fraction, double contrast) {
  return {radius, volume_fraction * contrast * contrast * 4 / 3 * kernel::kPi * std::pow(radius, 3)};
}

Kernel build_sans_spheres(Arguments& arguments) {
  const kernel::AimedSpheresLaw<double> law{
      dilute_spheres(arguments.number("R"), arguments.number("Phi"), arguments.number("Delta_rho")),
      arguments.number("sigma_abs") * kernel::kThermalSpeed, read_aim(arguments)};
  return make_kernel(kernel::AimedSpheres<double>{{read_solid(arguments), forced_share(arguments), 1}, law});
}

Kernel build_sans_spheres2(Arguments& arguments) {
  constexpr double kContrastPerInverseCm2 = 1e-11;
  arguments.require_less("Qmind", "Qmaxd");
  // A neutron may come back to small angles from a large one, so those need rays too.
  const double small_angle_share =
      std::min(arguments.number("sans_aim"), arguments.flag("singlesp") ? 1 : 0.99);
  const kernel::SolutionLaw<double> law{dilute_spheres(arguments.number("R"), arguments.number("phi"),
                                                       arguments.number("drho") * kContrastPerInverseCm2),
                                        100 * std::abs(arguments.number("dsdw_inc")),
                                        arguments.number("Qmind"), arguments.number("Qmaxd"),
                                        small_angle_share};
  arguments.correct_mcstas(
      fmt::format("whose SANS_spheres2 scatters too much at wavelengths below {:.2g} angstrom",
                  4 * kernel::kPi / arguments.number("Qmaxd")));
  const Vector size{arguments.number("xwidth"), arguments.number("yheight"), arguments.number("zthick")};
  const kernel::Transport<double> transport{{kernel::SampleForm::kBox, false, false, size * 0.5},
                                            forced_share(arguments, arguments.number("sc_aim")),
                                            arguments.flag("singlesp") ? 1 : 0};
  return make_kernel(kernel::SpheresInSolution<double>{transport, law});
}

}  // namespace

ComponentType sans_spheres_type() {
  const ParameterTypes material = {
      {"R", "angstrom", 100.0, kPositive, "Radius of the spheres"},
      {"Phi", "1", 1e-3, kNonNegative, "Share of the volume that they fill"},
      {"Delta_rho", "fm/AA^3", 0.6, kAny, "Their scattering length density, less the solvent's"},
      {"sigma_abs", "1/m", 0.05, kNonNegative, "Absorption coefficient at 2200 m/s"},
  };
  ParameterTypes solid = solid_parameters();
  std::erase_if(solid, [](const ParameterType& parameter) { return parameter.name == "geometry"; });
  return {
      .name = "Sans_spheres",
      .summary = "Dilute hard spheres that scatter rays once, at a target",
      .parameters = material + solid + aim_parameters(6),
      .example = "xwidth = 0.01\nyheight = 0.01\nzdepth = 0.002\nfocus_xw = 0.6\nfocus_yh = 0.6\n",
      .build = build_sans_spheres,
      .role = Role::kSample,
      .outline = draw::body,
  };
}

ComponentType sans_spheres2_type() {
  return {
      .name = "SANS_spheres2",
      .summary = "A cell of dilute hard spheres, with direct beam, incoherent and multiple scattering",
      .parameters =
          {
              {"xwidth", "m", 0.01, kPositive, "Width of the cell"},
              {"yheight", "m", 0.01, kPositive, "Height of the cell"},
              {"zthick", "m", 0.001, kPositive, "Depth of the cell"},
              {"R", "angstrom", 150.0, kPositive, "Radius of the spheres"},
              {"phi", "1", 1e-3, kNonNegative, "Share of the volume that they fill"},
              {"drho", "1/cm^2", 6e10, kAny, "Their scattering length density, less the solvent's"},
              {"dsdw_inc", "1/(cm sr)", 0.02, kAny, "Incoherent cross-section of the solution"},
              {"sc_aim", "1", 0.97, kFraction,
               "Share of the rays that is made to scatter: 1 leaves out the direct beam"},
              {"sans_aim", "1", 0.95, kFraction, "Share of the scattered rays that is kept below Qmaxd"},
              {"singlesp", "1", 1.0, kFlag, "Scatter once at most; 0 for multiple scattering"},
              {"Qmind", "1/angstrom", 1e-4, kPositive, "Neutrons that scatter by less are lost"},
              {"Qmaxd", "1/angstrom", 2.1544346900319, kPositive, "Beyond this, only incoherent scattering"},
          },
      .example = "R = 100\nzthick = 0.002\n",
      .build = build_sans_spheres2,
      .role = Role::kSample,
      .outline = draw::body,
  };
}

}  // namespace psim
