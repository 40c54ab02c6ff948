#include "kernels/samples/vanadium.hpp"

#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/transport.hpp"

namespace psim {
namespace {

// Returns a parameter, or if that is 0 its older name.
double new_or_old(const Arguments& arguments, std::string_view name, std::string_view old_name) {
  if (!arguments.flag(name)) return arguments.number(old_name);
  if (arguments.flag(old_name) && arguments.number(old_name) != arguments.number(name)) {
    arguments.warn(std::string(old_name) + " has no effect unless " + std::string(name) + " is 0.");
  }
  return arguments.number(name);
}

kernel::Shape<double> read_vanadium_shape(const Arguments& arguments) {
  const double radius = new_or_old(arguments, "radius", "radius_o");
  const Vector half = Vector{arguments.number("xwidth"), new_or_old(arguments, "yheight", "h"),
                             new_or_old(arguments, "zdepth", "zthick")} *
                      0.5;
  const bool is_box = half.x > 0 && half.y > 0 && half.z > 0;
  if (!is_box && radius > 0 && half.y > 0) {
    const double bore =
        arguments.flag("thickness") ? radius - arguments.number("thickness") : arguments.number("radius_i");
    if (bore >= radius) arguments.refuse("radius_i", "this leaves no wall. Make it less than the radius.");
    // The bore is open at both ends.
    return {kernel::SampleForm::kCylinder, bore > 0, false, {radius, half.y, radius}, {bore, half.y, bore}};
  }
  if (arguments.flag("thickness") || arguments.flag("radius_i")) {
    arguments.warn("only a cylinder can be hollow, so thickness and radius_i have no effect.");
  }
  if (is_box) return {kernel::SampleForm::kBox, false, false, half};
  const double ball = arguments.number_or("rad_sphere", radius);
  if (ball == 0) {
    arguments.refuse(
        "the sample has no volume. Give xwidth, yheight and zdepth for a box, radius and yheight for a "
        "cylinder, or rad_sphere for a sphere.");
  }
  return {kernel::SampleForm::kSphere, false, false, {ball, ball, ball}};
}

Kernel build_v_sample(Arguments& arguments) {
  arguments.neglect_gravity("within the sample");
  const double cell_volume = new_or_old(arguments, "Vc", "V0");
  if (cell_volume == 0) arguments.refuse("Vc", "the cell has no volume. Give Vc or V0.");
  const auto per_metre = [&](std::string_view barns, std::string_view old_name) {
    return arguments.number("pack") *
           macroscopic_cross_section(new_or_old(arguments, barns, old_name), cell_volume);
  };
  const auto only_by_old_name = [&](std::string_view name, std::string_view old_name) {
    return !arguments.flag(name) && arguments.flag(old_name);
  };
  if (only_by_old_name("yheight", "h") || only_by_old_name("zdepth", "zthick"))
    arguments.correct_mcstas("where no ray hits a V_sample that has h for yheight, or zthick for zdepth");
  if (!arguments.given("frac")) arguments.note_correction("the direct beam of V_sample");
  const bool has_target = names_target(arguments);
  const kernel::IncoherentLaw<double> law{per_metre("sigma_inc", "sig_i"),
                                          per_metre("sigma_abs", "sig_a") * kernel::kThermalSpeed,
                                          has_target ? read_aim(arguments) : read_aim(arguments, {0, 0, 1}),
                                          {0, 0, arguments.number("f_QE"), arguments.number("gamma")}};
  const kernel::Transport<double> transport{read_vanadium_shape(arguments),
                                            forced_share(arguments, arguments.number("frac")), 1};
  return make_kernel(kernel::Vanadium<double>{transport, law, has_target, arguments.flag("multiples")});
}

}  // namespace

ComponentType v_sample_type() {
  const ParameterTypes own = {
      {"radius", "m", 0.0, kNonNegative, "Outer radius of a cylinder along y"},
      {"thickness", "m", 0.0, kNonNegative, "Wall of a hollow cylinder, which is open at both ends"},
      {"xwidth", "m", 0.0, kNonNegative, "Width of a box"},
      {"yheight", "m", 0.0, kNonNegative, "Height of a box or cylinder"},
      {"zdepth", "m", 0.0, kNonNegative, "Depth of a box"},
      {"rad_sphere", "m", 0.0, kNonNegative, "Radius of a sphere"},
      {"sigma_abs", "barn", 5.08, kNonNegative, "Absorption cross-section of a unit cell, at 2200 m/s"},
      {"sigma_inc", "barn", 5.08, kNonNegative, "Scattering cross-section of a unit cell"},
      {"Vc", "AA^3", 13.827, kNonNegative, "Volume of a unit cell"},
      kPackingParameter,
      {.name = "frac",
       .unit = "1",
       .default_value = 0.9,
       .domain = kNonNegative,
       .doc = "Share of the rays that is made to scatter: 1 leaves out the direct beam",
       .mcstas_default = 1},
      {"f_QE", "1", 0.0, kFraction, "Share of the scattering that is quasielastic"},
      {"gamma", "meV", 0.0, kNonNegative, "Half width at half maximum of the quasielastic Lorentzian"},
      {"multiples", "1", 1.0, kFlag,
       "Only absorption attenuates the way out, to allow for multiple scattering"},
      {"radius_o", "m", 0.0, kNonNegative, "In place of radius, if that is 0"},
      {"radius_i", "m", 0.0, kNonNegative, "Inner radius, if thickness is 0"},
      {"h", "m", 0.0, kNonNegative, "In place of yheight, if that is 0"},
      {"zthick", "m", 0.0, kNonNegative, "In place of zdepth, if that is 0"},
      {"sig_a", "barn", 0.0, kNonNegative, "In place of sigma_abs, if that is 0"},
      {"sig_i", "barn", 0.0, kNonNegative, "In place of sigma_inc, if that is 0"},
      {"V0", "AA^3", 0.0, kNonNegative, "In place of Vc, if that is 0"},
  };
  ParameterTypes aim = aim_parameters();
  for (ParameterType& parameter : aim) {
    if (parameter.name == "target_index")
      parameter.doc = "Aim at the component so many places further on; 1 m along z if no target is given";
  }
  return {
      .name = "V_sample",
      .summary = "An isotropic scatterer that scatters once; Incoherent is the fuller model",
      .parameters = own + aim,
      .example = "radius = 0.005\nyheight = 0.03\n",
      .build = build_v_sample,
      .role = Role::kSample,
      .outline = draw::body,
  };
}

}  // namespace psim
