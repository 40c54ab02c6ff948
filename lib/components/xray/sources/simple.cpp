// These sources are given by their sizes, angles and fluxes.
#include "lib/components/xray/sources/emission.hpp"
#include "lib/data/table.hpp"

namespace psim::xray {
namespace {

using kernel::kPi;

ParameterTypes all_band_parameters(WavelengthSpread spread = WavelengthSpread::kWhole) {
  return energy_parameters() + wavelength_parameters(spread) + spectrum_parameters();
}

constexpr ParameterType kVerbose{"verbose", "1", 0.0, kAny, "No effect"};

kernel::Emission<double> emission_with_flux(const Arguments& arguments, double factor) {
  kernel::Emission<double> emission = read_emission(arguments);
  emission.flux = arguments.number_or("flux", 1) * factor;
  return emission;
}

Kernel build_source_pt(Arguments& arguments) {
  const double distance = arguments.number("dist");
  const kernel::Aim<double> aim{kernel::AimShape::kBand,
                                {arguments.number("focus_x0"), arguments.number("focus_y0"), distance},
                                arguments.placement().rotation(Vector{0, 1, 0}),
                                2 * std::atan(arguments.number("focus_xw") / 2 / distance),
                                std::sin(std::atan(arguments.number("focus_yh") / 2 / distance))};
  return make_kernel(kernel::PointSource<double>{emission_with_flux(arguments, 0.25 / kPi), aim});
}

Kernel build_source_flat(Arguments& arguments) {
  const double left = arguments.number("xmin"), right = arguments.number("xmax");
  const bool has_bounds = left != 0 || right != 0;
  kernel::EmittingFace<double> face{arguments.number_or("xwidth", right - left), arguments.number("yheight")};
  if (!(face.width > 0 && face.height > 0)) {
    face = {.radius = arguments.number("radius")};
    if (face.radius == 0) arguments.refuse("the source has no area. Give radius, or xwidth and yheight.");
  }
  return make_kernel(kernel::FlatSource<double>{
      emission_with_flux(arguments, 0.25 / kPi),
      face,
      has_bounds && face.radius == 0 ? left + face.width / 2 : 0,
      {arguments.number("focus_xw"), arguments.number("focus_yh"), arguments.number("dist")}});
}

// No ray need be steeper than the one from one side of the source to the other side of the window.
double divergence_of(const Arguments& arguments, const char* angle, const char* size, const char* window) {
  if (!arguments.flag(window)) return arguments.number(angle);
  if (!arguments.flag("dist")) arguments.refuse(window, "the window has no distance. Give dist.");
  return std::min(arguments.number(angle),
                  std::atan((arguments.number(size) + arguments.number(window)) / arguments.number("dist")));
}

Kernel build_source_div(Arguments& arguments) {
  kernel::DivergentSource<double> source{
      emission_with_flux(arguments, 1),
      {arguments.number("xwidth"), arguments.number("yheight"), arguments.number("radius")},
      divergence_of(arguments, "focus_aw", "xwidth", "focus_xw"),
      divergence_of(arguments, "focus_ah", "yheight", "focus_yh"),
      arguments.flag("gauss_a")};
  source.is_round = source.width == 0 && source.height == 0 && arguments.flag("focus_ar");
  if (source.is_round) source.width = arguments.number("focus_ar");
  if (source.is_round && source.is_normal)
    arguments.correct_mcstas("whose Source_div rounds a normal focus_ar down to whole radians");
  return make_kernel(source);
}

// A table may name its columns, from 0, and may hold the flux in 0.1 % of the energy.
kernel::Emission<double> read_gaussian_spectrum(const Arguments& arguments) {
  const auto& table = arguments.read<Table>("spectrum_file");
  const auto column = [&](std::initializer_list<const char*> keys, double otherwise) {
    for (const char* key : keys) otherwise = table.header.number(key).value_or(otherwise);
    if (!(otherwise >= 0 && otherwise < static_cast<double>(table.columns)))
      arguments.refuse("spectrum_file", fmt::format("it has no column {}, counted from 0.", otherwise));
    return table.column(static_cast<std::size_t>(otherwise));
  };
  const auto says = [&](const char* key) { return table.header.number(key).has_value(); };
  kernel::Emission<double> emission = read_energies(arguments, 0);
  emission.in_wavelength = says("column_l") || (!says("column_e") && !arguments.flag("E0"));
  const std::vector<double> places = column({"column_e", "column_l"}, 0);
  std::vector<double> weights = column({"column_bril", "column_flux"}, 1);
  const bool is_relative = !says("column_flux") && (says("column_bril") || arguments.flag("brilliance"));
  for (std::size_t i = 0; is_relative && i < weights.size(); ++i)
    weights[i] = places[i] > 0 ? weights[i] / (1e-3 * places[i]) : 0;
  use_spectrum(arguments, places, weights, emission);
  return emission;
}

// Returns the width in keV of the band that the parameters give, or 1 for a single energy.
double width_of_band(const Arguments& arguments) {
  if (arguments.flag("E0")) return arguments.flag("dE") ? 2 * arguments.number("dE") : 1;
  const double middle = arguments.number("lambda0"), half = arguments.number("dlambda");
  if (middle == 0 || half == 0) return 1;
  arguments.require_less("dlambda", "lambda0");
  arguments.correct_mcstas(
      "whose Source_gaussian has twice the flux for a band of wavelengths as for the same energies");
  return 2 * kPi * kernel::kEnergyPerWavenumber * (1 / (middle - half) - 1 / (middle + half));
}

Kernel build_source_gaussian(Arguments& arguments) {
  kernel::GaussianSource<double> source{
      arguments.text("spectrum_file").empty()
          ? read_band(arguments, WavelengthSpread::kHalf, arguments.flag("gauss"))
          : read_gaussian_spectrum(arguments),
      {arguments.number("sig_x"), arguments.number("sigPr_x"), arguments.number("focus_xw")},
      {arguments.number_or("sig_y", arguments.number("sig_x")), arguments.number("sigPr_y"),
       arguments.number("focus_yh")},
      arguments.number("dist")};
  source.emission.flux = arguments.flag("flux") ? arguments.number("flux") * width_of_band(arguments) : 1;
  if (arguments.flag("focus_xw") || arguments.flag("focus_yh"))
    arguments.correct_mcstas(
        "whose Source_gaussian sends more than its share of the flux through the window");
  const auto is_too_wide = [&](const kernel::GaussianPlane<double>& plane) {
    return plane.size > 0.05 * plane.divergence * source.distance;
  };
  if (is_too_wide(source.level) || is_too_wide(source.upright))
    arguments.correct_mcstas("whose Source_gaussian adds the source's size over dist to its divergence");
  return make_kernel(source);
}

}  // namespace

ComponentType source_pt_type() {
  const ParameterTypes own = {
      {"focus_xw", "m", kRequired, kPositive, "Width of the window into which rays are sent"},
      {"focus_yh", "m", kRequired, kPositive, "Height of that window"},
      {"focus_x0", "m", 0.0, kAny, "x of its centre"},
      {"focus_y0", "m", 0.0, kAny, "y of its centre"},
      {"dist", "m", 1.0, kPositive, "z of its centre"},
      {"flux", "1/s", 0.0, kNonNegative, "Photons in all directions; 0 for 1"},
      kVerbose,
  };
  return {.name = "Source_pt",
          .summary = "A point that shines evenly in all directions",
          .parameters = own + all_band_parameters(),
          .example = "E0 = 8\nfocus_xw = 0.01\nfocus_yh = 0.01\n",
          .build = build_source_pt,
          .role = Role::kSource};
}

ComponentType source_flat_type() {
  const ParameterTypes own = {
      {"radius", "m", 0.0, kNonNegative, "Radius of a disc"},
      {"xwidth", "m", 0.0, kNonNegative, "Width of a rectangle, in place of the disc"},
      {"yheight", "m", 0.0, kNonNegative, "Height of that rectangle"},
      {"xmin", "m", 0.0, kAny, "Lower x bound of a rectangle that is not centred"},
      {"xmax", "m", 0.0, kAny, "Its upper x bound, in place of xwidth"},
      {"dist", "m", kRequired, kPositive, "Distance to the window into which rays are sent"},
      {"focus_xw", "m", 0.045, kPositive, "Width of that window"},
      {"focus_yh", "m", 0.12, kPositive, "Height of that window"},
      {"flux", "1/s", 0.0, kNonNegative, "4 pi times the photons in a steradian along z; 0 for 1"},
  };
  return {.name = "Source_flat",
          .summary = "An evenly bright disc or rectangle",
          .parameters = own + all_band_parameters(),
          .example = "E0 = 8\nradius = 0.001\ndist = 1\n",
          .build = build_source_flat,
          .role = Role::kSource,
          .outline = draw::face};
}

ComponentType source_div_type() {
  const ParameterTypes own = {
      {"xwidth", "m", 0.0, kNonNegative, "Width"},
      {"yheight", "m", 0.0, kNonNegative, "Height"},
      {"radius", "m", 0.0, kNonNegative, "Radius of a disc, in place of the rectangle"},
      {"focus_aw", "rad", 0.0, kNonNegative, "Full horizontal divergence"},
      {"focus_ah", "rad", 0.0, kNonNegative, "Full vertical divergence"},
      {"focus_ar", "rad", 0.0, kNonNegative, "Full angle of a cone, if those two are 0"},
      {"gauss_a", "1", 0.0, kFlag, "Makes the angles normal, with those standard deviations"},
      {"dist", "m", 0.0, kNonNegative, "Distance to a window that limits the divergence"},
      {"focus_xw", "m", 0.0, kNonNegative, "Width of that window"},
      {"focus_yh", "m", 0.0, kNonNegative, "Height of that window"},
      {"flux", "1/s", 0.0, kNonNegative, "Photons in the whole beam; 0 for 1"},
      kVerbose,
  };
  return {.name = "Source_div",
          .summary = "A beam of a given size and divergence",
          .parameters = own + all_band_parameters(),
          .example = "E0 = 8\nxwidth = 0.001\nyheight = 0.001\nfocus_aw = 1e-4\nfocus_ah = 1e-4\n",
          .build = build_source_div,
          .role = Role::kSource,
          .outline = draw::round_face};
}

ComponentType source_gaussian_type() {
  const ParameterTypes own = {
      {"sig_x", "m", 1.0, kNonNegative, "Standard deviation of x"},
      {"sig_y", "m", 0.0, kNonNegative, "Standard deviation of y; 0 for sig_x"},
      {"sigPr_x", "rad", kRequired, kPositive, "Standard deviation of the horizontal angle"},
      {"sigPr_y", "rad", kRequired, kPositive, "Standard deviation of the vertical angle"},
      {"dist", "m", 1.0, kPositive, "Distance to a window"},
      {"focus_xw", "m", 0.0, kNonNegative, "Only the rays within this width there are traced; 0 for all"},
      {"focus_yh", "m", 0.0, kNonNegative, "The same for the height"},
      {"flux", "1/s/keV", 1.0, kNonNegative, "Photons in the whole beam, per keV of a band that has a width"},
      {"brilliance", "1", 0.0, kFlag, "The table's weights are those in 0.1 % of the energy"},
  };
  return {.name = "Source_gaussian",
          .summary = "A beam whose places and angles are normal",
          .parameters = own + all_band_parameters(WavelengthSpread::kHalf),
          .example = "E0 = 12\nsig_x = 1e-4\nsigPr_x = 1e-5\nsigPr_y = 1e-5\n",
          .build = build_source_gaussian,
          .role = Role::kSource};
}

}  // namespace psim::xray
