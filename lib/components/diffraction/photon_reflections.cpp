#include "lib/components/diffraction/photon_reflections.hpp"

#include <algorithm>
#include <mutex>

#include "kernels/core/photon.hpp"
#include "lib/components/diffraction/lattice.hpp"
#include "lib/components/diffraction/structure_factors.hpp"
#include "lib/data/gemmi/elements.hpp"
#include "lib/data/xraylib/atoms.hpp"

namespace psim {
namespace {

constexpr double kFmPerElectron = 1e5 * kernel::kElectronRadius;

// The reflections depend on the file alone, so they are cached with it for the next point of a sweep.
struct CachedPhotonReflections {
  explicit CachedPhotonReflections(const DataFile& /*file*/) {}

  mutable std::once_flag computed;
  mutable PhotonReflections reflections;
};

double form_factor_at(int z, double q) { return atoms::form_factor(z, q / (4 * kernel::kPi)); }

// Where the elements cancel each other, dispersion can still make a line strong. So the typical |F|^2 is at
// least a hundredth of the elements' own, which gives such a line rays enough in a powder.
void split_by_element(const CrystalStructure& structure, const std::vector<int>& element_of_site,
                      ncrystal::Family& pair, PhotonReflections& reflections) {
  const auto [h, k, l] = pair.hkl.at(0);
  const double q = 2 * kernel::kPi / pair.spacing;
  std::vector<std::complex<double>> parts(1);
  double floor = 0;
  for (const int z : reflections.elements) {
    std::complex<double> sum;
    for (std::size_t site = 0; site < structure.sites.size(); ++site) {
      if (element_of_site[site] == z)
        sum += geometric_factor(structure.sites[site], {1.0 * h, 1.0 * k, 1.0 * l}, q);
    }
    const std::complex<double> own = sum * form_factor_at(z, q);
    parts[0] += own;
    parts.push_back(sum);
    floor += std::norm(own) / 100;
  }
  const double typical = std::max(std::norm(parts[0]), floor);
  pair.f_squared = typical * kernel::square(kFmPerElectron) / 100;
  for (const std::complex<double> part : parts)
    reflections.amplitudes.push_back({part.real() / std::sqrt(typical), part.imag() / std::sqrt(typical)});
}

PhotonReflections photon_reflections_of(const CrystalStructure& structure) {
  PhotonReflections reflections;
  std::vector<int> element_of_site;
  for (const AtomSite& site : structure.sites) {
    const int z = element_of_site.emplace_back(atomic_number(site.element));
    if (!site.positions.empty() && std::ranges::count(reflections.elements, z) == 0)
      reflections.elements.push_back(z);
  }
  const double volume = volume_of(cell_with(structure.lengths, structure.angles));
  reflections.pairs = reflections_of(
      structure,
      [&](std::size_t site, double q) { return kFmPerElectron * form_factor_at(element_of_site[site], q); },
      std::max(kLeastSpacing, least_affordable_spacing(volume)));
  for (ncrystal::Family& pair : reflections.pairs)
    split_by_element(structure, element_of_site, pair, reflections);
  return reflections;
}

}  // namespace

const PhotonReflections& read_photon_reflections(const Arguments& arguments) {
  if (!atoms::has_xraylib())
    arguments.refuse("reflections",
                     "the form factors come from xraylib, but this psim was built without it.");
  const auto& structure = arguments.read<CrystalStructure>("reflections");
  const auto& cached = arguments.read<CachedPhotonReflections>("reflections");
  std::call_once(cached.computed, [&] { cached.reflections = photon_reflections_of(structure); });
  return cached.reflections;
}

}  // namespace psim
