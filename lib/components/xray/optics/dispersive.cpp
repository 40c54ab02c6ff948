// A crystal and a grating each have a flat face in the plane y = 0.
#include "kernels/xray/bragg_crystal.hpp"
#include "kernels/xray/grating.hpp"
#include "lib/components/drawing/drawing.hpp"
#include "lib/components/drawing/subject.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/xray/material.hpp"

namespace psim::xray {
namespace {

struct CubicCell {
  double atoms, structure_factor;
};

CubicCell read_cubic_cell(const Arguments& arguments, double atoms_by_density) {
  const int h = arguments.integer("h"), k = arguments.integer("k"), l = arguments.integer("l");
  const int sum = std::abs(h + k + l);
  const bool is_unmixed = (h - k) % 2 == 0 && (k - l) % 2 == 0;
  switch (arguments.integer("crystal_type")) {
    case 0:
      return {std::max(std::round(atoms_by_density), 1.0),
              std::hypot(arguments.number("structure_factor_scale_r"),
                         arguments.number("structure_factor_scale_i"))};
    case 1: return {8, !is_unmixed || sum % 4 == 2 ? 0 : sum % 2 == 1 ? std::sqrt(32.0) : 8};
    case 2: return {4, is_unmixed ? 4.0 : 0};
    case 3: return {2, sum % 2 == 0 ? 2.0 : 0};
    default:
      arguments.refuse(
          "crystal_type",
          "give 1 for diamond's structure, 2 for fcc, 3 for bcc, or 0 with the structure factor.");
  }
}

// McXtrace's table has sin(theta) / lambda in its first column, and then one column for each element.
double read_form_factor(const Arguments& arguments, int z, double sine_per_wavelength) {
  const std::string name = arguments.text("form_factors");
  const bool has_table =
      !name.empty() && (arguments.files().has(name) || name != "FormFactors.txt" || !atoms::has_xraylib());
  if (!has_table) return atoms::form_factor(z, sine_per_wavelength);
  const auto& table = arguments.read<Table>("form_factors");
  if (table.columns <= static_cast<std::size_t>(z) || table.rows() < 2)
    arguments.refuse("form_factors",
                     fmt::format("it has no column for element {}. Leave it out to use xraylib.", z));
  std::size_t row = 1;
  while (row + 1 < table.rows() && table.at(row, 0) < sine_per_wavelength) ++row;
  const double fraction =
      (sine_per_wavelength - table.at(row - 1, 0)) / (table.at(row, 0) - table.at(row - 1, 0));
  return kernel::between(table.at(row - 1, z), table.at(row, z), std::clamp(fraction, 0.0, 1.0));
}

Kernel build_bragg_crystal(Arguments& arguments) {
  Material material = read_material(arguments, "material", 0);
  require_refraction(arguments, "material", material);
  if (material.constituents.size() != 1)
    arguments.refuse("material", "the crystal must be one element. Give its symbol, such as \"Si\".");
  const atoms::Constituent element = material.constituents[0];
  const auto* known = std::ranges::find(kDiamondCrystals, element.z, &DiamondCrystal::z);
  const auto given_or_known = [&](const char* name, double DiamondCrystal::*member) {
    if (arguments.given(name)) return arguments.number(name);
    if (known == kDiamondCrystals.end())
      arguments.refuse(name, "psim knows it only for diamond, silicon and germanium. Give it.");
    return known->*member;
  };
  const double volume = given_or_known("V", &DiamondCrystal::volume);
  const CubicCell cell = read_cubic_cell(arguments, material.number_density(element) * volume);
  const double indices = length(Vector{arguments.number("h"), arguments.number("k"), arguments.number("l")});
  if (indices == 0 || (cell.structure_factor == 0 && !arguments.flag("R0")))
    arguments.object_to(
        "h", "this structure has no such reflection. Give other indices, or another crystal_type.");
  material.density *= cell.atoms / volume / material.number_density(element);

  const double sine_per_wavelength = indices / (2 * std::cbrt(volume));
  const double damping = std::exp(-given_or_known("debye_waller_B", &DiamondCrystal::debye_waller) *
                                  kernel::square(sine_per_wavelength));
  if (damping < 0.97)
    arguments.correct_mcstas("whose Bragg_crystal has two thirds of the Debye-Waller exponent");
  const double alpha = arguments.number("alpha");
  return make_kernel(kernel::BraggCrystal<double>{
      arguments.number("width") / 2, arguments.number("length") / 2,
      Vector{0, std::cos(alpha), std::sin(alpha)} * (4 * kernel::kPi * sine_per_wavelength),
      make_optical_constants(arguments, material),
      4 * kernel::kPi * kernel::kElectronRadius * cell.atoms / volume *
          (element.z - read_form_factor(arguments, element.z, sine_per_wavelength)),
      cell.structure_factor / cell.atoms * damping, arguments.number("R0")});
}

Kernel build_grating_reflect(Arguments& arguments) {
  arguments.correct_mcstas(
      "whose Grating_reflect gives an order a share that falls with the number of lines, in place of its "
      "efficiency");
  return make_kernel(kernel::ReflectionGrating<double>{
      arguments.number("xwidth") / 2, arguments.number("zdepth") / 2, 1e7 / arguments.number("rho_l"),
      arguments.number("duty_cycle"), arguments.number("R0"), arguments.number("order"),
      arguments.number("phi0") * kernel::kDegree, arguments.number("d_phi") / 2 * kernel::kDegree});
}

void draw_level_face(const draw::Subject& of, draw::Drawing& drawing) {
  const double x = of("width", "xwidth") / 2, z = of("length", "zdepth") / 2;
  drawing.outline.add_panel({{-x, 0, -z}, {x, 0, -z}, {x, 0, z}, {-x, 0, z}, {-x, 0, -z}});
}

}  // namespace

ComponentType bragg_crystal_type() {
  return {.name = "Bragg_crystal",
          .summary = "One reflection of a thick, perfect, cubic crystal that faces y",
          .parameters =
              {
                  {"length", "m", 0.05, kPositive, "Length along z"},
                  {"width", "m", 0.02, kPositive, "Width along x"},
                  {"material", "", "Si.txt", kText, "The element, or McXtrace's table of it"},
                  {"h", "1", 1.0, kInteger, "Miller index"},
                  {"k", "1", 1.0, kInteger, "Miller index"},
                  {"l", "1", 1.0, kInteger, "Miller index"},
                  {"alpha", "rad", 0.0, kAny,
                   "Asymmetry: the normal of the planes leans so far from y towards z"},
                  {"crystal_type", "1", 1.0, kInteger,
                   "1 for diamond's structure, 2 for fcc, 3 for bcc, and 0 for the next two parameters"},
                  {"structure_factor_scale_r", "1", 0.0, kAny,
                   "Real part of the cell's structure factor, in atoms"},
                  {"structure_factor_scale_i", "1", 0.0, kAny, "Its imaginary part"},
                  {"V", "AA^3", 160.1826, kPositive,
                   "Volume of the cell. If it is left out, diamond and germanium have their own"},
                  {"debye_waller_B", "AA^2", 0.4632, kNonNegative, "Debye-Waller B, likewise"},
                  {"form_factors", "", "FormFactors.txt", kText,
                   "McXtrace's table of form factors; xraylib stands in for it"},
                  {"R0", "1", 0.0, kFraction, "Unless 0, the reflectivity at every angle"},
              },
          .example = "material = \"Si\"\n",
          .build = build_bragg_crystal,
          .role = Role::kReflector,
          .outline = draw_level_face};
}

ComponentType grating_reflect_type() {
  return {
      .name = "Grating_reflect",
      .summary = "A plane grating that faces y, with its lines along x",
      .parameters =
          {
              {"xwidth", "m", 0.136, kPositive, "Width"},
              {"zdepth", "m", 0.015, kPositive, "Length"},
              {"rho_l", "1/mm", 800.0, kPositive, "Density of the lines"},
              not_in_mcstas({"duty_cycle", "1", 1.0 / 3, kFraction, "Share of the period that reflects"}),
              {"R0", "1", 1.0, kFraction, "Reflectivity of that share"},
              {"order", "1", 0.0, kAny,
               "The order that gets rays. A positive one leaves more steeply than the reflection"},
              {"phi0", "deg", 0.0, kAny,
               "Unless 0, the glancing angle about which orders get rays, in place of order"},
              {"d_phi", "deg", 1.0, kNonNegative, "Other orders get rays within this full range of angles"},
              {"verbose", "1", 0.0, kAny, "No effect"},
          },
      .example = "order = 1\n",
      .build = build_grating_reflect,
      .outputs = {"diffraction_order"},
      .role = Role::kReflector,
      .outline = draw_level_face};
}

}  // namespace psim::xray
