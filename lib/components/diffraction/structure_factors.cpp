#include "lib/components/diffraction/structure_factors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <mutex>

#include "lib/components/diffraction/lattice.hpp"
#include "lib/data/crystal_structure.hpp"

namespace psim {
namespace {

CellVectors checked_cell(const Arguments& arguments, const CrystalStructure& structure) {
  constexpr double kLongestEdge = 1000;  // Å
  const CellVectors cell = cell_with(structure.lengths, structure.angles);
  const auto [a, b, c] = structure.lengths;
  if (std::min({a, b, c}) < 1 || std::max({a, b, c}) > kLongestEdge ||
      !(volume_of(cell) > 0.01 * a * b * c)) {
    arguments.refuse("reflections", fmt::format("its lengths and angles make no cell. Give edges of 1 to {} "
                                                "angstrom, and angles in degrees.",
                                                kLongestEdge));
  }
  return cell;
}

// In Å. There are 4 pi V / (3 d^3) reflections above a spacing d.
double least_spacing(const Arguments& arguments, double volume) {
  constexpr double kUsual = 0.25, kMostReflections = 3e5;
  const double affordable = std::cbrt(4 * kernel::kPi / 3 * volume / kMostReflections);
  if (affordable <= kUsual) return kUsual;
  arguments.warn(fmt::format("the cell is large, so reflections with d below {:.2f} angstrom are left out.",
                             affordable));
  return affordable;
}

// In barn. The scattering lengths are those of the sites.
double squared_structure_factor(const CrystalStructure& structure, const std::vector<double>& lengths,
                                const Vector& hkl, double q) {
  std::complex<double> sum;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const AtomSite& site = structure.sites[i];
    std::complex<double> phases;
    for (const Vector& position : site.positions)
      phases += std::polar(1.0, 2 * kernel::kPi * dot(hkl, position));
    sum += phases * (lengths[i] * site.occupancy * std::exp(-q * q * site.displacement / 2));
  }
  return std::norm(sum) / 100;
}

std::vector<ncrystal::Family> reflections_of(const CrystalStructure& structure,
                                             const std::vector<double>& lengths,
                                             const CellVectors& reciprocal, double spacing) {
  constexpr double kExtinct = 1e-10;  // barn
  const auto most = [&](int axis) { return static_cast<int>(structure.lengths.at(axis) / spacing); };
  std::vector<ncrystal::Family> pairs;
  for (int h = 0; h <= most(0); ++h) {
    for (int k = h == 0 ? 0 : -most(1); k <= most(1); ++k) {
      for (int l = h == 0 && k == 0 ? 1 : -most(2); l <= most(2); ++l) {
        const Vector hkl{1.0 * h, 1.0 * k, 1.0 * l};
        const double q = length(reciprocal[0] * hkl.x + reciprocal[1] * hkl.y + reciprocal[2] * hkl.z);
        if (q * spacing > 2 * kernel::kPi) continue;
        const double f_squared = squared_structure_factor(structure, lengths, hkl, q);
        if (f_squared > kExtinct)
          pairs.push_back({2 * kernel::kPi / q, f_squared, 2, {{h, k, l}, {-h, -k, -l}}});
      }
    }
  }
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const auto& a, const auto& b) { return a.spacing > b.spacing; });
  return pairs;
}

// They depend on the file alone, so they are kept with it for the next point of a sweep.
struct KeptReflections {
  explicit KeptReflections(const DataFile& /*file*/) {}

  mutable std::once_flag computed;
  mutable std::vector<ncrystal::Family> families;
};

void object_to_doubtful_label(const Arguments& arguments, const std::vector<AtomSite>& sites) {
  const auto site = std::find_if(sites.begin(), sites.end(),
                                 [](const AtomSite& each) { return !each.other_element.empty(); });
  if (site == sites.end()) return;
  arguments.object_to("reflections",
                      fmt::format("the label of atom {} is in capitals, so it reads as {} but could mean {}. "
                                  "Give each atom's element in _atom_site_type_symbol.",
                                  site - sites.begin() + 1, site->element, site->other_element));
}

}  // namespace

ncrystal::Material read_cif_material(const Arguments& arguments) {
  const auto& structure = arguments.read<CrystalStructure>("reflections");
  const CellVectors cell = checked_cell(arguments, structure);
  object_to_doubtful_label(arguments, structure.sites);
  ncrystal::Material material{structure.lengths, structure.angles, volume_of(cell), 1};
  material.number_density = 1 / material.cell_volume;
  std::vector<double> lengths;
  for (const AtomSite& site : structure.sites) {
    const ncrystal::Element element = ncrystal::find_element(arguments, "reflections", site.element);
    const double atoms = site.occupancy * static_cast<double>(site.positions.size());
    material.sigma_abs += atoms * element.sigma_abs;
    material.sigma_inc += atoms * element.sigma_inc;
    lengths.push_back(element.scattering_length);
  }
  const double spacing = least_spacing(arguments, material.cell_volume);
  const auto& kept = arguments.read<KeptReflections>("reflections");
  std::call_once(kept.computed,
                 [&] { kept.families = reflections_of(structure, lengths, reciprocal_of(cell), spacing); });
  material.families = kept.families;
  return material;
}

}  // namespace psim
