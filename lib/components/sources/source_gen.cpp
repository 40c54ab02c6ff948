#include "lib/components/make_kernel.hpp"
#include "lib/components/sources/measured.hpp"
#include "lib/components/sources/parts.hpp"

namespace psim {
namespace {

// Source_gen has four ways to give its range.
struct RangeForm {
  const char *first, *second;
  bool in_energy, is_centred;
};

// The forms are in order of precedence.
constexpr RangeForm kRangeForms[] = {{"Emin", "Emax", true, false},
                                     {"E0", "dE", true, true},
                                     {"Lmin", "Lmax", false, false},
                                     {"lambda0", "dlambda", false, true}};

bool is_in_use(const RangeForm& form, const Arguments& arguments) {
  return arguments.flag(form.first) || arguments.flag(form.second);
}

const RangeForm& source_gen_range_form(const Arguments& arguments) {
  const RangeForm* chosen = nullptr;
  for (const RangeForm& form : kRangeForms) {
    if (!is_in_use(form, arguments)) continue;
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

// Returns the shortest and longest wavelength.
std::pair<double, double> source_gen_range(const Arguments& arguments) {
  constexpr double kEnergyTimesWavelength2 = 81.81;  // This is in meV angstrom^2, rounded as in McStas.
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

// Returns a flat spectrum over the part of the table that is in the range. The table then gives it its shape.
kernel::ThermalSpectrum<double> source_gen_spectrum(const Arguments& arguments, double area,
                                                    const kernel::Points<double>& table) {
  double shortest = std::max(table.first, 0.0), longest = table.last;
  if (std::ranges::any_of(kRangeForms, [&](const RangeForm& form) { return is_in_use(form, arguments); })) {
    const auto [low, high] = source_gen_range(arguments);
    const std::string mismatch = fmt::format(
        "the range is {:g} to {:g} angstrom, but flux_file has {:g} to {:g}", low, high, shortest, longest);
    if (low >= longest || high <= shortest) arguments.refuse(mismatch + ". Make them overlap.");
    if (low < shortest || high > longest) arguments.warn(mismatch + ". No ray is made beyond the table.");
    if (low == high) arguments.warn("the range has no width, and so no intensity. Widen it.");
    if (!arguments.flag("flux_file_perAA") && (low > shortest || high < longest))
      arguments.correct_mcstas(
          "which raises the flux of a flux_file per row where the range is narrower than the table");
    shortest = std::max(shortest, low);
    longest = std::min(longest, high);
  }
  // As in McStas, I1 scales the table unless it belongs to a Maxwellian.
  if (arguments.flag("T1"))
    arguments.warn("flux_file replaces the Maxwellians, so T1 and I1 have no effect.");
  const double scale = arguments.flag("I1") && !arguments.flag("T1") ? arguments.number("I1") : 1;
  return {shortest, longest - shortest, scale * area * (longest - shortest), {}};
}

// The two sizes stand in for an xwidth or a yheight of 0.
kernel::EmittingFace<double> source_gen_face(const Arguments& arguments, double width, double height) {
  const double radius = arguments.number("radius");
  kernel::EmittingFace<double> face = radius > 0 ? kernel::EmittingFace<double>{0, 0, radius, 0}
                                                 : read_rectangular_face(arguments, width, height);
  face.depth = arguments.number("zdepth");
  return face;
}

Kernel build_source_gen(Arguments& arguments) {
  const PhaseSpace horizontal = read_phase_space(arguments, "xdiv_file");
  const PhaseSpace vertical = read_phase_space(arguments, "ydiv_file");
  const MeasuredFlux flux =
      arguments.text("flux_file").empty() ? MeasuredFlux{} : read_measured_flux(arguments);
  kernel::GeneralSource<double> source{};
  source.is_on = arguments.number("verbose") >= 0;
  source.face = source_gen_face(arguments, horizontal.width, vertical.width);
  source.is_angular = arguments.number("focus_aw") > 0 || arguments.number("focus_ah") > 0;
  if (source.is_angular) {
    source.angles = read_angular_focus(arguments);
  } else if (source.is_on) {
    source.rectangle = read_rectangle_focus(arguments, read_focus_centre_on_axis(arguments));
    if (arguments.flag("zdepth"))
      arguments.correct_mcstas("whose Source_gen aims from z = 0, wherever in zdepth a ray starts");
  }
  const double area = face_area(source.face);
  source.spectrum = flux.curve.exists() ? source_gen_spectrum(arguments, area, flux.curve.x)
                                        : source_gen_spectrum(arguments, area);
  if (arguments.may_name_file("flux_file") || arguments.may_name_file("xdiv_file") ||
      arguments.may_name_file("ydiv_file")) {
    kernel::MeasuredSource<double> measured{source, flux.curve, flux.is_logarithm, horizontal.shares,
                                            vertical.shares};
    keep_total_intensity(measured, arguments);
    return make_kernel(measured);
  }
  return make_kernel(source);
}

}  // namespace

ComponentType source_gen_type() {
  const ParameterTypes own = {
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
      {"flux_file", "", "NULL", kFile, "Table of flux against wavelength, which I1 scales"},
      {"flux_file_perAA", "1", 0.0, kFlag, "The table's flux is per angstrom; otherwise per row"},
      {"flux_file_log", "1", 0.0, kFlag, "Interpolate the logarithm of the table's flux"},
      {"xdiv_file", "", "NULL", kFile, "Table of flux against x and its divergence"},
      {"ydiv_file", "", "NULL", kFile, "Table of flux against y and its divergence"},
      {"verbose", "1", 0.0, kAny, "Below 0 it switches the source off; otherwise no effect"},
      {"focus_aw", "deg", 0.0, kNonNegative, "Whole horizontal angle, in place of the rectangle"},
      {"focus_ah", "deg", 0.0, kNonNegative, "Whole vertical angle, in place of the rectangle"},
  };
  return {
      .name = "Source_gen",
      .summary = "A source with a flat, Maxwellian or tabulated spectrum, aimed at a rectangle or by angles",
      .parameters = own + focus_parameters(0.045, 0.12),
      .example = "dist = 2\nLmin = 1\nLmax = 9\nT1 = 40\nI1 = 1e12\n",
      .build = build_source_gen,
      .role = Role::kSource,
      .outline = draw::round_face,
  };
}

}  // namespace psim
