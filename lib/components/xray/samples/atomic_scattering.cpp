#include "lib/components/xray/samples/atomic_scattering.hpp"

#include <algorithm>
#include <cmath>

#include "lib/data/lookup.hpp"
#include "lib/data/pools.hpp"

namespace psim::xray {
namespace {

class ChannelTables {
 public:
  // xraylib has no fluorescence below 0.1 keV. Steps of 2 % keep a straight line within 6e-4 of the law
  // 1/E^3.
  explicit ChannelTables(const Material& material)
      : material_(material), energies_(energy_grid(material, 0.1, 50)) {
    // The form factors fall on a scale of 0.1 / angstrom, and have long tails.
    for (int i = 0; i <= 400; ++i) sines_.push_back(0.1 * std::sinh(i * 0.018));
  }

  void add_fluorescence(const atoms::Constituent& element) {
    for (int number = 0; number < atoms::kShells; ++number) {
      const atoms::Shell shell = atoms::shell_of(element.z, number);
      if (shell.lines.empty()) continue;
      double all = 0, sum = 0;
      for (const atoms::EmissionLine& line : shell.lines) all += line.rate;
      const auto first = static_cast<double>(lines_.size());
      for (const atoms::EmissionLine& line : shell.lines)
        lines_.push_back(
            {(sum += line.rate) / all, line.energy, std::max(line.width / 2, 1e-6 * line.energy)});
      const atoms::EmissionLine& strongest =
          *std::ranges::max_element(shell.lines, {}, &atoms::EmissionLine::rate);
      add({kernel::kFluoresced, first, static_cast<double>(shell.lines.size())}, element, [&](double energy) {
        return energy > shell.edge ? atoms::fluorescence(element.z, strongest, energy) * all / strongest.rate
                                   : 0;
      });
    }
  }

  void add_scattering(const atoms::Constituent& element, kernel::PhotonEvent event) {
    const bool is_rayleigh = event == kernel::kRayleighScattered;
    add({static_cast<double>(event), static_cast<double>(rows_++), 0}, element, [&](double energy) {
      const atoms::CrossSections parts = atoms::cross_sections(element.z, energy);
      return is_rayleigh ? parts.rayleigh : parts.compton;
    });
    const double scale = 4 * kernel::kPi * kernel::square(kernel::kElectronRadius) *
                         material_.number_density(element) * kernel::kAngstromsPerMetre;
    for (const double sine : sines_)
      angular_.push_back(scale * (is_rayleigh ? kernel::square(atoms::form_factor(element.z, sine))
                                              : atoms::incoherent_function(element.z, sine)));
  }

  void store(Pools& pools, kernel::AtomicScattering<double>& tables) const {
    if (channels_.empty()) return;
    std::vector<double> sums;
    for (std::size_t i = 0; i < energies_.size(); ++i) {
      double sum = 0;
      for (const std::vector<double>& channel : cross_sections_) sums.push_back(sum += channel[i]);
    }
    tables.channels = pools.add(channels_);
    tables.energies = make_points(pools, energies_);
    tables.sums = pools.add(sums);
    tables.lines = pools.add(lines_);
    if (rows_ > 0) tables.angular = make_grid(pools, evenly_spaced(0, rows_ - 1, rows_), sines_, angular_);
  }

 private:
  // `per_mass` gives the element's cross-section in cm^2/g.
  template <class Function>
  void add(const kernel::AtomicChannel<double>& channel, const atoms::Constituent& element,
           const Function& per_mass) {
    channels_.push_back(channel);
    std::vector<double>& values = cross_sections_.emplace_back();
    for (const double energy : energies_)
      values.push_back(100 * material_.density * element.mass_fraction * per_mass(energy));
  }

  const Material& material_;
  std::vector<double> energies_, sines_, angular_;
  int rows_ = 0;
  std::vector<kernel::AtomicChannel<double>> channels_;
  std::vector<std::vector<double>> cross_sections_;
  std::vector<kernel::FluorescenceLine<double>> lines_;
};

}  // namespace

kernel::AtomicScattering<double> make_atomic_scattering(const Arguments& arguments, const Material& material,
                                                        const Material& composition, Processes processes) {
  kernel::AtomicScattering<double> scattering{make_optical_constants(arguments, material)};
  ChannelTables tables(composition);
  for (const atoms::Constituent& element : composition.constituents) {
    if (processes.fluorescence) tables.add_fluorescence(element);
    if (processes.rayleigh) tables.add_scattering(element, kernel::kRayleighScattered);
    if (processes.compton) tables.add_scattering(element, kernel::kComptonScattered);
  }
  tables.store(arguments.pools(), scattering);
  return scattering;
}

}  // namespace psim::xray
