#include <fmt/core.h>

#include <cmath>

#include "lib/components/make_kernel.hpp"
#include "lib/components/sources/parts.hpp"

namespace psim {
namespace {

// One of Source_gen's four ways to give its range.
struct RangeForm {
  const char *first, *second;
  bool in_energy, is_centred;
};

// In order of precedence.
constexpr RangeForm kRangeForms[] = {{"Emin", "Emax", true, false},
                                     {"E0", "dE", true, true},
                                     {"Lmin", "Lmax", false, false},
                                     {"lambda0", "dlambda", false, true}};

const RangeForm& source_gen_range_form(const Arguments& arguments) {
  const RangeForm* chosen = nullptr;
  for (const RangeForm& form : kRangeForms) {
    if (arguments.number(form.first) == 0 && arguments.number(form.second) == 0) continue;
    if (chosen == nullptr) {
      chosen = &form;
    } else {
      arguments.warn(fmt::format("{} and {} have no effect, since {} and {} set the range.", form.first,
                                 form.second, chosen->first, chosen->second));
    }
  }
  if (chosen == nullptr) {
    arguments.refuse("give a range: Lmin and Lmax, lambda0 and dlambda, Emin and Emax, or E0 and dE.");
  }
  return *chosen;
}

// The shortest and longest wavelength.
std::pair<double, double> source_gen_range(const Arguments& arguments) {
  constexpr double kEnergyTimesWavelength2 = 81.81;  // meV angstrom^2, rounded as in McStas
  const RangeForm& form = source_gen_range_form(arguments);
  const double first = arguments.number(form.first);
  const double second = arguments.number(form.second);
  const double low = form.is_centred ? first - second : first;
  const double high = form.is_centred ? first + second : second;
  if (high < low) arguments.refuse(form.second, fmt::format("give at least {} = {}.", form.first, first));
  if (low < 0 || (low == 0 && form.in_energy)) {
    arguments.refuse(form.is_centred ? form.second : form.first,
                     fmt::format("the range starts at {}. Make it start above 0.", low));
  }
  if (!form.in_energy) return {low, high};
  return {std::sqrt(kEnergyTimesWavelength2 / high), std::sqrt(kEnergyTimesWavelength2 / low)};
}

kernel::ThermalSpectrum<double> source_gen_spectrum(const Arguments& arguments, double area) {
  const auto [shortest, longest] = source_gen_range(arguments);
  const double flux = arguments.number("I1");
  if (flux > 0 && shortest == longest) {
    arguments.warn("the range has no width, and so no intensity. Widen it, or set I1 = 0.");
  }
  if (flux > 0 && arguments.number("T1") > 0) return read_maxwellians(arguments, shortest, longest, area);
  if (arguments.number("I2") > 0 || arguments.number("I3") > 0) {
    arguments.warn("I2 and I3 have no effect unless T1 and I1 are above 0.");
  }
  const double width = longest - shortest;
  return {shortest, width, flux > 0 ? flux * area * width : 1 / (4 * kernel::kPi), {}};
}

Kernel build_source_gen(Arguments& arguments) {
  kernel::GeneralSource<double> source{};
  source.is_on = arguments.number("verbose") >= 0;
  const double radius = arguments.number("radius");
  source.face = radius > 0 ? kernel::EmittingFace<double>{0, 0, radius, 0} : read_rectangular_face(arguments);
  source.face.depth = arguments.number("zdepth");
  source.is_angular = arguments.number("focus_aw") > 0 || arguments.number("focus_ah") > 0;
  if (source.is_angular) {
    source.angles = read_angular_focus(arguments);
  } else if (source.is_on) {
    source.rectangle = read_rectangle_focus(arguments, read_focus_centre_on_axis(arguments));
  }
  source.spectrum = source_gen_spectrum(arguments, face_area(source.face));
  return make_kernel(source);
}

}  // namespace

ComponentType source_gen_type() {
  using enum Domain;
  return {
      .name = "Source_gen",
      .summary = "A source with a flat or Maxwellian spectrum, aimed at a rectangle on its axis or by angles",
      .parameters =
          ParameterTypes{
              {"radius", "m", 0.0, kNonNegative, "Radius; replaces xwidth and yheight unless 0"},
              {"xwidth", "m", 0.1, kNonNegative, "Width"},
              {"yheight", "m", 0.1, kNonNegative, "Height"},
              {"zdepth", "m", 0.0, kNonNegative, "Depth, centred, over which the rays start"},
              {"Emin", "meV", 0.0, kNonNegative, "Lowest energy"},
              {"Emax", "meV", 0.0, kNonNegative, "Highest energy"},
              {"E0", "meV", 0.0, kNonNegative, "Middle of the range in energy, if Emin and Emax are 0"},
              {"dE", "meV", 0.0, kNonNegative, "Half width of the range about E0"},
              {"Lmin", "angstrom", 0.0, kNonNegative, "Shortest wavelength, if no energy is given"},
              {"Lmax", "angstrom", 0.0, kNonNegative, "Longest wavelength, if no energy is given"},
              {"lambda0", "angstrom", 0.0, kNonNegative, "Middle of the range, if no other form is given"},
              {"dlambda", "angstrom", 0.0, kNonNegative, "Half width of the range about lambda0"},
              {"T1", "K", 0.0, kNonNegative, "Temperature of the first Maxwellian; 0 for a flat spectrum"},
              {"T2", "K", 0.0, kNonNegative, "Temperature of the second"},
              {"T3", "K", 0.0, kNonNegative, "Temperature of the third"},
              {"I1", "1/(s cm^2 sr)", 1.0, kNonNegative,
               "Flux of the first Maxwellian, or per angstrom if flat. If 0, the source emits 1/(4 pi) per s "
               "and "
               "sr"},
              {"I2", "1/(s cm^2 sr)", 0.0, kNonNegative, "Flux of the second"},
              {"I3", "1/(s cm^2 sr)", 0.0, kNonNegative, "Flux of the third"},
              {"flux_file", "", "NULL", kUnsupportedFile, "Table of flux against wavelength"},
              {"flux_file_perAA", "1", 0.0, kFlag, "No effect without flux_file"},
              {"flux_file_log", "1", 0.0, kFlag, "No effect without flux_file"},
              {"xdiv_file", "", "NULL", kUnsupportedFile, "Table of flux against x and its divergence"},
              {"ydiv_file", "", "NULL", kUnsupportedFile, "Table of flux against y and its divergence"},
              {"verbose", "1", 0.0, kAny, "Below 0 it switches the source off; otherwise no effect"},
              {"focus_aw", "deg", 0.0, kNonNegative, "Whole horizontal angle, in place of the rectangle"},
              {"focus_ah", "deg", 0.0, kNonNegative, "Whole vertical angle, in place of the rectangle"},
          } +
          focus_parameters(0.045, 0.12),
      .example = "dist = 2\nLmin = 1\nLmax = 9\nT1 = 40\nI1 = 1e12\n",
      .build = build_source_gen,
  };
}

}  // namespace psim
