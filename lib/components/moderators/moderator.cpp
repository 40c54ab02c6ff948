#include "kernels/sources/pulsed.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/sources/parts.hpp"

namespace psim {
namespace {

Kernel build_moderator(Arguments& arguments) {
  const double low = arguments.number("Emin");
  const double high = arguments.number("Emax");
  arguments.require_less("Emin", "Emax");
  kernel::DecayingModerator<double> source{};
  source.face.radius = arguments.number("radius");
  source.focus = read_rectangle_focus(arguments, read_focus_centre_on_axis(arguments));
  source.spectrum = {.centre = (low + high) / 2,
                     .spread = (high - low) / 2,
                     .intensity = arguments.number("flux") * face_area(source.face) * (high - low),
                     .in_energy = true};
  source.lifetime = arguments.number("t0") * 1e-6;
  source.critical_energy = arguments.number("Ec");
  source.per_half_width = 1 / arguments.number("gamma");
  return make_kernel(source);
}

}  // namespace

ComponentType moderator_type() {
  const ParameterTypes own = {
      {"radius", "m", 0.07, kPositive, "Radius"},
      {"Emin", "meV", kRequired, kNonNegative, "Lowest energy"},
      {"Emax", "meV", kRequired, kPositive, "Highest energy"},
      {"flux", "1/(s cm^2 sr meV)", 1.0, kNonNegative, "Brightness, averaged over time"},
      {"t0", "us", 37.15, kNonNegative, "Decay time up to the energy Ec"},
      {"Ec", "meV", 9.0, kNonNegative, "Above this, the decay time is t0 / (1 + ((E - Ec) / gamma)^2)"},
      {"gamma", "meV", 39.1, kPositive, "How far above Ec the decay time is half of t0"},
  };
  return {
      .name = "Moderator",
      .summary = "A round pulsed source, flat in energy, whose pulse decays exponentially",
      .parameters = own + focus_parameters(0.02, 0.02),
      .example = "Emin = 5\nEmax = 50\ndist = 2\n",
      .build = build_moderator,
      .role = Role::kSource,
      .outline = draw::face,
  };
}

}  // namespace psim
