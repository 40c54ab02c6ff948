#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/shape.hpp"
#include "lib/components/samples/transport.hpp"
#include "lib/components/xray/samples/atomic_scattering.hpp"

namespace psim::xray {
namespace {

// McXtrace gives a compound without a density the mean of its elements' densities, by their masses.
Material read_fluorescent_material(const Arguments& arguments) {
  Material material = named_material(arguments, "material");
  if (material.constituents.empty())
    arguments.refuse("material", "its elements are not known. Give a formula, such as \"LaB6\".");
  if (!atoms::has_xraylib())
    arguments.refuse("the cross-sections come from xraylib, but this psim was built without it.");
  material.table = nullptr;
  material.density = arguments.number_or("density", material.density);
  if (material.density == 0) {
    for (const atoms::Constituent& element : material.constituents)
      material.density += element.mass_fraction * atoms::element(element.z).density;
    arguments.object_to(
        "material",
        fmt::format("its density is not known. Give density; its elements have {:.3g} g/cm^3 on average.",
                    material.density));
  }
  material.density *= arguments.number_or("packing_factor", 1);
  return material;
}

Kernel build_fluorescence(Arguments& arguments) {
  arguments.correct_mcstas(
      "whose Fluorescence takes a compound's atoms for its molecules, and focus_aw and focus_ah for radians");
  if (arguments.integer("order") < 0)
    arguments.refuse("order", "it must not be negative. Give 1 for single scattering, or 0 for no limit.");
  const Material material = read_fluorescent_material(arguments);
  kernel::AtomicScattering<double> atoms = make_atomic_scattering(
      arguments, material, material, {true, arguments.flag("flag_rayleigh"), arguments.flag("flag_compton")});
  atoms.is_lorentzian = arguments.flag("flag_lorentzian");
  const Body body = read_body(arguments);
  const double forced = std::clamp(arguments.number("p_interact"), 0.0, 1.0);
  return make_sample_kernel<kernel::FluorescentSample>(
      {body.shape, forced, arguments.integer("order"), {body.mesh}}, arguments, atoms, read_aim(arguments));
}

}  // namespace

ComponentType fluorescence_type() {
  const ParameterTypes own = {
      {"material", "", "LaB6", kText, "Formula, or a crystal's CIF file or list"},
      {"density", "g/cm^3", 0.0, kNonNegative,
       "Density; 0 for that of the element, NIST's compound or crystal"},
      {"packing_factor", "1", 0.0, kFraction, "Multiplies the density, unless 0"},
      {"flag_rayleigh", "1", 1.0, kFlag, "With 0, Rayleigh's scattering only attenuates"},
      {"flag_compton", "1", 1.0, kFlag, "With 0, Compton's scattering only attenuates"},
      {"flag_lorentzian", "1", 1.0, kFlag,
       "Gives the lines their true shape, in place of a Gaussian of the same width"},
      {"p_interact", "1", 0.0, kAny,
       "Share of the rays that is made to scatter: 1 leaves out the direct beam, 0 forces none"},
      {.name = "order",
       .unit = "1",
       .default_value = 0.0,
       .domain = kInteger,
       .doc = "Most interactions of one ray; 0 for no limit",
       .mcstas_default = 1},
      {"weight", "g/mol", 0.0, kAny, "No effect: the formula gives it"},
      {"rho", "1/AA^3", 0.0, kAny, "Density of molecules", kLeftOut},
  };
  return {
      .name = "Fluorescence",
      .summary = "A body whose atoms absorb, fluoresce, and scatter by Rayleigh's and Compton's processes",
      .parameters = shape_parameters() + own + aim_parameters(),
      .example = "material = \"Cu\"\nradius = 0.001\n",
      .build = build_fluorescence,
      .outputs = {"type"},
      .role = Role::kSample,
      .outline = draw::body,
      .extend_names = {{"FLUORESCENCE", "0"}, {"RAYLEIGH", "1"}, {"COMPTON", "2"}, {"TRANSMISSION", "3"}}};
}

}  // namespace psim::xray
