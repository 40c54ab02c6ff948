#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

using NCrystalSample = WithDataFolder;

// This material has only Bragg scattering, and so also loads at once.
constexpr const char* kBraggAluminium = "cfg = 'Al_sg225.ncmat;inelas=0;incoh_elas=0;dcutoff=0.5'\n";
constexpr const char* kGermaniumCrystal =
    "Ge_sg227.ncmat;inelas=0;dcutoff=1;mos=5deg;dir1=@crys_hkl:1,1,1@lab:0,0,1;dir2=@crys_hkl:0,1,-1@lab:0,1,"
    "0";
// Aluminium has 4 atoms in a cell of 4.04958 Å, and absorbs 0.231 barn at 2200 m/s.
constexpr double kAluminiumPerBarn = 100 * 4 / (4.04958 * 4.04958 * 4.04958);

double aluminium_absorption(double wavelength) {
  return kAluminiumPerBarn * 0.231 * wavelength * kernel::kThermalSpeed / kernel::kSpeedTimesWavelength;
}

// Monitors "direct" and "scattered" count all such rays.
std::string in_beam(double wavelength, const std::string& keys, const std::string& script = "") {
  const std::string sphere = "radius = 5\nnx = 1\nny = 1\nrestore_neutron = 1\nwhen = ";
  return "[instrument]\nuservars = ['order']\n" + beam(wavelength, script) +
         component("sample", "NCrystal_sample", "at = [0, 0, 1]\nextend = 'order = SCATTERED;'\n" + keys) +
         component("direct", "PSD_monitor_4PI", sphere + "'order == 0'") +
         component("scattered", "PSD_monitor_4PI", sphere + "'order > 0'") +
         component("multiple", "PSD_monitor_4PI", sphere + "'order > 1'");
}

}  // namespace

TEST_F(NCrystalSample, OnlyAbsorbsBeyondTheBraggEdge) {
  const std::map<std::string, double> paths = {{"xwidth = 0.1\nyheight = 0.1\nzdepth = 0.2", 0.2},
                                               {"radius = 0.05\nyheight = 0.1", 0.08},
                                               {"radius = 0.05", 2 * std::sqrt(0.0012)},
                                               {"radius = 0.01", 0}};
  for (const auto& [shape, path] : paths) {
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(in_beam(5, kBraggAluminium + shape, "x = 0.03; y = 0.02;"),
                                  finding_files(options(10), precision));
      EXPECT_NEAR(outcome.intensity("direct").value, std::exp(-aluminium_absorption(5) * path), 1e-5)
          << shape;
    }
  }
  const Outcome by_chance =
      run(in_beam(5, kBraggAluminium + std::string("radius = 0.1\nabsorptionmode = 2")), options(20000));
  EXPECT_TRUE(agrees(by_chance.intensity("direct"), std::exp(-aluminium_absorption(5) * 0.2)));
  EXPECT_LT(by_chance.rays("direct"), 20000);
}

TEST_F(NCrystalSample, ScattersIntoTheConeOfBraggsLaw) {
  // At 4.4 Å only (111) reflects. A thin powder then has sigma = lambda^2 d j F^2 / (2 V n).
  const double spacing = 4.04958 / std::sqrt(3.0);
  const double f_squared =
      std::pow(4 * 0.3449, 2) * std::exp(-std::pow(2 * kernel::kPi / spacing, 2) * 0.0099);
  const double per_metre =
      kAluminiumPerBarn * 4.4 * 4.4 * spacing * 8 * f_squared / (2 * std::pow(4.04958, 3) * 4);
  Outcome outcome =
      run(in_beam(4.4, kBraggAluminium + std::string("radius = 0.02\nabsorptionmode = 0\nmultscat = 0")) +
              component("rays", "MCPL_output", "when = 'order > 0'"),
          options(20000));
  const double cosine = std::cos(2 * std::asin(4.4 / (2 * spacing)));
  const auto scattered_at = [&](double z) {
    const double way_out = std::sqrt(0.02 * 0.02 - z * z * (1 - cosine * cosine)) - z * cosine;
    return per_metre * std::exp(-per_metre * (z + 0.02 + way_out));
  };
  EXPECT_TRUE(agrees(outcome.intensity("scattered"), integrate(scattered_at, -0.02, 0.02)));
  EXPECT_TRUE(agrees(outcome.intensity("direct"), std::exp(-per_metre * 0.04)));
  EXPECT_EQ(outcome.rays("multiple"), 0);
  for (const double vz : outcome.events["rays"]["vz"])
    ASSERT_NEAR(vz * 4.4 / kernel::kSpeedTimesWavelength, cosine, 1e-6);
}

TEST_F(NCrystalSample, BothWaysToAbsorbAgree) {
  for (const int multscat : {0, 1}) {
    const auto scattered = [&](int mode) {
      const std::string keys =
          fmt::format("{}radius = 0.1\nmultscat = {}\nabsorptionmode = {}", kBraggAluminium, multscat, mode);
      return run(in_beam(4, keys), options(20000)).intensity("scattered");
    };
    EXPECT_TRUE(agrees(scattered(1), scattered(2)));
  }
}

TEST_F(NCrystalSample, AbsorbsAtOneRateInTimeWhateverTheSpeed) {
  // Hydrogen has 0.3326 barn at 2200 m/s, and speeds cold neutrons up.
  const double rate = 100 * 0.03 * 0.3326 * kernel::kThermalSpeed;
  const double entry = 0.99 * 10 / kernel::kSpeedTimesWavelength;
  Outcome outcome = run(in_beam(10, "cfg = 'freegas::H2/0.03perAa3'\nradius = 0.01") +
                            component("rays", "MCPL_output", "when = 'order > 0'"),
                        options(100));
  auto& rays = outcome.events["rays"];
  ASSERT_GT(rays["t"].size(), 50);
  for (std::size_t i = 0; i < rays["t"].size(); ++i)
    EXPECT_NEAR(rays["weight"][i] * 100, std::exp(-rate * (rays["t"][i] - entry)), 1e-6);
}

// McStas 3.7.25 with NCrystal 4.4.6 traced 4e5 rays.
TEST_F(NCrystalSample, AgreesWithMcStas) {
  struct Case {
    double wavelength;
    std::string keys;
    Estimate direct, scattered, multiple, backward;
  };
  const std::string crystal =
      "Ge_sg227.ncmat;inelas=0;dcutoff=1;mos=1deg;dir1=@crys_hkl:1,1,1@lab:1,0,1;dir2=@crys_hkl:0,1,-1@lab:0,"
      "1,0";
  const std::string box =
      "xwidth = 0.02\nyheight = 0.02\nzdepth = 0.01\nabsorptionmode = 2\ncfg = '" + crystal + "'";
  const std::string cylinder = "cfg = 'Al_sg225.ncmat;vdoslux=1'\nradius = 0.03\nyheight = 0.1";
  const std::string sphere = "cfg = 'freegas::H2/50kgm3'\nradius = 0.004";
  for (const Case& one :
       {Case{2, cylinder, {0.57748, 0.00115}, {0.33202, 0.00087}, {0.07442, 0.00041}, {0.17791, 0.00064}},
        Case{4.62, box, {0.57272, 0.00120}, {0.18403, 0.00068}, {0.13549, 0.00058}, {0.05009, 0.00035}},
        Case{10, sphere, {0.34698, 0.00093}, {0.64106, 0.00126}, {0.17651, 0.00066}, {0.29676, 0.00086}}}) {
    SCOPED_TRACE(one.keys);
    const Outcome outcome =
        run(in_beam(one.wavelength, one.keys,
                    "x = 0.004 * randpm1(); y = 0.004 * randpm1(); vz /= 1 + 0.05 * randpm1();") +
                component("backward", "PSD_monitor_4PI",
                          "radius = 5\nwhen = 'vz < 0 && vx * vx + vy * vy + vz * vz > 500 * 500'"),
            options(50000));
    EXPECT_TRUE(agrees(outcome.intensity("direct"), one.direct));
    EXPECT_TRUE(agrees(outcome.intensity("scattered"), one.scattered));
    EXPECT_TRUE(agrees(outcome.intensity("multiple"), one.multiple));
    EXPECT_TRUE(agrees(outcome.intensity("backward"), one.backward));
  }
}

TEST_F(NCrystalSample, NeedsACpuSectionOnlyForACrystalThatIsSwitchedOn) {
  RunOptions fused = options(10);
  fused.mode = Mode::kFused;
  const std::string crystal = fmt::format("radius = 0.1\ncfg = '{}'\n", kGermaniumCrystal);
  EXPECT_EQ(run(in_beam(2, crystal + "when = '1 > 2'"), fused).rays("direct"), 10);
  EXPECT_THAT(refusal(in_beam(2, crystal), fused), ::testing::HasSubstr("its material needs a library"));
  EXPECT_EQ(refusal(in_beam(2, kBraggAluminium + std::string("radius = 0.1")), fused), "");
}

TEST_F(NCrystalSample, NoDivisionOfTheWorkChangesARay) {
  for (const std::string material : {kGermaniumCrystal, "freegas::He/1000kgm3"}) {
    const std::string toml =
        in_beam(3, "radius = 0.05\nsplit = 2\ncfg = '" + material + "'", "vx = 500 * randpm1();") +
        component("all", "PSD_monitor_4PI", "radius = 6\nnx = 10\nny = 10");
    RunOptions one = options(3000), many = one;
    one.threads = 1;
    many.threads = 3;
    many.innerloop = 37;
    const Outcome outcome = run(toml, one);
    EXPECT_GT(outcome.rays("multiple"), 10) << material;
    EXPECT_TRUE(same_results(outcome, run(toml, many)));
    many.seed = 2;
    EXPECT_FALSE(same_results(outcome, run(toml, many)));
  }
}

TEST_F(NCrystalSample, FindsAFileOnTheDataPathAsUsersSaveIt) {
  const auto transmission = [&](const std::string& start, const std::string& density) {
    folder.write("my métal.ncmat",
                 start + "NCMAT v2\r\n# Å\r\n@DENSITY\r\n\t" + density +
                     " atoms_per_aa3\r\n@DYNINFO\r\nelement Al\r\nfraction 1\r\ntype sterile\r\n");
    const Outcome outcome =
        run(in_beam(5, "radius = 0.1\ncfg = 'my métal.ncmat;density=0.5x'"), finding_files(options(10)));
    EXPECT_EQ(outcome.data_files.size(), 1);
    return outcome.intensity("direct").value;
  };
  const double per_density = aluminium_absorption(5) / kAluminiumPerBarn * 100 * 0.5 * 0.2;
  EXPECT_NEAR(transmission("", "0.1"), std::exp(-per_density * 0.1), 1e-5);
  EXPECT_NEAR(transmission("\xEF\xBB\xBF", "0.2"), std::exp(-per_density * 0.2), 1e-5);
}

TEST_F(NCrystalSample, FindsFilesOfAnyEndingOnTheDataPath) {
  const std::string gas =
      "NCMAT v2\n@DENSITY\n0.1 atoms_per_aa3\n@DYNINFO\nelement Al\nfraction 1\ntype sterile\n";
  folder.write("mine.ncmat", gas);
  folder.write("mine.txt", gas);
  folder.write("mine.laz",
               "# lattice_a 4.05\n# spacegroup 225\n# formula Al\n# nformula_per_unitcell 4\n# column_h 1\n"
               "# column_k 2\n# column_l 3\n# column_F2 4\n1 1 1 1.8\n");
  for (const std::string cfg : {"mine.txt", "relpath::mine.ncmat", "mine.laz", "mine.laz ;temp=200K",
                                "phases<0.5*mine.txt;temp=9K&0.5* mine.txt;temp=9K>"}) {
    const Outcome outcome = run(in_beam(5, "radius = 0.1\ncfg = '" + cfg + "'"), finding_files(options(10)));
    EXPECT_FALSE(outcome.data_files.empty()) << cfg;
  }
}

TEST_F(NCrystalSample, NamesAFaultyFileAsItsUserDoes) {
  folder.write("bad.ncmat", "NCMAT v2\n@DENSITY\n x atoms_per_aa3\n");
  EXPECT_THAT(refusal(in_beam(2, "radius = 1\ncfg = 'bad.ncmat'"), finding_files()),
              ::testing::ContainsRegex("says: .*bad.ncmat"));
}

TEST_F(NCrystalSample, RefusesWithTheCause) {
  for (const auto& [keys, cause] : std::map<std::string, std::string>{
           {"radius = 1\ncfg = 'none.ncmat'", "--data-path"},
           {"radius = 1\ncfg = 'Al_sg225.ncmat;tmp=80K'", "says: "},
           {fmt::format("radius = 1\ncfg = '{};lcmode=-5'", kGermaniumCrystal), "Leave lcmode out"},
           {"radius = 1\nabsorptionmode = 3", "0, 1 or 2"},
           {"radius = 1\nxwidth = 1", "no shape"}}) {
    EXPECT_THAT(refusal(in_beam(2, keys)), ::testing::HasSubstr(cause));
  }
  EXPECT_EQ(run(in_beam(2, "radius = 0.1"), options(10)).rays("direct"), 10);
}

}  // namespace psim::test
