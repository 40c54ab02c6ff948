// A powder and a crystal have the reflections of their twins for neutrons, and a material that attenuates.
#include "kernels/diffraction/single_crystal.hpp"
#include "lib/components/diffraction/cif_material.hpp"
#include "lib/components/diffraction/debye_lines.hpp"
#include "lib/components/diffraction/listed_search.hpp"
#include "lib/components/diffraction/photon_reflections.hpp"
#include "lib/components/diffraction/powder.hpp"
#include "lib/components/diffraction/single_crystal.hpp"
#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/shape.hpp"
#include "lib/components/samples/transport.hpp"
#include "lib/components/xray/samples/atomic_scattering.hpp"
#include "lib/components/xray/twin.hpp"
#include "lib/data/lookup.hpp"

namespace psim::xray {
namespace {

// A material that is left out is that of the reflections. One that is given as "" or "NULL" does not
// attenuate.
Material read_crystal_medium(const Arguments& arguments, std::string_view parameter) {
  const double density =
      arguments.flag("density") ? arguments.number("density") : density_of_crystal(arguments, "reflections");
  if (arguments.given(parameter) || arguments.text("reflections").empty())
    return read_material(arguments, parameter, density);
  Material material = material_of_crystal(arguments, "reflections");
  if (density > 0) material.density = density;
  if (material.exists() && material.density > 0) return material;
  arguments.object_to(
      "reflections",
      fmt::format(
          "this file does not say what the crystal is made of, so it absorbs nothing. Give {} and density.",
          parameter));
  return {};
}

// psim has C.cif, Si.cif and Ge.cif for a user who has no such files.
void supply_known_structure(const Arguments& arguments) {
  const std::string name = arguments.text("reflections");
  for (const DiamondCrystal& crystal : kDiamondCrystals) {
    if (name != fmt::format("{}.cif", crystal.symbol) || arguments.files().has(name)) continue;
    arguments.files().add(name, fmt::format(R"(data_{0}
_space_group_name_H-M_alt 'F d -3 m :2'
_cell_length_a {1} _cell_length_b {1} _cell_length_c {1}
_cell_angle_alpha 90 _cell_angle_beta 90 _cell_angle_gamma 90
loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z _atom_site_B_iso_or_equiv
{0}1 0.125 0.125 0.125 {2}
)",
                                            crystal.symbol, std::cbrt(crystal.volume), crystal.debye_waller));
  }
}

// A list's structure factors are taken as they are.
kernel::Dispersion<double> read_dispersion(const Arguments& arguments) {
  if (!is_cif(arguments.text("reflections"))) return {};
  const PhotonReflections& reflections = read_photon_reflections(arguments);
  // The largest cell has no reflection below 6 eV.
  const std::vector<double> energies = energy_grid(material_of_crystal(arguments, "reflections"), 0.006, 200);
  std::vector<kernel::ComplexFactor<double>> corrections;
  for (const double energy : energies) {
    for (const int z : reflections.elements) {
      const atoms::ScatteringFactors factors = atoms::scattering_factors(z, energy);
      corrections.push_back({factors.f1 - z, factors.f2});
    }
  }
  Pools& pools = arguments.pools();
  return {static_cast<int>(reflections.elements.size()), make_points(pools, energies), pools.add(corrections),
          pools.add(reflections.amplitudes)};
}

void note_unit_of_lists(const Arguments& arguments) {
  arguments.correct_mcstas(
      "which takes a list's |F|^2 for barn or fm^2 where it counts electrons, and has another polarisation "
      "factor or none");
}

Kernel build_powder_n(Arguments& arguments) {
  note_unit_of_lists(arguments);
  supply_known_structure(arguments);
  const Body body = read_body(arguments, CylinderEnds::kOpen);
  const DiffractingMaterial<PowderLine> crystal = read_powder_material(arguments);
  const double volume = parameter_or_header(arguments, "Vc", crystal.header.cell_volume),
               packing = arguments.number("pack");
  if (volume == 0 && !crystal.reflections.empty()) arguments.refuse("Vc", "the cell has no volume. Give it.");
  Material material = read_crystal_medium(arguments, "material"), atoms;
  if (material.exists() && atoms::has_xraylib()) {
    // The header of a compound's table may name only its first element.
    if (material.table != nullptr && !arguments.text("reflections").empty())
      atoms = material_of_crystal(arguments, "reflections");
    if (!atoms.exists()) atoms = material;
  }
  atoms.density = material.density *= packing;

  // As in McXtrace, no outcome goes without rays.
  const double transmitted = arguments.number_or("p_transmit", 0.01),
               incoherent = arguments.number_or("p_inc", 0.01);
  const double coherent = arguments.number_or("p_interact", std::max(1 - transmitted - incoherent, 0.01));
  const double sin_half_height = std::sin(read_focus_angle(arguments, "d_phi", 180) / 2);
  const bool flipped = arguments.flag("focus_flip");
  const kernel::Aim<double> aim{sin_half_height > 0 ? kernel::AimShape::kBand : kernel::AimShape::kAnywhere,
                                {0, 0, 1},
                                flipped ? Vector{1, 0, 0} : Vector{0, 1, 0},
                                2 * kernel::kPi,
                                sin_half_height};
  const LineSettings settings{arguments.number("DW"), read_spacing_spread(arguments, crystal.header)};
  const kernel::Dispersion<double> dispersion = read_dispersion(arguments);
  const auto make_lines = dispersion.element_count > 0 ? make_each_debye_line : make_debye_lines;
  return make_sample_kernel<kernel::XrayPowder>(
      {body.shape, (coherent + incoherent) / (coherent + incoherent + transmitted), 1, {body.mesh}},
      arguments, make_atomic_scattering(arguments, material, atoms, {.compton = true}),
      make_lines(arguments.pools(), adjusted_lines(crystal, settings), volume > 0 ? volume : 1, packing),
      dispersion, kernel::ConeFocus<double>{sin_half_height, 0, flipped, {}},
      std::sin(read_focus_angle(arguments, "d_theta", 360) / 4), aim, incoherent / (coherent + incoherent));
}

template <class T, class Body>
using PhotonCrystal = kernel::SingleCrystal<T, Body, kernel::Fixed<true>>;

Kernel build_single_crystal(Arguments& arguments) {
  note_unit_of_lists(arguments);
  supply_known_structure(arguments);
  if (arguments.integer("order") < 0)
    arguments.refuse("order", "it must not be negative. Give a number of scatterings, or 0.");
  const Body body = read_solid_body(arguments);
  const CrystalMaterial crystal = read_crystal_material(arguments);
  const IndexedLattice filed = read_lattice(arguments, crystal, 1);
  kernel::CrystalLaw<double> law = read_crystal_law(arguments, crystal, filed, 0);
  law.dispersion = {read_dispersion(arguments), arguments.pools().add(filed.reflections)};
  law.incoherent =
      macroscopic_cross_section(std::max(arguments.number("sigma_inc"), 0.0), volume_of(crystal.cell.direct));
  law.material = make_optical_constants(arguments, read_crystal_medium(arguments, "material_datafile"));
  const kernel::Transport<double, kernel::MeshBody> transport{
      body.shape, 0, arguments.integer("order"), {body.mesh}};
  if (arguments.may_name_file("geometry"))
    return make_kernel_with_lists(PhotonCrystal<double, kernel::MeshBody>{transport, law});
  return make_kernel_with_lists(
      PhotonCrystal<double, kernel::PlainBody>{{body.shape, 0, transport.max_order}, law});
}

constexpr ParameterType kElectronUnits{"barns", "1", 0.0, kAny, "No effect: a list's F counts electrons"};
constexpr ParameterType kCrystalDensity{
    "density", "g/cm^3", 0.0, kNonNegative,
    "Density of that material; 0 for the crystal's or the material's own"};

}  // namespace

ComponentType powder_n_type() {
  ComponentType type = twin_of(
      "PowderN",
      {{"reflections", "", "", kFile, "CIF file, or a list of powder lines"},
       kElectronUnits,
       {"material", "", "", kText,
        "Formula or table of what attenuates; if left out, that of the reflections"},
       kCrystalDensity,
       {"p_interact", "1", 0.0, kNonNegative,
        "Share of the rays for Bragg scattering; 0 for what the other two leave"},
       {"p_inc", "1", 0.1, kNonNegative, "Share of the rays for Compton scattering"},
       {"d_theta", "deg", 360.0, kAny, "Only lines up to a scattering angle of half of this get rays"},
       {"weight", "g/mol", 0.0, kAny, "No effect"},
       {"nb_atoms", "1", 1.0, kAny, "No effect"},
       {"mat_format", "", kUnset, kList, "Columns of the material's table", kLeftOut}},
      {"sigma_abs", "sigma_inc", "Strain", "order", "d_omega", "tth_sign", "target_index"});
  type.summary = "A powder with many lines, Compton scattering and absorption; it scatters once";
  type.example = "radius = 0.0005\nyheight = 0.01\nreflections = \"Si.cif\"\n";
  type.build = build_powder_n;
  type.outputs = {"type", "itype", "dq"};
  type.extend_names = {{"line_info.type", "type"}, {"line_info.dq", "dq"}};
  return type;
}

ComponentType single_crystal_type() {
  ComponentType type =
      twin_of("Single_crystal",
              {{"reflections", "", "", kFile, "CIF file, or a list of h, k, l and |F|^2"},
               kElectronUnits,
               {"material_datafile", "", "", kText,
                "Formula or table of what attenuates; if left out, that of the reflections"},
               not_in_mcstas(kCrystalDensity),
               {"sigma_inc", "barn", 0.0, kAny, "Elastic scattering in all directions by a cell"},
               {.name = "order",
                .unit = "1",
                .default_value = 0.0,
                .domain = kInteger,
                .doc = "Most scatterings of one ray; 0 for no limit",
                .mcstas_default = 1},
               {"surf_size", "1", 0.0, kInteger, "Points of a surface's truncation rod", kLeftOut},
               {"surf_k", "", kUnset, kList, "Their wave vectors", kLeftOut},
               {"surf_FT2", "", kUnset, kList, "Their intensities", kLeftOut},
               {"surf_dir", "", kUnset, kList, "The surface's normal", kLeftOut}},
              {"sigma_abs", "extra_order", "PG"});
  type.summary = "A mosaic crystal with many reflections, extinction and absorption";
  type.example = "radius = 0.0005\nmosaic = 5\nreflections = \"Si.cif\"\n";
  type.build = build_single_crystal;
  return type;
}

}  // namespace psim::xray
