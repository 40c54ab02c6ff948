// Each process reads the parameters of its plain sample, less those for the shape and the absorption.
#include "lib/components/diffraction/material.hpp"
#include "lib/components/diffraction/powder.hpp"
#include "lib/components/diffraction/single_crystal.hpp"
#include "lib/components/inelastic/phonon_simple.hpp"
#include "lib/components/inelastic/sqw_material.hpp"
#include "lib/components/ncrystal/isotropic.hpp"
#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/transport.hpp"
#include "lib/components/volumes/materials.hpp"

namespace psim {
namespace volumes {
namespace {

constexpr ParameterType kPackingFactor{"packing_factor", "1", 1.0, kNonNegative, "Factor for the density"};
constexpr ParameterType kCellVolume{"unit_cell_volume", "AA^3", 13.8, kPositive, "Volume of a unit cell"};
constexpr ParameterType kCellCrossSection{"sigma", "barn", 5.08, kNonNegative,
                                          "Scattering cross-section of a unit cell"};

void declare_process(const Arguments& arguments, unsigned law, int offset, double fraction,
                     double absorption_rate = 0) {
  std::vector<DeclaredProcess>& all = declarations_of(arguments).processes;
  // The parts of one component share a number.
  const int number =
      static_cast<int>(std::ranges::find(all, arguments.name(), &DeclaredProcess::name) - all.begin());
  const bool is_oriented =
      (law & (kernel::kCrystalProcess | kernel::kPhononProcess | kernel::kLibraryProcess)) != 0;
  all.push_back({arguments.name(), {law, offset, number, fraction}, !is_oriented, absorption_rate});
}

template <class Law>
void declare_law(const Arguments& arguments, unsigned law, const Law& record, double absorption_rate = 0) {
  declare_process(arguments, law, add_record(arguments.pools(), record),
                  arguments.number("interact_fraction"), absorption_rate);
}

ComponentType process_type(ComponentType type, std::function<void(Arguments&)> declare) {
  type.parameters.push_back(
      {"interact_fraction", "1", -1.0, kAny,
       "Share of a material's first scatterings that it gets; -1 for its natural share"});
  return declaring_type(std::move(type), std::move(declare));
}

// Returns the parameters of another type that have these names.
ParameterTypes taken_from(const ParameterTypes& all, std::initializer_list<std::string_view> names) {
  ParameterTypes taken = all;
  std::erase_if(taken, [&](const ParameterType& one) { return std::ranges::count(names, one.name) == 0; });
  return taken;
}

// In McStas a material has all the absorption, and incoherent scattering is a process of its own.
ParameterType none_by_default(ParameterType cross_section) {
  cross_section.default_value = -1.0;
  return not_in_mcstas(cross_section);
}

double cross_section_of_cells(const Arguments& arguments) {
  return arguments.number("packing_factor") *
         macroscopic_cross_section(arguments.number("sigma"), arguments.number("unit_cell_volume"));
}

// As in McStas, the process's own rotation from the absolute frame turns the lattice within each volume.
Rotation lattice_axes(const Arguments& arguments, const Rotation& axes) {
  const Rotation back = arguments.placement().rotation.inverse();
  return {back(axes.x), back(axes.y), back(axes.z)};
}

// `per_barn` is the attenuation in 1/m that one barn in each formula unit gives.
template <class Law>
void declare_with_cross_sections(const Arguments& arguments, unsigned law, const Law& record,
                                 const MaterialHeader& header, double per_barn) {
  declare_law(
      arguments, law, record,
      per_barn * parameter_or_header(arguments, "sigma_abs", header.absorption) * kernel::kThermalSpeed);
  if (arguments.number("sigma_inc") < 0) return;
  declare_law(arguments, kernel::kIncoherentProcess,
              kernel::IncoherentProcess<double>{
                  per_barn * parameter_or_header(arguments, "sigma_inc", header.incoherent)});
}

void declare_powder(Arguments& arguments) {
  const DiffractingMaterial<PowderLine> material = read_powder_material(arguments);
  const double cell_volume = read_cell_volume(arguments, material.header);
  if (cell_volume == 0 && !material.reflections.empty())
    arguments.refuse("Vc", "the cell has no volume. Give Vc, or density and weight.");
  const double packing = arguments.number("packing_factor") * material.packing;
  const kernel::PowderProcess<double> powder{read_debye_lines(arguments, material, cell_volume, packing),
                                             std::sin(read_focus_angle(arguments, "d_phi", 180) / 2)};
  const double units = packing * read_formula_units(arguments, material.header);
  declare_with_cross_sections(arguments, kernel::kPowderProcess, powder, material.header,
                              cell_volume > 0 ? macroscopic_cross_section(units, cell_volume) : 0);
}

void declare_crystal(Arguments& arguments) {
  const CrystalMaterial material = read_crystal_material(arguments);
  const IndexedLattice filed = read_lattice(arguments, material, arguments.number("packing_factor"));
  const double units =
      arguments.number("packing_factor") * material.packing * std::max(material.header.formula_units, 1.0);
  declare_with_cross_sections(
      arguments, kernel::kCrystalProcess,
      kernel::CrystalProcess<double>{filed.lattice, lattice_axes(arguments, filed.axes)}, material.header,
      macroscopic_cross_section(units, volume_of(material.cell.direct)));
}

// The approximate total is the bound cross-section times the exponent of Debye and Waller's factor, for a
// Debye solid and the mean square of the transfer.
void declare_phonons(Arguments& arguments) {
  constexpr int kSteps = 50;
  const double atom_volume = arguments.number("unit_cell_volume") / arguments.number("packing_factor");
  const kernel::PhononLaw<double> law = read_phonon_law(arguments, atom_volume, 0, kSteps, kSteps);
  const double highest = std::max(std::sqrt(law.dispersion.highest2()), 1e-6);
  const double bound = 4 * kernel::kPi * law.strength * arguments.number("M");
  const double exponent_per_energy =
      2 / arguments.number("M") * (1.5 + 6 / (law.inverse_kt * highest)) / highest;
  arguments.correct_mcstas(
      "whose PhononSimple_process attenuates each ray by the rate into one random direction");
  declare_law(arguments, kernel::kPhononProcess,
              kernel::PhononProcess<double>{
                  law, lattice_axes(arguments, Placement{}.rotation), bound * exponent_per_energy, bound,
                  arguments.flag("longitudinal") ? 1.0 : 0.0, arguments.flag("transverse") ? 1.0 : 0.0});
}

}  // namespace

double declare_ncrystal_process(Arguments& arguments, std::string_view parameter, double fraction) {
  if (const auto tables = ncrystal::tabulate_material(arguments, parameter, arguments.text(parameter))) {
    declare_process(arguments, kernel::kTabulatedProcess,
                    add_record(arguments.pools(), kernel::TabulatedProcess<double>{*tables}), fraction);
    return tables->absorption_rate;
  }
  Media& media = declarations_of(arguments).media;
  declare_process(arguments, kernel::kLibraryProcess, static_cast<int>(media.size()), fraction);
  media.push_back(ncrystal::read_medium(arguments, parameter));
  const auto sampler = media.back()->sampler([] { return 0.5; });
  return sampler->attenuation({0, 0, kernel::kThermalSpeed}).absorption * kernel::kThermalSpeed;
}

}  // namespace volumes

ComponentType incoherent_process_type() {
  const ParameterTypes quasielastic = {
      {"f_QE", "1", 0.0, kFraction, "Share of the scattering that is quasielastic"},
      {"gamma", "meV", 0.0, kNonNegative, "Half width at half maximum of the quasielastic Lorentzian"},
  };
  return volumes::process_type(
      {.name = "Incoherent_process",
       .summary = "Isotropic scattering, elastic or quasielastic, for a material",
       .parameters =
           ParameterTypes{volumes::kCellCrossSection, volumes::kCellVolume, volumes::kPackingFactor} +
           quasielastic},
      [](Arguments& arguments) {
        volumes::declare_law(
            arguments, kernel::kIncoherentProcess,
            kernel::IncoherentProcess<double>{volumes::cross_section_of_cells(arguments),
                                              {0, 0, arguments.number("f_QE"), arguments.number("gamma")}});
      });
}

ComponentType non_process_type() {
  return volumes::process_type(
      {.name = "Non_process",
       .summary = "Scatterings that change nothing, for a material; loggers then show where the beam goes",
       .parameters = {volumes::kCellCrossSection, volumes::kCellVolume, volumes::kPackingFactor}},
      [](Arguments& arguments) {
        volumes::declare_law(arguments, kernel::kNullProcess,
                             kernel::NullProcess<double>{volumes::cross_section_of_cells(arguments)});
      });
}

ComponentType powder_process_type() {
  const ParameterTypes shared = volumes::taken_from(
      powder_n_type().parameters,
      {"reflections", "format", "barns", "Vc", "density", "weight", "nb_atoms", "DW", "delta_d_d", "Strain"});
  const ParameterTypes own = {
      {"d_phi", "deg", 0.0, kAny,
       "Full height of the level band into which rays are aimed; 0 for all directions"},
      volumes::kPackingFactor,
      volumes::none_by_default(kAbsorptionParameter),
      volumes::none_by_default(kIncoherentParameter)};
  return volumes::process_type({.name = "Powder_process",
                                .summary = "The Bragg scattering of a powder, for a material",
                                .parameters = shared + own,
                                .example = "reflections = \"Al_sg225.ncmat\"\n"},
                               volumes::declare_powder);
}

ComponentType single_crystal_process_type() {
  const ParameterTypes shared = volumes::taken_from(
      single_crystal_type().parameters,
      {"reflections", "barns", "delta_d_d", "mosaic",     "mosaic_a", "mosaic_b", "mosaic_c",
       "mosaic_AB",   "ax",    "ay",        "az",         "bx",       "by",       "bz",
       "cx",          "cy",    "cz",        "recip_cell", "aa",       "bb",       "cc"});
  const ParameterTypes own = {
      volumes::kPackingFactor,
      volumes::none_by_default(kAbsorptionParameter),
      volumes::none_by_default(kIncoherentParameter),
      {"order", "1", 0.0, kAny, "No effect: a ray scatters as often as a neutron would"},
      {"RX", "m", 0.0, kAny, "Radius of the lattice along x", kLeftOut},
      {"RY", "m", 0.0, kAny, "Radius of the lattice along y", kLeftOut},
      {"RZ", "m", 0.0, kAny, "Radius of the lattice along z", kLeftOut},
      {"powder", "1", 0.0, kAny, "Turns the crystal at random", kLeftOut},
      {"PG", "1", 0.0, kAny, "Turns it at random about c*", kLeftOut},
  };
  return volumes::process_type({.name = "Single_crystal_process",
                                .summary = "The Bragg scattering of a mosaic crystal, for a material",
                                .parameters = shared + own,
                                .example = "mosaic = 20\nreflections = \"Al_sg225.ncmat\"\n"},
                               volumes::declare_crystal);
}

ComponentType phonon_simple_process_type() {
  const ParameterTypes crystal = {
      {"a", "AA", 4.95, kPositive, "Lattice constant; the cubic axes are x, y and z"},
      {"b", "fm", 9.4, kAny, "Scattering length"},
      {"M", "u", 207.2, kPositive, "Mass of an atom"},
      {"c", "meV AA", 10.0, kPositive, "Speed of sound"},
      {"DW", "1", 1.0, kNonNegative, "Debye-Waller factor"},
      {"T", "K", 290.0, kNonNegative, "Temperature"},
      {"longitudinal", "1", 1.0, kFlag, "Whether phonons that are polarised along their wavevector scatter"},
      {"transverse", "1", 1.0, kFlag, "Whether those that are polarised across it scatter"},
      {"unit_cell_volume", "AA^3", 13.8, kPositive,
       "Volume that holds one atom, which is a^3 / 4 in a real crystal"},
      volumes::kPackingFactor,
  };
  return volumes::process_type(
      {.name = "PhononSimple_process",
       .summary = "One-phonon scattering by an fcc crystal with a single acoustic branch, for a material",
       .parameters = crystal},
      volumes::declare_phonons);
}

ComponentType isotropic_sqw_process_type() {
  ParameterTypes parameters = sqw_material_parameters();
  ParameterType& absorption = *std::ranges::find(parameters, "sigma_abs", &ParameterType::name);
  absorption = volumes::none_by_default(absorption);
  return volumes::process_type(
      {.name = "Isotropic_Sqw_process",
       .summary = "The scattering of a liquid, glass or powder from its S(q, w), for a material",
       .parameters = parameters,
       .example = "rho = 0.0723\nsigma_inc = 5.08\n"},
      [](Arguments& arguments) {
        const kernel::SqwMaterial<double> material = read_sqw_material(arguments);
        volumes::declare_law(arguments, kernel::kSqwProcess, kernel::SqwProcess<double>{material},
                             material.absorption_rate);
      });
}

ComponentType ncrystal_process_type() {
  return volumes::process_type(
      {.name = "NCrystal_process",
       .summary = "All the scattering of one of NCrystal's materials, without its absorption, for a material",
       .parameters = {{"cfg", "", kRequired, kText, "NCrystal's configuration string"}},
       .example = "cfg = \"Al_sg225.ncmat;temp=80K\"\n"},
      [](Arguments& arguments) {
        volumes::declare_ncrystal_process(arguments, "cfg", arguments.number("interact_fraction"));
      });
}

}  // namespace psim
