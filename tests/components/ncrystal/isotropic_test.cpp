// These tests hold the tables against the library. PSIM_TEST_FULL=1 gives them more wavelengths and rays.
#include <NCrystal/ncrystal.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>
#include <cmath>
#include <cstring>
#include <random>

#include "kernels/materials/bulk_sample.hpp"
#include "lib/chain/build.hpp"
#include "lib/components/ncrystal/session.hpp"
#include "lib/formats/toml/reader.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

const bool kIsFull = std::getenv("PSIM_TEST_FULL") != nullptr;

std::string sample_of(const std::string& cfg, const std::string& keys = "radius = 0.01",
                      const std::string& name = "sample") {
  return component(name, "NCrystal_sample", "cfg = '" + cfg + "'\n" + keys);
}

Chain chain_of(const std::string& components, const RunOptions& run_options = options()) {
  return build_chain(parse_toml_instrument(components, "test.toml"), run_options);
}

struct Scattering {
  double cosine, energy;  // The energy is the final one over the initial one.
};

// Gives NCrystal's own cross-sections and scatterings.
class Oracle {
 public:
  explicit Oracle(const std::string& cfg)
      : scope_([this] { return (static_cast<double>(random_()) + 0.5) / 0x1p32; }),
        per_barn_(100 *
                  ncrystal_info_getnumberdensity(ncrystal::Owned(ncrystal_create_info(cfg.c_str())).get())),
        scattering_(ncrystal_create_scatter(cfg.c_str())),
        absorption_(ncrystal_create_absorption(cfg.c_str())) {}

  // Both coefficients are in 1/m.
  double scattering(double wavelength) const {
    return per_metre(ncrystal_cast_scat2proc(scattering_.get()), wavelength);
  }
  double absorption(double wavelength) const {
    return per_metre(ncrystal_cast_abs2proc(absorption_.get()), wavelength);
  }

  std::vector<Scattering> draw(double wavelength, std::size_t count) const {
    const double energy = ncrystal_wl2ekin(wavelength);
    std::vector<Scattering> drawn(count);
    for (Scattering& one : drawn) {
      ncrystal_samplescatterisotropic(scattering_.get(), energy, &one.energy, &one.cosine);
      one.energy /= energy;
    }
    return drawn;
  }

 private:
  double per_metre(ncrystal_process_t process, double wavelength) const {
    double barns = 0;
    ncrystal_crosssection_nonoriented(process, ncrystal_wl2ekin(wavelength), &barns);
    return barns * per_barn_;
  }

  std::mt19937 random_{1};
  ncrystal::CallScope scope_;
  double per_barn_;
  ncrystal::Owned<ncrystal_scatter_t> scattering_;
  ncrystal::Owned<ncrystal_absorption_t> absorption_;
};

// Gives the rates that a chain's first component takes from its tables.
template <class T>
kernel::Rates<double> per_metre_in(const Chain& chain, double wavelength) {
  kernel::BulkSample<T> sample{};
  const std::vector<std::byte>& data = chain.links[0].kernel.form<T>().data;
  if (data.size() != sizeof sample) throw std::logic_error("the material has no tables");
  std::memcpy(&sample, data.data(), sizeof sample);
  const double speed = kernel::kSpeedTimesWavelength / wavelength;
  kernel::Ray<T> ray{};
  ray.velocity.z = static_cast<T>(speed);
  const kernel::Rates<T> rates =
      sample.material.rates(ray, kernel::Surroundings<T>{.numbers = chain.pools.numbers<T>().data()});
  return {rates.scattering / speed, rates.absorption / speed};
}

void expect_cross_sections(const std::string& cfg) {
  const Chain chain = chain_of(sample_of(cfg));
  const Oracle oracle(cfg);
  std::vector<double> wavelengths = {1e-4, 1e-3, 0.01, 0.1, 0.2, 30, 100, 1e3, 1e4, 1e5};
  const int steps = kIsFull ? 100000 : 2000;
  for (int i = 0; i <= steps; ++i) wavelengths.push_back(0.5 * std::pow(30, static_cast<double>(i) / steps));
  // Each Bragg edge is tried on both sides, as closely as single precision allows.
  const ncrystal::Owned info(ncrystal_create_info(cfg.c_str()));
  for (int i = 0; ncrystal_info_nphases(info.get()) == 0 && i < ncrystal_info_nhkl(info.get()); ++i) {
    int unused = 0;
    double spacing = 0, f_squared = 0;
    ncrystal_info_gethkl(info.get(), i, &unused, &unused, &unused, &unused, &spacing, &f_squared);
    if (spacing > 0.25)
      wavelengths.insert(wavelengths.end(), {2 * spacing * (1 - 1e-6), 2 * spacing * (1 + 1e-6)});
  }
  double worst = 0;
  for (const double wavelength : wavelengths) {
    const double scattering = oracle.scattering(wavelength), absorption = oracle.absorption(wavelength);
    for (const auto& tabulated :
         {per_metre_in<double>(chain, wavelength), per_metre_in<float>(chain, wavelength)}) {
      ASSERT_NEAR(tabulated.scattering, scattering, 0.005 * scattering) << cfg << " at " << wavelength;
      ASSERT_NEAR(tabulated.absorption, absorption, 1e-5 * absorption) << cfg << " at " << wavelength;
      if (scattering > 0) worst = std::max(worst, std::abs(tabulated.scattering / scattering - 1));
    }
  }
  if (kIsFull) fmt::print("{}: the cross-section is off by at most {:.3f} %\n", cfg, 100 * worst);
}

// The bins hold about equal shares of some scatterings: first by energy, and then by angle.
class EvenBins {
 public:
  static constexpr std::size_t kRows = 12, kBins = kRows * kRows;

  explicit EvenBins(const std::vector<Scattering>& drawn)
      : energies_(edges_of(drawn, &Scattering::energy, kRows)) {
    std::array<std::vector<Scattering>, kRows> by_energy;
    for (const Scattering& one : drawn) by_energy.at(bin_in(energies_, one.energy)).push_back(one);
    // The row of the elastic line holds more than its share, and so gets more bins.
    for (const auto& row : by_energy)
      cosines_.push_back(edges_of(row, &Scattering::cosine, kBins * row.size() / drawn.size()));
  }

  std::vector<double> count(const std::vector<Scattering>& drawn) const {
    std::vector<double> counts(kRows * kBins);
    for (const Scattering& one : drawn) {
      const std::size_t row = bin_in(energies_, one.energy);
      ++counts[row * kBins + bin_in(cosines_[row], one.cosine)];
    }
    return counts;
  }

 private:
  // An edge is moved off any sharp line, so that rounding does not divide the line between two bins.
  static std::vector<double> edges_of(const std::vector<Scattering>& drawn, double Scattering::*member,
                                      std::size_t bins) {
    std::vector<double> values, edges;
    for (const Scattering& one : drawn) values.push_back(one.*member);
    std::sort(values.data(), values.data() + values.size());
    for (std::size_t i = 1; i < bins; ++i) edges.push_back(values[i * values.size() / bins] + 2e-5);
    return edges;
  }

  static std::size_t bin_in(const std::vector<double>& edges, double value) {
    return std::upper_bound(edges.data(), edges.data() + edges.size(), value) - edges.data();
  }

  std::vector<double> energies_;
  std::vector<std::vector<double>> cosines_;
};

// Makes a chi-square test of two samples of one size, which a right pair fails once in 150,000.
::testing::AssertionResult drawn_alike(const EvenBins& bins, const std::vector<Scattering>& ours,
                                       const std::vector<Scattering>& theirs) {
  const auto a = bins.count(ours), b = bins.count(theirs);
  double chi2 = 0;
  int freedom = -1;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a.at(i) + b.at(i) == 0) continue;
    chi2 += std::pow(a.at(i) - b.at(i), 2) / (a.at(i) + b.at(i));
    ++freedom;
  }
  const double limit =
      freedom > 0 ? quantile(complement(boost::math::chi_squared(freedom), 1 / 150000.0)) : 0;
  return ::testing::AssertionResult(chi2 <= limit)
         << fmt::format("chi-square is {:.1f} for {} degrees of freedom", chi2, freedom);
}

::testing::AssertionResult is_share_of(double count, std::size_t trials, double share) {
  const double expected = static_cast<double>(trials) * share;
  return agrees({count, std::sqrt(expected * (1 - share))}, expected);
}

// Traces rays from the centre of a sphere of two free paths, and returns their first scatterings.
std::vector<Scattering> trace_scatterings(const std::string& cfg, double wavelength, Precision precision,
                                          std::uint64_t rays) {
  const double radius = 2 / Oracle(cfg).scattering(wavelength);
  Outcome outcome = run("[instrument]\nuservars = ['order']\n" + beam(wavelength) +
                            sample_of(cfg, fmt::format("radius = {}\nmultscat = 0\nabsorptionmode = 0\n"
                                                       "extend = 'order = SCATTERED; p = 1;'",
                                                       radius)) +
                            component("rays", "MCPL_output", "when = 'order > 0'"),
                        in_precision(precision, rays));
  auto& events = outcome.events["rays"];
  const std::vector<double>&vx = events["vx"], &vy = events["vy"], &vz = events["vz"];
  std::vector<Scattering> ours;
  double rightwards = 0;
  for (std::size_t i = 0; i < vx.size(); ++i) {
    const double speed = std::hypot(vx[i], vy[i], vz[i]);
    ours.push_back({vz[i] / speed, std::pow(speed * wavelength / kernel::kSpeedTimesWavelength, 2)});
    rightwards += vx[i] > std::abs(vy[i]) ? 1 : 0;
  }
  EXPECT_TRUE(is_share_of(static_cast<double>(ours.size()), rays, -std::expm1(-2)));
  EXPECT_TRUE(is_share_of(rightwards, ours.size(), 0.25));
  return ours;
}

void expect_scatterings(const std::string& cfg, double wavelength, Precision precision, std::uint64_t rays) {
  const std::string label = fmt::format("{} at {} A in {} precision", cfg, wavelength,
                                        precision == Precision::kDouble ? "double" : "single");
  SCOPED_TRACE(label);
  const std::vector<Scattering> ours = trace_scatterings(cfg, wavelength, precision, rays);
  const Oracle oracle(cfg);
  const EvenBins bins(oracle.draw(wavelength, 3000));
  const ::testing::AssertionResult alike = drawn_alike(bins, ours, oracle.draw(wavelength, ours.size()));
  EXPECT_TRUE(alike);
  if (kIsFull) fmt::print("{}: {}\n", label, alike.message());
}

}  // namespace

class TenMaterials : public ::testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(NCrystal, TenMaterials,
                         ::testing::Values("Al_sg225.ncmat;temp=20K", "Al_sg225.ncmat;temp=600K",
                                           "Be_sg194.ncmat;temp=80K", "V_sg229.ncmat",
                                           "Cu_sg225.ncmat;temp=450K;density=0.6x",
                                           "Al2O3_sg167_Corundum.ncmat;temp=200K",
                                           "Polyethylene_CH2.ncmat;temp=50K", "LiquidWaterH2O_T293.6K.ncmat",
                                           "LiquidHeavyWaterD2O_T293.6K.ncmat",
                                           "phases<0.1*Ni_sg225.ncmat&0.9*freegas::He/150kgm3>;temp=100K"));

TEST_P(TenMaterials, HaveTheLibrarysCrossSections) { expect_cross_sections(GetParam()); }

TEST_P(TenMaterials, ScatterAsTheLibraryDoes) {
  const std::string cfg = GetParam();
  if (!kIsFull) {
    expect_scatterings(cfg, 1.8, Precision::kDouble, 20000);
    expect_scatterings(cfg, 10, Precision::kSingle, 20000);
    return;
  }
  for (const double wavelength : {0.5, 1.8, 4.0, 15.0}) {
    expect_scatterings(cfg, wavelength, Precision::kDouble, 100000);
    // In a cold solid, elastic scattering would hide any fault in the rest.
    expect_scatterings(cfg + ";elas=0", wavelength, Precision::kSingle, 100000);
  }
}

using NCrystalTables = WithDataFolder;

TEST_F(NCrystalTables, FollowTheSettingsOfAConfiguration) {
  for (const char* cfg :
       {"void.ncmat", "gasmix::0.7xAr+0.3xCO2/2atm", "solid::CH2/1gcm3", "solid::CH2/1gcm3;incoh_elas=0",
        "solid::CH2/1gcm3;coh_elas=0", "Al_sg225.ncmat;inelas=freegas", "Al_sg225.ncmat;inelas=sterile",
        "Al_sg225.ncmat;vdoslux=0;dcutoff=1;coh_elas=0", "Al_sg225.ncmat;temp=1.5K",
        "phases<0.4*void.ncmat&0.6*V_sg229.ncmat;inelas=0>;density=2gcm3",
        "phases<0.5*Al_sg225.ncmat&0.5*V_sg229.ncmat>;inelas=0;phasechoice=1"})
    expect_cross_sections(cfg);
}

TEST_F(NCrystalTables, ScatterAtAnyWavelength) {
  const std::uint64_t rays = kIsFull ? 100000 : 10000;
  // The table of water ends at 0.14 Å.
  for (const auto& [cfg, wavelength] :
       std::vector<std::pair<std::string, double>>{{"LiquidWaterH2O_T293.6K.ncmat", 0.12},
                                                   {"LiquidWaterH2O_T293.6K.ncmat", 0.001},
                                                   {"Al_sg225.ncmat;temp=20K;elas=0", 1.8},
                                                   {"Al_sg225.ncmat;temp=600K", 1e4},
                                                   {"freegas::He/150kgm3", 1e5}}) {
    for (const Precision precision : kBothPrecisions) expect_scatterings(cfg, wavelength, precision, rays);
  }
}

// The transfers that a slower neutron could have too make up E sigma(E) of that neutron, whatever the model.
// NCrystal's own draws miss this where its table ends, which is at 1.77 Å for this hydrogen.
TEST_F(NCrystalTables, ContinueATableAsTheCrossSectionsRequire) {
  const std::string cfg = "solid::CH2/1gcm3;elas=0";
  constexpr double kWavelength = 1.2;
  const std::vector<Scattering> drawn = trace_scatterings(cfg, kWavelength, Precision::kDouble, 50000);
  const Oracle oracle(cfg);
  for (const double longer : {1.4, 1.77, 3.0}) {
    const double energy = std::pow(kWavelength / longer, 2);
    const auto is_possible = [&](const Scattering& one) {
      const double along = std::sqrt(one.energy) * one.cosine;
      return std::pow(along - 1, 2) < energy * (1 + one.energy - 2 * along);
    };
    EXPECT_TRUE(is_share_of(static_cast<double>(std::ranges::count_if(drawn, is_possible)), drawn.size(),
                            energy * oracle.scattering(longer) / oracle.scattering(kWavelength)))
        << longer;
  }
}

TEST_F(NCrystalTables, AreSharedWithinAnInstrument) {
  const std::string cfg = "Al_sg225.ncmat;temp=20K";
  EXPECT_EQ(
      chain_of(sample_of(cfg) + sample_of(cfg, "radius = 0.02", "other")).pools.numbers<double>().size(),
      chain_of(sample_of(cfg)).pools.numbers<double>().size());
}

TEST_F(NCrystalTables, LeaveOtherPhysicsToTheLibrary) {
  folder.write("spheres.ncmat",
               "NCMAT v6\n@DENSITY\n2 g_per_cm3\n@DYNINFO\nelement C\nfraction 1\ntype freegas\n"
               "@OTHERPHASES\n0.1 void.ncmat\n@CUSTOM_HARDSPHERESANS\n50\n");
  const auto needs_cpu = [&](const std::string& cfg) {
    return !chain_of(sample_of(cfg), finding_files()).links[0].cpu_reason.empty();
  };
  EXPECT_TRUE(needs_cpu("spheres.ncmat"));
  EXPECT_FALSE(needs_cpu("spheres.ncmat;sans=0"));
  EXPECT_TRUE(needs_cpu("Al_sg225.ncmat;vdoslux=0;ucnmode=refine"));
  EXPECT_TRUE(
      needs_cpu("Ge_sg227.ncmat;inelas=0;dcutoff=1;mos=1deg;dir1=@crys_hkl:1,1,1@lab:0,0,1;"
                "dir2=@crys_hkl:0,1,-1@lab:0,1,0"));
}

}  // namespace psim::test
