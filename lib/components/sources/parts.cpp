#include "lib/components/sources/parts.hpp"

#include <fmt/core.h>

#include <cmath>

namespace psim {
namespace {

// This is h^2 / (2 m k) in K angstrom^2. It is rounded as in McStas, to which published moderator fits refer.
constexpr double kTemperatureTimesWavelength2 = 949.0;

// Returns the frame about a line of sight whose side is level in the absolute frame.
kernel::Basis<double> level_axes(const Arguments& arguments, const Vector& sight) {
  return kernel::upright_basis(normalized(sight), arguments.placement().rotation(Vector{0, 1, 0}));
}

}  // namespace

double face_area(const kernel::EmittingFace<double>& face) {
  return 1e4 * (face.radius > 0 ? kernel::kPi * face.radius * face.radius : face.width * face.height);
}

kernel::EmittingFace<double> read_rectangular_face(const Arguments& arguments, double width, double height) {
  const kernel::EmittingFace<double> face{arguments.number_or("xwidth", width),
                                          arguments.number_or("yheight", height), 0, 0};
  if (face_area(face) == 0) {
    arguments.warn("the source has no area, so a flux gives no intensity. Give both xwidth and yheight.");
  }
  return face;
}

ParameterTypes focus_parameters(const decltype(ParameterType::default_value)& width,
                                const decltype(ParameterType::default_value)& height) {
  return {
      {"dist", "m", 0.0, kNonNegative, "Distance along z to the rectangle that the rays are aimed at"},
      {"target_index", "1", 1.0, kInteger, "If dist is 0, the component this many places on sets it"},
      {"focus_xw", "m", width, kAny,
       "Width of that rectangle, whatever its sign; level, however the source is turned"},
      {"focus_yh", "m", height, kAny, "Height of that rectangle, whatever its sign"},
  };
}

Vector read_focus_centre(const Arguments& arguments) {
  if (arguments.number("dist") > 0) return {0, 0, arguments.number("dist")};
  const Vector centre = arguments.target_by_index("target_index");
  if (length(centre) == 0) {
    arguments.refuse("target_index",
                     "that component stands where the source does. Give dist, or aim at another.");
  }
  return centre;
}

Vector read_focus_centre_on_axis(const Arguments& arguments) {
  return {0, 0, length(read_focus_centre(arguments))};
}

kernel::RectangleFocus<double> read_rectangle_focus(const Arguments& arguments, const Vector& centre) {
  if (centre.z <= 0) {
    arguments.refuse("target_index",
                     "that component is not in front of the source. Turn the source, or give dist.");
  }
  for (const char* name : {"focus_xw", "focus_yh"}) {
    if (arguments.number(name) == 0) arguments.refuse(name, "the target has no area. Give a positive size.");
  }
  const kernel::Basis<double> axes = level_axes(arguments, centre);
  const Vector across = axes.side * std::abs(arguments.number("focus_xw"));
  const Vector up = axes.up * std::abs(arguments.number("focus_yh"));
  return {centre - (across + up) * 0.5, across, up, cross(across, up)};
}

kernel::AngularFocus<double> read_angular_focus(const Arguments& arguments) {
  for (const auto& [name, most] : {std::pair{"focus_aw", 360}, {"focus_ah", 180}}) {
    if (arguments.number(name) == 0 || arguments.number(name) > most) {
      arguments.refuse(name, fmt::format("give an angle above 0 and up to {} degrees.", most));
    }
  }
  const kernel::Basis<double> axes = level_axes(arguments, {0, 0, 1});
  const double longitudes = arguments.number("focus_aw") / 360;
  const double latitudes = 2 * std::sin(arguments.number("focus_ah") / 2 * kernel::kDegree);
  return {axes.side, axes.up, longitudes, latitudes, 2 * kernel::kPi * longitudes * latitudes};
}

ParameterTypes band_parameters() {
  return {
      {"E0", "meV", 0.0, kNonNegative, "Mean energy, if lambda0 is 0"},
      {"dE", "meV", 0.0, kNonNegative, "Half width in energy, or standard deviation with gauss"},
      {"lambda0", "angstrom", 0.0, kNonNegative, "Mean wavelength"},
      {"dlambda", "angstrom", 0.0, kNonNegative,
       "Half width in wavelength, or standard deviation with gauss"},
  };
}

kernel::BandSpectrum<double> read_band(const Arguments& arguments, double radiance, bool is_gaussian) {
  const bool in_energy = arguments.number("lambda0") == 0;
  const char* centre_name = in_energy ? "E0" : "lambda0";
  const char* spread_name = in_energy ? "dE" : "dlambda";
  const double centre = arguments.number(centre_name);
  const double spread = arguments.number(spread_name);
  if (centre == 0) arguments.refuse("give a wavelength, lambda0, or an energy, E0.");
  if (spread > centre && !is_gaussian) {
    arguments.refuse(spread_name,
                     fmt::format("the band would reach below 0. Give at most {} = {}.", centre_name, centre));
  }
  if (!in_energy && arguments.number("E0") > 0) arguments.warn("E0 has no effect, since lambda0 is given.");

  // As in McStas, dlambda sets the intensity if it can, and dE otherwise, whichever the rays follow.
  const std::string_view scale_name = arguments.number("dlambda") > 0 ? "dlambda" : "dE";
  const double width = 2 * arguments.number(scale_name);
  if (width > 0 && scale_name != spread_name) {
    arguments.warn(fmt::format("{} scales the intensity but does not spread the rays. Give {} alone with {}.",
                               scale_name, spread_name, centre_name));
  }
  return {centre, spread, width > 0 ? radiance * width : radiance, in_energy, is_gaussian};
}

kernel::ThermalSpectrum<double> read_maxwellians(const Arguments& arguments, double shortest, double longest,
                                                 double area) {
  kernel::ThermalSpectrum<double> spectrum{shortest, longest - shortest, 0, {}};
  for (int i = 0; i < 3; ++i) {
    const double temperature = arguments.number(fmt::format("T{}", i + 1));
    const double flux = arguments.number(fmt::format("I{}", i + 1));
    if (temperature > 0) {
      spectrum.terms[i] = {kTemperatureTimesWavelength2 / temperature, flux * area * spectrum.width};
    } else if (flux > 0) {
      arguments.warn(fmt::format("I{0} has no effect without a temperature, T{0}.", i + 1));
    }
  }
  return spectrum;
}

}  // namespace psim
