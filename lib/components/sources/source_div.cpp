#include "lib/components/make_kernel.hpp"
#include "lib/components/sources/parts.hpp"

namespace psim {
namespace {

kernel::DivergentBeam<double> source_div_beam(const Arguments& arguments) {
  for (const char* name : {"focus_aw", "focus_ah"}) {
    if (arguments.number(name) > 180) {
      arguments.refuse(name, "the source shines only forwards. Give at most 180 degrees.");
    }
  }
  const double width = arguments.number("focus_aw");
  const double height = arguments.number("focus_ah");
  const bool is_gaussian = arguments.number("gauss") == 1;
  const double turns_per_degree = (is_gaussian ? 1 / kernel::kFwhmPerSigma : 1) / 360;
  // A constant weight, as in McStas, errs by about the mean square of the angle to z.
  const double squares_per_variance = is_gaussian ? kernel::square(kernel::kFwhmPerSigma) : 12;
  if (kernel::square(std::hypot(width, height) * kernel::kDegree) / squares_per_variance > 1e-3) {
    arguments.note_correction("Source_div's brilliance at wide angles");
    arguments.correct_mcstas("whose Source_div does not keep its brilliance at wide angles");
  }
  return {width * turns_per_degree, height * turns_per_degree,
          width * height * kernel::square(kernel::kDegree), is_gaussian};
}

Kernel build_source_div(Arguments& arguments) {
  kernel::SteadySource<double, kernel::DivergentBand> source{};
  source.face = read_rectangular_face(arguments);
  source.focus = source_div_beam(arguments);
  source.spectrum =
      read_band(arguments, arguments.number("flux") * face_area(source.face), arguments.flag("gauss"));
  return make_kernel(source);
}

}  // namespace

ComponentType source_div_type() {
  const ParameterTypes own = {
      {"xwidth", "m", kRequired, kNonNegative, "Width"},
      {"yheight", "m", kRequired, kNonNegative, "Height"},
      {"focus_aw", "deg", kRequired, kPositive, "Whole horizontal divergence, or FWHM with gauss"},
      {"focus_ah", "deg", kRequired, kPositive, "Whole vertical divergence, or FWHM with gauss"},
      {"flux", "1/(s cm^2 sr angstrom)", 1.0, kNonNegative, "Per meV with dE; in all without a spread"},
      {"gauss", "1", 0.0, kFlag,
       "1: Gaussian divergence and spectrum, of the same total intensity; 2: the spectrum alone"},
  };
  return {
      .name = "Source_div",
      .summary = "A rectangular source with a flat or Gaussian divergence and spectrum",
      .parameters = own + band_parameters(),
      .example = "xwidth = 0.02\nyheight = 0.05\nfocus_aw = 1\nfocus_ah = 2\nlambda0 = 4\ndlambda = 1\n",
      .build = build_source_div,
      .role = Role::kSource,
      .outline = draw::face,
  };
}

}  // namespace psim
