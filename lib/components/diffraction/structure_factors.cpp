#include "lib/components/diffraction/structure_factors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/components/diffraction/lattice.hpp"

namespace psim {
namespace {

// Returns barn.
double squared_structure_factor(const CrystalStructure& structure, const ScatteringLengths& lengths,
                                const Vector& hkl, double q) {
  std::complex<double> sum;
  for (std::size_t i = 0; i < structure.sites.size(); ++i)
    sum += lengths(i, q) * geometric_factor(structure.sites[i], hkl, q);
  return std::norm(sum) / 100;
}

}  // namespace

// A refinement can leave a displacement below 0, which would grow without bound.
std::complex<double> geometric_factor(const AtomSite& site, const Vector& hkl, double q) {
  std::complex<double> phases;
  for (std::size_t atom = 0; atom < site.positions.size(); ++atom) {
    double damping = 1;
    if (!site.tensors.empty()) {
      const DisplacementTensor& beta = site.tensors[atom];
      damping = std::exp(-std::max(dot(hkl, beta[0] * hkl.x + beta[1] * hkl.y + beta[2] * hkl.z), 0.0));
    }
    phases += std::polar(damping, 2 * kernel::kPi * dot(hkl, site.positions[atom]));
  }
  return phases * (site.occupancy * std::exp(-q * q * std::max(site.displacement, 0.0) / 2));
}

bool is_possible_cell(const CrystalStructure& structure) {
  constexpr double kLongestEdge = 1000;  // Å
  const auto [a, b, c] = structure.lengths;
  return std::min({a, b, c}) >= 1 && std::max({a, b, c}) <= kLongestEdge &&
         volume_of(cell_with(structure.lengths, structure.angles)) > 0.01 * a * b * c;
}

// There are 4 pi V / (3 d^3) reflections above a spacing d.
double least_affordable_spacing(double volume) {
  constexpr double kMostReflections = 3e5;
  return std::cbrt(4 * kernel::kPi / 3 * volume / kMostReflections);
}

double affordable_spacing(const Arguments& arguments, double volume, double wanted) {
  const double affordable = least_affordable_spacing(volume);
  if (affordable <= wanted) return wanted;
  arguments.warn(fmt::format("the cell is large, so reflections with d below {:.2f} angstrom are left out.",
                             affordable));
  return affordable;
}

std::vector<ncrystal::Family> reflections_of(const CrystalStructure& structure,
                                             const ScatteringLengths& lengths, double spacing) {
  const CellVectors reciprocal = reciprocal_of(cell_with(structure.lengths, structure.angles));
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
  std::ranges::stable_sort(pairs, std::greater(), &ncrystal::Family::spacing);
  return pairs;
}

}  // namespace psim
