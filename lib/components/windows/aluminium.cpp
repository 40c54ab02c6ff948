#include "lib/components/windows/aluminium.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "kernels/core/neutron.hpp"
#include "kernels/inelastic/units.hpp"

namespace psim {
namespace {

using kernel::kPi;
using kernel::square;

// The nuclear data are those of Sears, Neutron News 3 (1992) 26, in barn.
constexpr double kAluminiumCoherent = 1.495, kAluminiumIncoherent = 0.0082, kAluminiumAbsorption = 0.231;
constexpr double kAluminiumMass = 26.75;  // The unit is the neutron's mass.
constexpr double kAluminiumDebyeTemperature = 410, kWindowTemperature = 293.15;

// The density of states of a Debye solid rises as the square of the energy.
class DebyeSolid {
 public:
  DebyeSolid() {
    const double highest = kAluminiumDebyeTemperature / kernel::kKelvinPerMeV;
    for (int i = 0; i < kModes; ++i) {
      const double x = (i + 0.5) / kModes;
      Mode& mode = modes_.at(i);
      mode.energy = x * highest / kernel::kMeVPerWavenumber2;
      mode.occupation = 1 / std::expm1(x * kAluminiumDebyeTemperature / kWindowTemperature);
      mode.area = 3 * x * x / kModes / (kAluminiumMass * mode.energy);
      displacement_ += mode.area * (2 * mode.occupation + 1);
    }
  }

  // Returns the mean square displacement along one direction, in Å².
  double displacement() const { return displacement_; }

  // Returns the inelastic cross-section over the bound one, in the incoherent approximation. The total is
  // expanded to the first order in 1/mass, as Placzek did, which takes in all numbers of phonons and tends to
  // the free atom's value. The elastic part is then taken off it.
  double inelastic_share(double k) const {
    const double k2 = k * k;
    const auto one_phonon = [&](double final_k2) {
      return final_k2 > 0 ? std::sqrt(final_k2 / k2) * (k2 + final_k2) : 0;
    };
    double total = 1 - 2 * k2 * displacement_;
    for (const Mode& mode : modes_) {
      total += mode.area * (mode.occupation * one_phonon(k2 + mode.energy) +
                            (mode.occupation + 1) * one_phonon(k2 - mode.energy));
    }
    return total - elastic_share(k);
  }

  // Returns the Debye-Waller factor's mean over all directions.
  double elastic_share(double k) const {
    const double backwards = 4 * k * k * displacement_;
    return -std::expm1(-backwards) / backwards;
  }

 private:
  struct Mode {
    double energy;      // The energy is given as the k^2 of a neutron that has it.
    double occupation;  // This is the Bose factor.
    double area;        // The mode's zero-point motion adds this to the displacement.
  };
  static constexpr int kModes = 48;

  std::array<Mode, kModes> modes_{};
  double displacement_ = 0;
};

// Returns, for each N, the sum of d exp(-2W) over the reflections with h^2 + k^2 + l^2 up to N. In a
// face-centred lattice the indices are all even or all odd. Beyond the last N, thermal motion leaves nothing.
std::vector<double> aluminium_plane_sums(double displacement) {
  constexpr int kMostIndex = 24, kMostSum = kMostIndex * kMostIndex;
  std::vector<double> sums(kMostSum + 1);
  for (int h = -kMostIndex; h <= kMostIndex; ++h) {
    const int first = std::abs(h) % 2 - kMostIndex;
    for (int k = first; k <= kMostIndex; k += 2) {
      for (int l = first; l <= kMostIndex; l += 2) {
        if (const int sum = h * h + k * k + l * l; sum > 0 && sum <= kMostSum) ++sums[sum];
      }
    }
  }
  for (int sum = 1; sum <= kMostSum; ++sum) {
    const double spacing = kAluminiumLattice / std::sqrt(sum);
    sums[sum] = sums[sum - 1] + sums[sum] * spacing * std::exp(-square(2 * kPi / spacing) * displacement);
  }
  return sums;
}

}  // namespace

double aluminium_attenuation(double wavelength) {
  constexpr double kAtomsInCell = 4, kCellVolume = kAluminiumLattice * kAluminiumLattice * kAluminiumLattice;
  static const DebyeSolid solid;
  static const std::vector<double> plane_sums = aluminium_plane_sums(solid.displacement());
  const double k = 2 * kPi / wavelength;
  const double reach = square(2 * kAluminiumLattice / wavelength);
  const double planes = reach < static_cast<double>(plane_sums.size())
                            ? plane_sums[static_cast<std::size_t>(reach)]
                            : plane_sums.back();
  // For an atom, a plane has lambda^2 d |F|^2 / (2 V n), and F is n b.
  const double bragg =
      square(wavelength) * planes * kAtomsInCell * kAluminiumCoherent / (8 * kPi * kCellVolume);
  const double barns =
      kAluminiumAbsorption * wavelength * kernel::kThermalSpeed / kernel::kSpeedTimesWavelength + bragg +
      kAluminiumIncoherent * solid.elastic_share(k) +
      (kAluminiumCoherent + kAluminiumIncoherent) * solid.inelastic_share(k);
  return 100 * barns * kAtomsInCell / kCellVolume;
}

}  // namespace psim
