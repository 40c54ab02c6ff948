#include "lib/components/diffraction/single_crystal.hpp"

#include "kernels/diffraction/single_crystal.hpp"
#include "lib/components/diffraction/listed_search.hpp"
#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/shape.hpp"
#include "lib/components/samples/transport.hpp"

namespace psim {
namespace {

kernel::SpotShape<double> read_spot_shape(const Arguments& arguments, const MaterialHeader& header,
                                          const CellVectors& direct) {
  constexpr double kArcMinute = kernel::kDegree / 60;
  const double sigma_per_fwhm = 1 / kernel::kFwhmPerSigma;
  kernel::SpotShape<double> spot{read_spacing_spread(arguments, header) * sigma_per_fwhm};
  if (spot.stretch * kernel::kSpotReach >= 0.5)
    arguments.refuse("delta_d_d", "it is a relative width. Give less than 0.2.");
  const std::array<double, 3> about_axes{arguments.number("mosaic_a"), arguments.number("mosaic_b"),
                                         arguments.number("mosaic_c")};
  const auto axes_given = std::ranges::count_if(about_axes, [](double width) { return width > 0; });
  if (arguments.number("mosaic") > 0) {
    if (axes_given > 0) arguments.warn("mosaic is given, so mosaic_a, mosaic_b and mosaic_c have no effect.");
    const double sigma = arguments.number("mosaic") * kArcMinute * sigma_per_fwhm;
    return {spot.stretch, {{{sigma, 0, 0}, {0, sigma, 0}, {0, 0, sigma}}}, sigma};
  }
  if (axes_given < 3) {
    arguments.refuse(
        "the crystal has no mosaic. Give a positive mosaic, or all of mosaic_a, mosaic_b and mosaic_c.");
  }
  for (int i = 0; i < 3; ++i) spot.turns[i] = normalized(direct[i]) * (about_axes[i] * kArcMinute);
  spot.widest_turn = std::hypot(about_axes[0], about_axes[1], about_axes[2]) * kArcMinute;
  return spot;
}

kernel::LatticeOrientation<double> read_lattice_orientation(const Arguments& arguments,
                                                            const kernel::Rotation<double>& axes,
                                                            const Vector& c_star, double graphite) {
  const auto curvature = [&](std::string_view radius) {
    return arguments.flag(radius) ? 1 / arguments.number(radius) : 0;
  };
  const bool powder = arguments.flag("powder");
  if (powder && graphite != 0) arguments.refuse("PG", "powder is given too. Choose one of them.");
  return {axes,
          curvature("RX"),
          curvature("RY"),
          powder ? arguments.number("powder") : graphite,
          powder ? Vector{1, 0, 0} : normalized(c_star),
          powder};
}

// Returns the highest order of Bragg scattering, or 0 for no limit.
int read_bragg_order(const Arguments& arguments) {
  for (const char* name : {"order", "extra_order"}) {
    if (arguments.integer(name) < 0)
      arguments.refuse(name, "it must not be negative. Give a number of scatterings, or 0.");
  }
  const int order = arguments.integer("order");
  if (order > 0) note_attenuated_exit(arguments);
  if (order != 1 && (arguments.flag("powder") || arguments.flag("PG"))) {
    arguments.note_correction("multiple scattering in Single_crystal with powder or PG");
    arguments.correct_mcstas("whose Single_crystal with powder or PG diffracts a ray only once");
  }
  if (order == 0 && arguments.flag("extra_order"))
    arguments.warn("extra_order has no effect while order is 0.");
  return order;
}

Kernel build_single_crystal(Arguments& arguments) {
  const Body body = read_solid_body(arguments);
  const CrystalMaterial material = read_crystal_material(arguments);
  const MaterialHeader& header = material.header;
  const UnitCell& cell = material.cell;
  const double per_barn = material.packing * macroscopic_cross_section(1, volume_of(cell.direct));
  const auto per_metre = [&](std::string_view name, double from_header) {
    return per_barn * std::max(header.formula_units, 1.0) * parameter_or_header(arguments, name, from_header);
  };
  const int order = read_bragg_order(arguments);
  kernel::CrystalLaw<double> law =
      read_crystal_law(arguments, material, read_lattice(arguments, material, 1), arguments.number("PG"));
  law.incoherent = per_metre("sigma_inc", header.incoherent);
  law.absorption_rate = per_metre("sigma_abs", header.absorption) * kernel::kThermalSpeed;
  const int max_order =
      order > 0 ? order + std::min(arguments.integer("extra_order"), kernel::kMostCrystalOrders) : 0;
  return make_sample_kernel_by<kernel::SingleCrystal>(
      [](const auto& crystal) { return make_kernel_with_lists(crystal); },
      {body.shape, 0, max_order, {body.mesh}}, arguments, law);
}

}  // namespace

kernel::CrystalLaw<double> read_crystal_law(const Arguments& arguments, const CrystalMaterial& material,
                                            const IndexedLattice& filed, double graphite) {
  const double transmitted = arguments.number("p_transmit");
  return {
      .lattice = filed.lattice,
      .orientation = read_lattice_orientation(arguments, filed.axes, material.cell.reciprocal[2], graphite),
      .transmitted = transmitted == 0   ? 1 - forced_share(arguments, 1)
                     : transmitted <= 1 ? transmitted
                                        : -1,
      .bragg_orders =
          arguments.integer("order") > 0 ? arguments.integer("order") : kernel::kMostCrystalOrders,
  };
}

IndexedLattice read_lattice(const Arguments& arguments, const CrystalMaterial& material, double packing) {
  const double volume = volume_of(material.cell.direct);
  const double per_barn = packing * material.packing * macroscopic_cross_section(1, volume);
  const auto spot = material.reflections.empty()
                        ? kernel::SpotShape<double>{}
                        : read_spot_shape(arguments, material.header, material.cell.direct);
  return index_lattice(arguments.pools(), material.cell.reciprocal, material.reflections,
                       per_barn * material.barns_per_f2 * std::pow(2 * kernel::kPi, 2.5) / volume, spot);
}

ComponentType single_crystal_type() {
  const ParameterTypes own = {
      {"reflections", "", "", kFile,
       "List of h, k, l and |F|^2, or an NCrystal material such as Al_sg225.ncmat"},
      {"barns", "1", 0.0, kFlag,
       "1 if the list's |F|^2 is in barn, 0 for fm^2. If it is left out, the list's header decides"},
      {"delta_d_d", "1", 1e-4, kAny, "Relative spread of d, FWHM; negative for the header's"},
      {"mosaic", "arcmin", -1.0, kAny, "Isotropic mosaic, FWHM"},
      {"mosaic_a", "arcmin", -1.0, kAny, "In place of mosaic: standard deviation of the rotation about a"},
      {"mosaic_b", "arcmin", -1.0, kAny, "The same about b"},
      {"mosaic_c", "arcmin", -1.0, kAny, "The same about c"},
      {"mosaic_AB", "", kUnset, kList, "Mosaic from the widths of two reflections", kLeftOut},
      {"ax", "AA", 0.0, kAny,
       "x of the cell's vector a. Without vectors the list's cell has a and b in the y-z plane"},
      {"ay", "AA", 0.0, kAny, "y of a"},
      {"az", "AA", 0.0, kAny, "z of a"},
      {"bx", "AA", 0.0, kAny, "x of b"},
      {"by", "AA", 0.0, kAny, "y of b"},
      {"bz", "AA", 0.0, kAny, "z of b"},
      {"cx", "AA", 0.0, kAny, "x of c"},
      {"cy", "AA", 0.0, kAny, "y of c"},
      {"cz", "AA", 0.0, kAny, "z of c"},
      {"recip_cell", "1", 0.0, kFlag, "The vectors are a*, b* and c*, in 1/AA with the factor 2 pi"},
      {"aa", "deg", 0.0, kNonNegative, "Without vectors: the angle between b and c; 0 for the list's"},
      {"bb", "deg", 0.0, kNonNegative, "The same between a and c"},
      {"cc", "deg", 0.0, kNonNegative, "The same between a and b"},
      kAbsorptionParameter,
      kIncoherentParameter,
      {"p_transmit", "1", 0.001, kAny,
       "Share of the rays for the direct beam; negative for the natural share"},
      {"order", "1", 0.0, kInteger, "Most scatterings of one ray; 0 for no limit"},
      {"extra_order", "1", 0.0, kInteger, "So many more may follow, if they are incoherent"},
      {"RX", "m", 0.0, kAny,
       "Radius to which the lattice is bent along x, about a centre on the -z side; 0 for flat"},
      {"RY", "m", 0.0, kAny, "The same along y"},
      {"powder", "1", 0.0, kAny, "1 turns the crystal at random for each ray; less gives a texture about x"},
      {"PG", "1", 0.0, kAny,
       "1 turns it at random about c*, as in pyrolytic graphite; less limits the angle"},
      {"deltak", "1/AA", 1e-6, kAny, "No effect: rays share a search only if their wavevectors are equal"},
  };
  return {
      .name = "Single_crystal",
      .summary = "A mosaic crystal with many reflections, extinction, and incoherent and multiple scattering",
      .parameters = solid_parameters() + own,
      .example = "radius = 0.005\nmosaic = 20\nreflections = \"Al_sg225.ncmat\"\n",
      .build = build_single_crystal,
      .outputs = {"type", "itype"},
      .role = Role::kSample,
      .outline = draw::body,
      .extend_names = {{"hkl_info.type", "type"}}};
}

}  // namespace psim
