#include "lib/components/make_kernel.hpp"
#include "lib/components/sources/parts.hpp"

namespace psim {
namespace {

std::pair<double, double> source_maxwell_3_range(const Arguments& arguments) {
  if (const double centre = arguments.number("lambda0"); centre > 0) {
    const double spread = arguments.number("dlambda");
    if (spread == 0 || spread > centre) arguments.refuse("dlambda", "give more than 0, and at most lambda0.");
    return {centre - spread, centre + spread};
  }
  if (arguments.number("Lmax") <= arguments.number("Lmin")) {
    arguments.refuse("Lmax", "give more than Lmin, or else lambda0 and dlambda.");
  }
  return {arguments.number("Lmin"), arguments.number("Lmax")};
}

Kernel build_source_maxwell_3(Arguments& arguments) {
  kernel::SteadySource<double, kernel::FocusedThermal> source{};
  const double size = arguments.number("size");
  source.face = size > 0 ? kernel::EmittingFace<double>{size, size, 0, 0} : read_rectangular_face(arguments);
  source.focus = read_rectangle_focus(arguments, read_focus_centre_on_axis(arguments));
  const auto [shortest, longest] = source_maxwell_3_range(arguments);
  source.spectrum = read_maxwellians(arguments, shortest, longest, face_area(source.face));
  if (arguments.arrives_weighted())
    arguments.correct_mcstas("whose Source_Maxwell_3 multiplies the weight that a ray already has");
  return make_kernel(source);
}

}  // namespace

ComponentType source_maxwell_3_type() {
  ParameterTypes focus = focus_parameters(kRequired, kRequired);
  std::ranges::find(focus, "dist", &ParameterType::name)->mcstas_requires = true;
  const ParameterTypes own = {
      {"xwidth", "m", 0.0, kNonNegative, "Width"},
      {"yheight", "m", 0.0, kNonNegative, "Height"},
      {"size", "m", 0.0, kNonNegative, "Side of a square; replaces xwidth and yheight unless 0"},
      required_by_mcstas({"Lmin", "angstrom", 0.0, kNonNegative, "Shortest wavelength"}),
      required_by_mcstas({"Lmax", "angstrom", 0.0, kNonNegative, "Longest wavelength"}),
      {"lambda0", "angstrom", 0.0, kNonNegative, "Middle of the range; replaces Lmin and Lmax unless 0"},
      {"dlambda", "angstrom", 0.0, kNonNegative, "Half width of the range about lambda0"},
      {"T1", "K", kRequired, kPositive, "Temperature of the first Maxwellian"},
      {"T2", "K", 300.0, kPositive, "Temperature of the second"},
      {"T3", "K", 300.0, kPositive, "Temperature of the third"},
      {"I1", "1/(s cm^2 sr)", kRequired, kAny, "Flux of the first Maxwellian, over all wavelengths"},
      {"I2", "1/(s cm^2 sr)", 0.0, kAny, "Flux of the second"},
      {"I3", "1/(s cm^2 sr)", 0.0, kAny, "Flux of the third"},
  };
  return {
      .name = "Source_Maxwell_3",
      .summary = "A rectangular source with up to three Maxwellian spectra, aimed at a rectangle on its axis",
      .parameters = own + focus,
      .example =
          "size = 0.05\nLmin = 1\nLmax = 9\nT1 = 40\nI1 = 1e12\ndist = 2\nfocus_xw = 0.03\nfocus_yh = 0.05\n",
      .build = build_source_maxwell_3,
      .role = Role::kSource,
      .outline = draw::face,
  };
}

}  // namespace psim
