#include "lib/components/diffraction/cif_material.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <mutex>

#include "lib/components/diffraction/lattice.hpp"
#include "lib/components/diffraction/photon_reflections.hpp"
#include "lib/components/diffraction/structure_factors.hpp"
#include "lib/data/gemmi/elements.hpp"

namespace psim {
namespace {

// The reflections depend on the file alone, so they are cached with it for the next point of a sweep.
struct CachedReflections {
  explicit CachedReflections(const DataFile& /*file*/) {}

  mutable std::once_flag computed;
  mutable std::vector<ncrystal::Family> families;
};

void object_to_doubtful_label(const Arguments& arguments, const std::vector<AtomSite>& sites) {
  const auto site =
      std::ranges::find_if(sites, [](const AtomSite& each) { return !each.other_element.empty(); });
  if (site == sites.end()) return;
  arguments.object_to("reflections",
                      fmt::format("the label of atom {} is in capitals, so it reads as {} but could mean {}. "
                                  "Give each atom's element in _atom_site_type_symbol.",
                                  site - sites.begin() + 1, site->element, site->other_element));
}

bool is_within(double value, double share, double of) { return std::abs(value - of) <= share * std::abs(of); }

// The CIF dictionary has fm, but GSAS and FullProf write 1e-12 cm. A site with a natural element shows which.
double fm_per_stated_length(const std::vector<AtomSite>& sites) {
  const auto is_natural_in = [&](double unit) {
    return std::ranges::any_of(sites, [&](const AtomSite& site) {
      return site.scattering_length &&
             is_within(*site.scattering_length * unit, 0.05, coherent_scattering_length(site.element));
    });
  };
  return is_natural_in(10) && !is_natural_in(1) ? 10 : 1;
}

// A stated scattering length that is not the natural one also tells which isotope absorbs and scatters
// incoherently. Tables differ by a few per cent, and old ones by more.
ncrystal::Element element_with_length(const Arguments& arguments, const std::string& symbol, double length) {
  ncrystal::Element element = ncrystal::find_element(arguments, "reflections", symbol);
  if (!is_within(length, 0.03, element.scattering_length)) {
    const auto distance = [&](const ncrystal::Element& other) {
      return std::abs(other.scattering_length - length);
    };
    bool is_known = is_within(length, 0.15, element.scattering_length);
    for (const ncrystal::Element& isotope :
         ncrystal::find_isotopes(arguments, "reflections", atomic_number(symbol))) {
      if (!is_within(length, 0.02, isotope.scattering_length) || distance(isotope) >= distance(element))
        continue;
      element = isotope;
      is_known = true;
    }
    if (!is_known && !(arguments.flag("sigma_abs") && arguments.flag("sigma_inc"))) {
      arguments.refuse(
          "reflections",
          fmt::format("its scattering length of {:.4g} fm for {} is that of no one isotope, so the "
                      "other cross-sections are unknown. Give sigma_abs and sigma_inc for a cell.",
                      length, symbol));
    }
  }
  element.scattering_length = length;
  return element;
}

// Returns barn per cell. Of what the atoms scatter coherently, the reflections take only the mean scattering
// length of each place. The rest is diffuse: Laue scattering by shared and partly filled sites, and all of
// that of atoms without a place.
double diffuse_cross_section(const std::vector<AtomSite>& sites, const std::vector<double>& lengths) {
  std::vector<double> squares(sites.size()), means(sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i) {
    squares[sites[i].place] += sites[i].atoms * lengths[i] * lengths[i];
    means[sites[i].place] += sites[i].occupancy * lengths[i];
  }
  double sum = 0;
  for (std::size_t i = 0; i < sites.size(); ++i)
    sum += std::max(squares[i] - static_cast<double>(sites[i].positions.size()) * means[i] * means[i], 0.0);
  return 4 * kernel::kPi * sum / 100;
}

}  // namespace

bool is_cif(std::string_view name) { return boost::iends_with(name, ".cif"); }

ncrystal::Material read_cif_material(const Arguments& arguments) {
  const auto& structure = arguments.read<CrystalStructure>("reflections");
  if (!is_possible_cell(structure)) {
    arguments.refuse(
        "reflections",
        "its lengths and angles make no cell. Give edges of 1 to 1000 angstrom, and angles in degrees.");
  }
  object_to_doubtful_label(arguments, structure.sites);
  ncrystal::Material material{structure.lengths, structure.angles,
                              volume_of(cell_with(structure.lengths, structure.angles)), 1};
  material.number_density = 1 / material.cell_volume;
  const double spacing = affordable_spacing(arguments, material.cell_volume, kLeastSpacing);
  if (arguments.has_photons()) {
    material.families = read_photon_reflections(arguments).pairs;
    return material;
  }
  const double unit = fm_per_stated_length(structure.sites);
  std::vector<double> lengths;
  for (const AtomSite& site : structure.sites) {
    ncrystal::Element element;
    if (site.atoms > 0) {
      element = site.scattering_length
                    ? element_with_length(arguments, site.element, *site.scattering_length * unit)
                    : ncrystal::find_element(arguments, "reflections", site.element);
    }
    material.sigma_abs += site.atoms * element.sigma_abs;
    material.sigma_inc += site.atoms * element.sigma_inc;
    lengths.push_back(element.scattering_length);
    if (site.scattering_length || site.positions.empty() || !site.tensors.empty() || site.displacement < 0)
      arguments.note_correction("the atoms of a CIF file");
  }
  if (const double diffuse = diffuse_cross_section(structure.sites, lengths); diffuse > 1e-9) {
    material.sigma_inc += diffuse;
    if (!arguments.flag("sigma_inc")) {
      arguments.note_correction("the atoms of a CIF file");
      arguments.correct_mcstas(
          "which has no diffuse scattering from shared sites, vacancies or unlocated atoms");
    }
  }
  const auto& cached = arguments.read<CachedReflections>("reflections");
  std::call_once(cached.computed, [&] {
    cached.families = reflections_of(
        structure, [&](std::size_t site, double /*q*/) { return lengths[site]; }, spacing);
  });
  material.families = cached.families;
  return material;
}

}  // namespace psim
