#include "kernels/samples/incoherent.hpp"

#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/transport.hpp"

namespace psim {
namespace {

kernel::EnergyGain<double> read_energy_gain(const Arguments& arguments) {
  if (arguments.flag("Etrans") && !arguments.flag("deltaE")) {
    arguments.warn("Etrans has no effect while deltaE is 0. Give the band a width.");
  }
  if (arguments.flag("f_QE") && arguments.flag("deltaE")) {
    arguments.warn("deltaE replaces the quasielastic line, so f_QE and gamma have no effect.");
  }
  return {-arguments.number("Etrans"), arguments.number("deltaE"), arguments.number("f_QE"),
          arguments.number("gamma")};
}

Kernel build_incoherent(Arguments& arguments) {
  if (!arguments.given("p_interact") && arguments.flag("sigma_inc"))
    arguments.note_correction("Incoherent's default p_interact");
  const auto per_metre = [&](std::string_view barns) {
    return arguments.number("pack") *
           macroscopic_cross_section(arguments.number(barns), arguments.number("Vc"));
  };
  const kernel::IncoherentLaw<double> law{per_metre("sigma_inc"),
                                          per_metre("sigma_abs") * kernel::kThermalSpeed, read_aim(arguments),
                                          read_energy_gain(arguments)};
  if (law.is_aimed() && arguments.integer("order") != 1) note_aimed_last_order(arguments);
  if (arguments.integer("order") > 1)
    arguments.correct_mcstas("whose Incoherent returns some rays of higher orders to the direct beam");
  if (!arguments.flag("sigma_inc") && arguments.flag("sigma_abs"))
    arguments.correct_mcstas("whose Incoherent does not absorb while sigma_inc is 0");
  return make_sample_kernel<kernel::Incoherent>(read_transport(arguments), arguments, law);
}

}  // namespace

ComponentType incoherent_type() {
  const ParameterTypes material = {
      {"sigma_abs", "barn", 5.08, kNonNegative, "Absorption cross-section of a unit cell, at 2200 m/s"},
      {"sigma_inc", "barn", 5.08, kNonNegative,
       "Scattering cross-section of a unit cell; at 0 the sample only attenuates"},
      {"Vc", "AA^3", 13.827, kPositive, "Volume of a unit cell"},
      kPackingParameter,
      {"f_QE", "1", 0.0, kFraction, "Share of the scattering that is quasielastic"},
      {"gamma", "meV", 0.0, kNonNegative, "Half width at half maximum of the quasielastic Lorentzian"},
      {"Etrans", "meV", 0.0, kAny, "Mean energy that the neutron loses, if deltaE is not 0"},
      {"deltaE", "meV", 0.0, kNonNegative, "Half width of a flat band of energy transfers about Etrans"},
  };
  return {
      .name = "Incoherent",
      .summary = "An isotropic scatterer with absorption and multiple scattering; vanadium by default",
      .parameters = transport_parameters() + aim_parameters() + material,
      .example = "radius = 0.005\nyheight = 0.03\n",
      .build = build_incoherent,
      .role = Role::kSample,
      .outline = draw::body,
  };
}

}  // namespace psim
