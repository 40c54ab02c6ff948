#include "lib/components/make_kernel.hpp"
#include "lib/components/sources/parts.hpp"

namespace psim {
namespace {

kernel::EmittingFace<double> source_simple_face(const Arguments& arguments) {
  const double width = arguments.number("xwidth");
  const double height = arguments.number("yheight");
  const double radius = arguments.number("radius");
  if (width == 0 && height == 0 && radius > 0) return {0, 0, radius, 0};
  if (width == 0 || height == 0) {
    arguments.refuse("the source has no area. Give either a radius, or both xwidth and yheight.");
  }
  if (arguments.given("radius") && radius > 0) {
    arguments.warn("radius has no effect, since xwidth and yheight are given.");
  }
  return {width, height, 0, 0};
}

Kernel build_source_simple(Arguments& arguments) {
  kernel::SteadySource<double, kernel::FocusedBand> source{};
  source.face = source_simple_face(arguments);
  const Vector target = read_focus_centre(arguments);
  source.focus = read_rectangle_focus(arguments, target);
  if (std::hypot(target.x, target.y) > 1e-3 * target.z)
    arguments.correct_mcstas("whose Source_simple misses a target off its axis, and gets the speed wrong");
  const double flux = arguments.number("flux");
  source.spectrum = read_band(arguments, flux * face_area(source.face), flux > 0 && arguments.flag("gauss"));
  if (flux == 0) {
    source.spectrum.intensity = 1 / (4 * kernel::kPi);
    if (arguments.flag("gauss")) arguments.warn("gauss has no effect while flux is 0.");
  }
  return make_kernel(source);
}

}  // namespace

ComponentType source_simple_type() {
  const ParameterTypes own = {
      {"radius", "m", 0.1, kNonNegative, "Radius of a round source"},
      {"xwidth", "m", 0.0, kNonNegative, "Width of a rectangular source"},
      {"yheight", "m", 0.0, kNonNegative, "Height of a rectangular source"},
      {"flux", "1/(s cm^2 sr angstrom)", 1.0, kNonNegative,
       "Per meV with dE; in all without a spread. If 0, the source emits 1/(4 pi) per second and sr"},
      {"gauss", "1", 0.0, kFlag, "A Gaussian spectrum, with the total intensity of the flat one"},
  };
  return {
      .name = "Source_simple",
      .summary = "A round or rectangular source with a flat or Gaussian spectrum, aimed at a rectangle",
      .parameters = own + focus_parameters(0.045, 0.12) + band_parameters(),
      .example = "radius = 0.02\ndist = 2\nlambda0 = 4\ndlambda = 1\n",
      .build = build_source_simple,
      .role = Role::kSource,
      .outline = draw::face,
  };
}

}  // namespace psim
