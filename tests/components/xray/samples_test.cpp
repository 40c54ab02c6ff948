#include <complex>

#include "tests/components/xray/photons.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test::xray {
namespace {

std::string foil(const std::string& type, double depth, const std::string& keys) {
  return component(
      "sample", type,
      fmt::format("at = [0, 0, 1]\nxwidth = {0}\nyheight = {0}\nzdepth = {0}\n{1}", depth, keys));
}

}  // namespace

// A grain of silicon is too small to absorb, and has no thermal motion.
class SiliconGrain : public ::testing::Test {
 protected:
  SiliconGrain() {
    folder_.write(
        "silicon.cif",
        "data_si\n_space_group_name_H-M_alt 'F d -3 m :2'\n_cell_length_a 5.431\n_cell_length_b "
        "5.431\n_cell_length_c 5.431\n"
        "_cell_angle_alpha 90\n_cell_angle_beta 90\n_cell_angle_gamma "
        "90\nloop_\n_atom_site_label\n_atom_site_fract_x\n"
        "_atom_site_fract_y\n_atom_site_fract_z\n_atom_site_B_iso_or_equiv\nSi1 0.125 0.125 0.125 0\n");
    folder_.write("silicon.laz",
                  "# Vc 160.19\n# At_number 14\n# multiplicity 8\n# density 2.33\n# column_j 1\n# column_d "
                  "2\n# column_F2 3\n8 3.1356 3732\n");
    folder_.write("neutrons.laz",
                  "# Vc 160.19\n# At_number 14\n# multiplicity 8\n# column_j 1\n# column_d 2\n# column_F2 "
                  "3\n8 3.1356 5.5\n");
    folder_.write("polar.cif",
                  "data_polar\n_space_group_name_H-M_alt 'P 1'\n"
                  "_cell_length_a 3.1356\n_cell_length_b 3.1356\n_cell_length_c 3.1356\n"
                  "_cell_angle_alpha 90\n_cell_angle_beta 90\n_cell_angle_gamma 90\n"
                  "loop_\n_atom_site_label\n_atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\n"
                  "_atom_site_B_iso_or_equiv\nFe1 0 0 0 0\nS1 0 0 0.25 0\n");
    finding.data_path = {folder_.path()};
  }

  // Returns the share of the beam in a ring of 3.1356 angstrom, without its polarisation factor. The first
  // argument is the sum of |F|^2 over the ring's reflections.
  static double ring(double squares = 8 * 32 * std::norm(kSilicon), double volume = 160.19) {
    const double wavelength = kEnergyTimesWavelength / kCopperLine;
    return kClassicalRadius * kClassicalRadius * wavelength * wavelength * 3.1356 * squares /
           (2 * volume * volume) * 1e10 * kSize;
  }

  // Returns a plate of polar.cif with c along its x, which is turned so that (0 0 l) reflects.
  static std::string polar_plate(int l, double depth, const std::string& keys) {
    return component(
        "sample", "Single_crystal",
        fmt::format("at = [0, 0, 1]\nrotated = [0, {}, 0]\nxwidth = 0.1\nyheight = 0.1\nzdepth = {}\n"
                    "reflections = 'polar.cif'\nay = 3.1356\nbz = 3.1356\ncx = 3.1356\nmosaic = 6\n"
                    "extend = 'kept = SCATTERED;'\n{}",
                    l * 14.2211, depth, keys));
  }

  // These are f0 + f' + i f'' for that ring, with the International Tables' corrections for copper's line.
  static constexpr std::complex<double> kSilicon{10.54 + 0.254, 0.330}, kIron{21.46 - 1.134, 3.197},
      kSulphur{12.28 + 0.333, 0.557};
  static double polar_square(int l) { return std::norm(kIron + std::complex<double>(0, l) * kSulphur); }

  static constexpr double kSize = 1e-8, kCosine = 0.87930;
  const std::string in_ring =
      "fabs(kz / (E2K * energy()) - 0.8793) < 0.005 && fabs(energy() - 8.04778) < 1e-4";
  RunOptions finding = options(400000);

 private:
  TemporaryFolder folder_;
};

TEST(AbsorptionSample, TheInnerBodyTakesThePlaceOfTheOuter) {
  const Outcome outcome = run(
      photons(10) +
          component(
              "sample", "Absorption_sample",
              "at = [0, 0, 1]\nmaterial_datafile_o = 'Water, Liquid'\nradius_o = 0.001\nyheight_o = 0.01\n"
              "material_datafile_i = 'Al'\nyheight_i = 1e-4\nz_i = 5e-4") +
          counter("after"),
      options(10));
  EXPECT_TRUE(within(0.005, outcome.intensity("after"), std::exp(-0.19 * 5.329 - 0.01 * 26.23 * 2.699)));
}

// At 10 keV copper absorbs 214.4 cm^2/g, of which the K shell takes 0.875. Its yield is 0.441, which tables
// give to 3 %.
TEST(Fluorescence, CopperGivesItsKLines) {
  const std::string lines = counter("alpha", "kept == FLUORESCENCE && fabs(energy() - 8.04) < 0.3") +
                            counter("k", "kept == FLUORESCENCE && energy() > 5");
  const Outcome outcome =
      run(photons(10) +
          foil("Fluorescence", 1e-8, "material = 'Cu'\np_interact = 0.9\nextend = 'kept = type;'") + lines);
  EXPECT_TRUE(within(0.03, outcome.intensity("k"), 214.4 * 8.96 * 1e-6 * 0.875 * 0.441));
  EXPECT_TRUE(within(0.01, outcome.intensity("alpha"), 0.879 * outcome.intensity("k").value));
}

// NIST gives water 0.163 cm^2/g of Compton's scattering at 100 keV, and 0.00535 of Rayleigh's.
TEST(Fluorescence, WaterScattersAsPublished) {
  const std::string events =
      counter("compton",
              "kept == COMPTON && fabs(1 / energy() - 0.01 - (1 - kz / (E2K * energy())) / 510.999) < 1e-6") +
      counter("rayleigh", "kept == RAYLEIGH");
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        run(photons(100) +
                foil("Fluorescence", 1e-5,
                     "material = 'H2O'\ndensity = 1\np_interact = 0.9\norder = 1\nextend = 'kept = type;'") +
                events,
            in_precision(precision, 2000000));
    EXPECT_TRUE(within(0.005, outcome.intensity("compton"), 0.1626e-3));
    EXPECT_TRUE(within(0.01, outcome.intensity("rayleigh"), 0.00535e-3));
  }
}

TEST(Fluorescence, AimingChangesNoIntensityInAThickSample) {
  const auto seen = [](const char* focus) {
    return run(photons(20, "Ex = 1") +
                   foil("Fluorescence", 1e-4,
                        std::string("material = 'FeNi'\ndensity = 8\np_interact = 0.5\n") + focus) +
                   component("detector", "Monitor",
                             "at = [0, 0, -0.1]\nrotated = [0, 180, 0]\nxwidth = 0.1\nyheight = 0.1\nwhen = "
                             "'kz > 0'"),
               options(400000))
        .intensity("detector");
  };
  EXPECT_TRUE(agrees(seen(""), seen("target_index = 1\nfocus_r = 0.08")));
}

TEST(Fluorescence, NoRayWandersForEverInAThickSample) {
  const Outcome outcome =
      run(photons(10) + foil("Fluorescence", 0.01, "material = 'Cu'") + counter("all"), options(20000));
  EXPECT_GT(outcome.intensity("all").value, 0.05);
  EXPECT_EQ(outcome.component("sample").loop_limit, 0);
}

TEST_F(SiliconGrain, APowderHasTheKinematicIntensityOfItsRing) {
  for (const char* file : {"silicon.cif", "silicon.laz"}) {
    const Outcome outcome =
        run(photons(kCopperLine) + foil("PowderN", kSize, fmt::format("reflections = '{}'", file)) +
                counter("ring", in_ring),
            finding);
    EXPECT_TRUE(within(0.005, outcome.intensity("ring"), ring() * (1 + kCosine * kCosine) / 2)) << file;
  }
  EXPECT_THAT(refusal(photons(8) + foil("PowderN", kSize, "reflections = 'neutrons.laz'"), finding),
              HasSubstr("a list for neutrons"));
}

TEST_F(SiliconGrain, APolarisedBeamIsWeakerInThePlaneOfItsField) {
  const std::string sides = counter("within", in_ring + " && fabs(ky) < 0.05 * fabs(kx)") +
                            counter("across", in_ring + " && fabs(kx) < 0.05 * fabs(ky)");
  finding.ncount = 4000000;
  const Outcome outcome =
      run(photons(kCopperLine, "Ex = 1") + foil("PowderN", kSize, "reflections = 'silicon.laz'") + sides,
          finding);
  const double arc = 2 * std::atan(0.05) / pi;
  EXPECT_TRUE(within(0.005, outcome.intensity("across"), ring() * arc));
  EXPECT_TRUE(within(0.005, outcome.intensity("within"), ring() * arc * kCosine * kCosine));
}

TEST_F(SiliconGrain, ACrystalThatIsTurnedAtRandomIsAPowder) {
  const Outcome outcome =
      run(photons(kCopperLine) +
              foil("Single_crystal", kSize,
                   "reflections = 'silicon.cif'\nmosaic = 60\npowder = 1\np_transmit = 0.1") +
              counter("ring", in_ring),
          finding);
  EXPECT_TRUE(within(0.005, outcome.intensity("ring"), ring() * (1 + kCosine * kCosine) / 2));
}

TEST_F(SiliconGrain, APowderAboveAnEdgeHasTheDispersionOfItsAtoms) {
  const double squares = 4 * std::norm(kIron + kSulphur) + polar_square(1) + polar_square(-1);
  for (const Precision precision : kBothPrecisions) {
    finding.precision = precision;
    const Outcome outcome = run(
        photons(kCopperLine) + foil("PowderN", kSize, "reflections = 'polar.cif'") + counter("ring", in_ring),
        finding);
    EXPECT_TRUE(within(0.005, outcome.intensity("ring"),
                       ring(squares, std::pow(3.1356, 3)) * (1 + kCosine * kCosine) / 2));
  }
}

// The reflection (0 0 1) turns a photon towards c.
TEST_F(SiliconGrain, APolarCrystalBreaksFriedelsLaw) {
  const auto reflected = [&](int l) {
    return run(photons(kCopperLine) + polar_plate(l, kSize, "p_transmit = 0.1") +
                   counter("spot", "kept == 1"),
               finding)
        .intensity("spot");
  };
  const Estimate mate = reflected(-1);
  const double ratio = polar_square(1) / polar_square(-1);
  const Estimate own = reflected(1);
  EXPECT_TRUE(within(0.005, {own.value, std::hypot(own.error, mate.error * ratio)}, mate.value * ratio));
}

// A symmetric Laue plate passes exp(-x). The reflected beam meets the Friedel mate, for which it would pass
// exp(-y). So the share x (exp(-y) - exp(-x)) / (x - y) is reflected exactly once.
TEST_F(SiliconGrain, ExtinctionOnTheWayOutFollowsThePolarisation) {
  for (const char* field : {"Ex = 1", "Ey = 1"}) {
    const Outcome outcome =
        run(photons(kCopperLine, field) +
                polar_plate(1, 5e-5, "material_datafile = ''\norder = 1\np_transmit = -1") +
                counter("direct", "kept == 0") + counter("spot", "kept == 1"),
            finding);
    const double x = -std::log(outcome.intensity("direct").value), y = x * polar_square(-1) / polar_square(1);
    EXPECT_TRUE(within(0.005, outcome.intensity("spot"), x * (std::exp(-y) - std::exp(-x)) / (x - y)))
        << field;
  }
}

// Silicon attenuates copper's line by 63.5 cm^2/g in NIST's tables.
TEST_F(SiliconGrain, ASampleAttenuatesAsItsCrystalDoes) {
  for (const auto& [type, keys] :
       {std::pair{"PowderN", ""}, {"Single_crystal", "mosaic = 1\np_transmit = 0.5"}}) {
    const Outcome outcome =
        run(photons(kCopperLine) +
                foil(type, 1e-4,
                     std::string("reflections = 'silicon.cif'\nextend = 'kept = SCATTERED;'\n") + keys) +
                counter("direct", "kept == 0"),
            finding);
    EXPECT_TRUE(within(0.01, outcome.intensity("direct"), std::exp(-63.5 * 2.329 * 0.01))) << type;
  }
}

}  // namespace psim::test::xray
