#include "lib/components/diffraction/powder.hpp"

#include "lib/components/diffraction/debye_lines.hpp"
#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/shape.hpp"
#include "lib/components/samples/transport.hpp"

namespace psim {
namespace {

using kernel::kPi;

double sin_half_focus_height(const Arguments& arguments) {
  return std::sin(read_focus_angle(arguments, "d_phi", 180) / 2);
}

LineSettings read_line_settings(const Arguments& arguments, const MaterialHeader& header) {
  if (arguments.number("Strain") >= 1e6) {
    arguments.refuse("Strain", "it is in parts per million, and must be below 1e6.");
  }
  return {arguments.number("DW"), read_spacing_spread(arguments, header), arguments.number("Strain") * 1e-6};
}

}  // namespace

double read_formula_units(const Arguments& arguments, const MaterialHeader& header) {
  return arguments.number("nb_atoms") > 1 ? arguments.number("nb_atoms")
                                          : std::max(header.formula_units, 1.0);
}

double read_cell_volume(const Arguments& arguments, const MaterialHeader& header) {
  if (arguments.flag("Vc") || header.cell_volume > 0) {
    if (arguments.flag("density") || arguments.flag("weight"))
      arguments.warn(
          "the cell's volume is known, so density and weight have no effect. Use the packing factor.");
    return parameter_or_header(arguments, "Vc", header.cell_volume);
  }
  const double density = parameter_or_header(arguments, "density", header.density);
  const double molar_mass = parameter_or_header(arguments, "weight", header.molar_mass);
  return density > 0 ? read_formula_units(arguments, header) * volume_of_formula_unit(density, molar_mass)
                     : 0;
}

kernel::DebyeLines<double> read_debye_lines(const Arguments& arguments,
                                            const DiffractingMaterial<PowderLine>& material,
                                            double cell_volume, double packing) {
  return make_debye_lines(arguments.pools(),
                          adjusted_lines(material, read_line_settings(arguments, material.header)),
                          cell_volume, packing);
}

namespace {

// As in McStas, no outcome goes without rays.
kernel::PowderShares<double> read_powder_shares(const Arguments& arguments) {
  const auto share = [&](std::string_view name) { return arguments.number_or(name, 0.01); };
  const double sum = share("p_transmit") + share("p_inc") + share("p_interact");
  return {share("p_transmit") / sum, share("p_inc") / sum, share("p_interact") / sum};
}

void read_powder_focus(const Arguments& arguments, kernel::PowderLaw<double>& law) {
  const Vector target = arguments.target_by_index("target_index");
  const bool has_target = length(target) > 1e-12;
  if (arguments.flag("target_index") && !has_target) {
    arguments.warn(
        "target_index has no effect, since that component is at the sample. Aim at one further away.");
  }
  const Vector towards = has_target ? normalized(target) : Vector{};
  const double sign = arguments.number("tth_sign");
  const double sin_half_height = sin_half_focus_height(arguments);
  law.focus = {sin_half_height, sign == 0 ? 0 : sign > 0 ? 1 : -1, arguments.flag("focus_flip"), towards};
  if (arguments.flag("d_phi")) {
    const double width = arguments.flag("d_omega") ? read_focus_angle(arguments, "d_omega", 360) : 2 * kPi;
    law.aim = {kernel::AimShape::kBand, has_target ? towards : Vector{0, 0, 1},
               arguments.placement().rotation(Vector{0, 1, 0}), width, sin_half_height};
  } else if (arguments.flag("d_omega") || arguments.flag("tth_sign") || arguments.flag("focus_flip")) {
    arguments.warn(
        "d_omega, tth_sign and focus_flip have no effect while d_phi is 0. Give the focus a height.");
  }
}

Kernel build_powder_n(Arguments& arguments) {
  Body body = read_body(arguments, CylinderEnds::kOpen);
  const DiffractingMaterial<PowderLine> material = read_powder_material(arguments);
  const MaterialHeader& header = material.header;
  const double cell_volume = read_cell_volume(arguments, header);
  kernel::PowderLaw<double> law{.bragg_attenuates = arguments.flag("order"),
                                .shares = read_powder_shares(arguments)};
  read_powder_focus(arguments, law);
  if (body.shape.hollow)
    arguments.correct_mcstas("whose hollow PowderN attenuates some rays along the wrong path");
  if (cell_volume > 0) {
    const double packing = arguments.number("pack") * material.packing;
    const auto per_metre = [&](std::string_view name, double from_header) {
      return packing * macroscopic_cross_section(read_formula_units(arguments, header) *
                                                     parameter_or_header(arguments, name, from_header),
                                                 cell_volume);
    };
    law.lines = read_debye_lines(arguments, material, cell_volume, packing);
    law.incoherent = per_metre("sigma_inc", header.incoherent);
    law.absorption_rate = per_metre("sigma_abs", header.absorption) * kernel::kThermalSpeed;
  } else {
    // An instrument takes its sample out by naming no list.
    if (!material.reflections.empty() || arguments.flag("sigma_abs") || arguments.flag("sigma_inc")) {
      arguments.object_to(
          "Vc", "the cell has no volume, so the powder does nothing. Give Vc, or density and weight.");
    }
    body.shape = {};
  }
  return make_sample_kernel<kernel::Powder>({body.shape, 0, 1, {body.mesh}}, arguments, law);
}

// Unlike other samples, this is a cylinder whenever it has a radius, and it has one by default.
kernel::Shape<double> read_powder1_shape(const Arguments& arguments) {
  const double radius = arguments.number("radius");
  const Vector half = read_sides(arguments) * 0.5;
  if (radius > 0) {
    if (half.x > 0 || half.z > 0)
      arguments.warn("xwidth and zdepth have no effect on a cylinder. Give radius = 0 for a box.");
    return {kernel::SampleForm::kCylinder, false, false, {radius, half.y, radius}};
  }
  if (half.x == 0 || half.z == 0)
    arguments.refuse("the sample has no volume. Give radius, or xwidth and zdepth.");
  return {kernel::SampleForm::kBox, false, false, half};
}

Kernel build_powder1(Arguments& arguments) {
  arguments.neglect_gravity("within the sample");
  const double q = arguments.flag("d") ? 2 * kPi / arguments.number("d") : arguments.number("q");
  if (q == 0) arguments.refuse("q", "the line has no position. Give a positive q or d.");
  const PowderLine line{q, arguments.number("j"), arguments.number("F2") * arguments.number("DW")};
  const double cell_volume = arguments.number("Vc");
  const double packing = arguments.number("pack");
  const double scattered = forced_share(arguments);
  const kernel::PowderLaw<double> law{
      .lines = make_debye_lines(arguments.pools(), {line}, cell_volume, packing),
      .focus = {sin_half_focus_height(arguments), 0, false, {1, 0, 0}},
      .absorption_rate = packing * macroscopic_cross_section(arguments.number("sigma_abs"), cell_volume) *
                         kernel::kThermalSpeed,
      .bragg_attenuates = true,
      .shares = {1 - scattered, 0, scattered},
  };
  return make_kernel(kernel::Powder<double, kernel::PlainBody>{{read_powder1_shape(arguments), 0, 1}, law});
}

constexpr ParameterType kFocusHeight{
    "d_phi", "deg", 0.0, kAny,
    "Full height of the band about the x-z plane into which rays are sent; 0 for all directions"};

}  // namespace

ComponentType powder_n_type() {
  const ParameterTypes own = {
      {"thickness", "m", 0.0, kAny,
       "Wall of a hollow sample, open-ended if a cylinder; if negative, the sizes are the cavity's"},
      kConcentricParameter,
      {"reflections", "", "", kFile, "List of powder lines, or an NCrystal material such as Al_sg225.ncmat"},
      {"format", "", kUnset, kList,
       "Columns of j, d, F2, DW, Dd, 1/2d, q, F and strain, where the list's header names none"},
      {"barns", "1", 1.0, kFlag,
       "1 if the list's |F|^2 is in barn, 0 for fm^2. If it is left out, the list's header decides"},
      kPackingParameter,
      {"Vc", "AA^3", 0.0, kAny, "Volume of a unit cell; 0 for the list's"},
      {"density", "g/cm^3", 0.0, kNonNegative,
       "With weight, gives the cell's volume where there is no Vc; 0 for the list's"},
      {"weight", "g/mol", 0.0, kNonNegative, "Molar mass of a formula unit; 0 for the list's"},
      {"nb_atoms", "1", 1.0, kNonNegative, "Formula units in a cell; up to 1 for the list's"},
      kAbsorptionParameter,
      kIncoherentParameter,
      {"DW", "1", 0.0, kAny,
       "Debye-Waller factor of lines that have none of their own; 0 for the header's, or 1"},
      {"delta_d_d", "1", 0.0, kAny,
       "Relative standard deviation of d, for lines that have none; negative for the header's"},
      {"Strain", "ppm", 0.0, kAny, "Relative increase of every d; 0 for the list's"},
      {"order", "1", 1.0, kInteger, "1 if Bragg scattering attenuates the beam, 0 if not"},
      {"p_interact", "1", 0.8, kNonNegative,
       "Share of the rays for Bragg scattering. The three shares are scaled to a sum of 1, and 0 counts as "
       "0.01"},
      {"p_inc", "1", 0.1, kNonNegative, "Share of the rays for incoherent scattering"},
      {"p_transmit", "1", 0.1, kNonNegative, "Share of the rays for the direct beam"},
      kFocusHeight,
      {"d_omega", "deg", 0.0, kAny,
       "Full width of that band about the target, for incoherent scattering; 0 for all round"},
      {"tth_sign", "1", 0.0, kAny,
       "With d_phi: positive to diffract only towards x or the target, negative only away"},
      {"focus_flip", "1", 0.0, kFlag, "With d_phi: diffract about the y-z plane instead"},
      {"target_index", "1", 0.0, kInteger,
       "With d_phi: the band passes through the component so many places further on"},
  };
  return {
      .name = "PowderN",
      .summary = "A powder with many lines, incoherent scattering and absorption; it scatters once",
      .parameters = solid_parameters() + own,
      .example = "radius = 0.005\nyheight = 0.03\nreflections = \"Al_sg225.ncmat\"\n",
      .build = build_powder_n,
      .outputs = {"type", "itype", "neutrontype", "dq", "lfree"},
      .role = Role::kSample,
      .outline = draw::body,
  };
}

ComponentType powder1_type() {
  return {
      .name = "Powder1",
      .summary = "A powder with one line, into which it scatters rays once",
      .parameters =
          {
              {"radius", "m", 0.01, kNonNegative, "Radius of a cylinder along y; 0 for a box"},
              {"yheight", "m", 0.05, kPositive, "Height of the cylinder or box"},
              {"xwidth", "m", 0.0, kNonNegative, "Width of a box"},
              {"zdepth", "m", 0.0, kNonNegative, "Depth of a box"},
              {"q", "1/AA", 1.8049, kNonNegative, "Momentum transfer of the line"},
              {"d", "AA", 0.0, kNonNegative, "Spacing of the planes, in place of q"},
              kFocusHeight,
              kPackingParameter,
              {"j", "1", 6.0, kNonNegative, "Multiplicity of the line"},
              {"DW", "1", 1.0, kNonNegative, "Debye-Waller factor"},
              {"F2", "barn", 56.8, kNonNegative, "Square of the structure factor"},
              {"Vc", "AA^3", 85.0054, kPositive, "Volume of a unit cell"},
              {"sigma_abs", "barn", 0.463, kNonNegative, "Absorption by a unit cell at 2200 m/s"},
          },
      .build = build_powder1,
      .role = Role::kSample,
      .outline = draw::round_body,
  };
}

}  // namespace psim
