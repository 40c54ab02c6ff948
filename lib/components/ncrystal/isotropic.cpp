#include "lib/components/ncrystal/isotropic.hpp"

#include <algorithm>
#include <cmath>
#include <list>

#include "lib/components/diffraction/debye_lines.hpp"
#include "lib/components/ncrystal/constituents.hpp"
#include "lib/components/ncrystal/session.hpp"

namespace psim::ncrystal {
namespace {

// Rates are tabulated from 1 mm/s to the speed of light, in steps of 0.8 %.
constexpr int kSpeedsPerFold = 128, kLowestFold = -7, kHighestFold = 20;
constexpr kernel::Points<double> kLogSpeeds{kLowestFold, kHighestFold,
                                            (kHighestFold - kLowestFold) * kSpeedsPerFold, kSpeedsPerFold};

// The Debye-Waller factor is exp(-Q^2 <u^2>), and Q is 2 k sin(theta).
double exponent_per_speed2(const Constituents::Elastic& elastic) {
  return elastic.displacement * kernel::square(2 * kernel::kWavenumberPerSpeed);
}

double rate_of(const Constituents::Elastic& elastic, double speed) {
  const double exponent = exponent_per_speed2(elastic) * speed * speed;
  return elastic.strength * speed * (exponent > 0 ? -std::expm1(-exponent) / exponent : 1);
}

double rate_of(const Constituents::Gas& gas, double speed) {
  const double likeliest = gas.thermal_speed / std::sqrt(gas.mass);
  // Returns the mean speed relative to the atoms, times the neutron's own.
  const auto integral = [&](double up_to) {
    const double a = up_to / likeliest;
    return likeliest * likeliest *
           ((a * a + 0.5) * std::erf(a) + a * std::exp(-a * a) / std::sqrt(kernel::kPi));
  };
  return speed > gas.least_speed ? gas.strength * (integral(speed) - integral(gas.least_speed)) / speed : 0;
}

kernel::FreeGas<double> law_of(const Constituents::Gas& gas) {
  return {gas.thermal_speed / std::sqrt(2 * gas.mass), 2 * gas.mass / (gas.mass + 1), gas.least_speed};
}

// Gives NCrystal's own rates of scattering and absorption.
class LibraryRates {
 public:
  explicit LibraryRates(const Session& session)
      : per_barn_(100 * ncrystal_info_getnumberdensity(session.create(ncrystal_create_info).get())),
        scattering_(session.create(ncrystal_create_scatter)),
        absorption_(session.create(ncrystal_create_absorption)) {}

  bool is_isotropic() const {
    return ncrystal_isnonoriented(ncrystal_cast_scat2proc(scattering_.get())) != 0 &&
           ncrystal_isnonoriented(ncrystal_cast_abs2proc(absorption_.get())) != 0;
  }

  kernel::Rates<double> at(double speed) const {
    const double energy = speed * speed * energy_per_speed2();
    double scattering = 0, absorption = 0;
    ncrystal_crosssection_nonoriented(ncrystal_cast_scat2proc(scattering_.get()), energy, &scattering);
    ncrystal_crosssection_nonoriented(ncrystal_cast_abs2proc(absorption_.get()), energy, &absorption);
    return {scattering * per_barn_ * speed, absorption * per_barn_ * speed};
  }

 private:
  double per_barn_;
  Owned<ncrystal_scatter_t> scattering_;
  Owned<ncrystal_absorption_t> absorption_;
};

// This is a material before it has a place in any pools. The members are IsotropicMaterial's.
struct Tabulated {
  Constituents constituents;
  double absorption_rate;
  std::vector<double> totals{}, running_sums{};
};

double rate_in_tables(const Constituents& parts, double speed) {
  double sum = 0;
  for (const auto& table : parts.tables) sum += table.strength * table.integral.rate(speed);
  return sum;
}

// Adds the channels' rates at one speed. Returns false if they are not those of the library.
bool add_rates(Tabulated& material, double speed, double bragg, const kernel::Rates<double>& library) {
  const Constituents& parts = material.constituents;
  double sum = 0;
  const auto add = [&](double rate) { material.running_sums.push_back(sum += rate); };
  for (const auto& elastic : parts.elastic) add(rate_of(elastic, speed));
  for (const auto& gas : parts.gases) add(rate_of(gas, speed));
  // The tables get what is left of the library's rate, so that the total is the library's.
  const double left = library.scattering - bragg - sum;
  const double in_tables = rate_in_tables(parts, speed);
  for (const auto& table : parts.tables)
    add(in_tables > 0 ? table.strength * table.integral.rate(speed) / in_tables * std::max(left, 0.0) : 0);
  material.totals.push_back(sum);

  // NCrystal and psim interpolate the integrals of S(alpha, beta) between different speeds. So the library's
  // need only lie among psim's nearby, give or take this share.
  constexpr double kIntegralTolerance = 0.03, kFormulaTolerance = 1e-4;
  const double step = std::exp(1.0 / kernel::kSabLevelsPerFold);
  const auto [least, most] =
      std::minmax({rate_in_tables(parts, speed / step), in_tables, rate_in_tables(parts, speed * step)});
  const double slack = kIntegralTolerance * in_tables + kFormulaTolerance * library.scattering;
  return left >= least - slack && left <= most + slack &&
         std::abs(library.absorption - material.absorption_rate) <= kFormulaTolerance * library.absorption;
}

std::shared_ptr<const Tabulated> tabulate(const Session& session) {
  const LibraryRates library(session);
  if (!library.is_isotropic()) return nullptr;
  std::optional<Constituents> constituents = read_constituents(session);
  if (!constituents) return nullptr;
  Tabulated material{std::move(*constituents), library.at(kernel::kThermalSpeed).absorption};
  Pools pools;
  const kernel::IsotropicMaterial<double> powder{
      .lines = make_debye_lines(pools, material.constituents.lines, 1, 1)};
  const kernel::Surroundings<double> context{.numbers = pools.numbers<double>().data()};
  bool agrees = true;
  for (int i = 0; i <= kLogSpeeds.intervals; ++i) {
    const double speed = std::exp(kLogSpeeds.first + i / kLogSpeeds.inverse_step);
    const double bragg = powder.bragg_rate(powder.lines.count_open(speed, context), speed, context);
    agrees = agrees && add_rates(material, speed, bragg, library.at(speed));
  }
  session.refuse_on_error();
  return agrees ? std::make_shared<const Tabulated>(std::move(material)) : nullptr;
}

// Keeps the materials that were used last, for pilot runs and the points of a sweep. The session's lock
// guards the list.
std::shared_ptr<const Tabulated> tabulate_once(const Session& session) {
  constexpr std::size_t kMostNumbers = std::size_t{1} << 25;
  struct Entry {
    std::string fingerprint;
    std::shared_ptr<const Tabulated> material;
  };
  static std::list<Entry> recent;
  const std::string fingerprint = session.fingerprint();
  const auto known = std::ranges::find(recent, fingerprint, &Entry::fingerprint);
  if (known != recent.end()) {
    recent.splice(recent.begin(), recent, known);
    return known->material;
  }
  std::shared_ptr<const Tabulated> material = tabulate(session);
  std::size_t numbers = 0;
  const auto first_too_many = std::ranges::find_if(recent, [&](const Entry& entry) {
    if (!entry.material) return false;
    numbers += entry.material->totals.size() + entry.material->running_sums.size();
    for (const auto& table : entry.material->constituents.tables) numbers += table.integral.numbers().size();
    return numbers > kMostNumbers;
  });
  recent.erase(first_too_many, recent.end());
  recent.push_front({fingerprint, material});
  return material;
}

}  // namespace

std::optional<kernel::IsotropicMaterial<double>> tabulate_material(Arguments& arguments,
                                                                   std::string_view parameter,
                                                                   const std::string& cfg) {
  const std::shared_ptr<const Tabulated> material = tabulate_once(Session(arguments, parameter, cfg));
  if (!material) return std::nullopt;
  const Constituents& parts = material->constituents;
  Pools& pools = arguments.pools();
  std::vector<double> displacements;
  std::ranges::transform(parts.elastic, std::back_inserter(displacements), exponent_per_speed2);
  std::vector<kernel::FreeGas<double>> gases;
  std::ranges::transform(parts.gases, std::back_inserter(gases), law_of);
  std::vector<kernel::SabSpeeds<double>> speeds;
  std::vector<int> layouts;
  for (const auto& table : parts.tables) {
    const kernel::SabTable<double> sab = table.integral.table();
    speeds.push_back(sab.speeds);
    layouts.insert(layouts.end(),
                   {pools.add(table.integral.numbers()).offset, sab.columns, sab.rows, sab.levels});
  }
  return kernel::IsotropicMaterial<double>{.lines = make_debye_lines(pools, parts.lines, 1, 1),
                                           .absorption_rate = material->absorption_rate,
                                           .log_speeds = kLogSpeeds,
                                           .totals = pools.add(material->totals),
                                           .running_sums = pools.add(material->running_sums),
                                           .displacements = pools.add(displacements),
                                           .gases = pools.add(gases),
                                           .table_speeds = pools.add(speeds),
                                           .table_layouts = pools.add(layouts)};
}

}  // namespace psim::ncrystal
