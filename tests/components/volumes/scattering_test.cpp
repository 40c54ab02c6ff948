#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/components/volumes/volumes.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

bool has_ncrystal() {
  return refusal(component("process", "NCrystal_process", "cfg = 'void.ncmat'")).find("without NCrystal") ==
         std::string::npos;
}

// The ranges of the cosine of the scattering angle, and of the final energy, tell the laws apart.
const std::vector<std::string> kOutcomes = {"direct", "forward", "back", "slower", "faster"};

std::string outcomes(double wavelength) {
  const std::string speed = "sqrt(vx * vx + vy * vy + vz * vz)",
                    before = fmt::format("{}", 3956.034 / wavelength);
  return count_where("direct", "hypot(vx, vy) < 1e-6") +
         count_where("forward", "hypot(vx, vy) > 1e-6 && vz > 0") + count_where("back", "vz < 0") +
         count_where("slower", speed + " < 0.99 * " + before) +
         count_where("faster", speed + " > 1.01 * " + before);
}

}  // namespace

class VolumeScattering : public WithDataFolder {};

// A half-space of albedo w sends back 1 - H(1) sqrt(1 - w) of a normal beam.
TEST_F(VolumeScattering, AThickSlabReflectsAsChandrasekharFound) {
  constexpr double kAlbedo = 0.9;
  for (const char* keys : {"", "p_interact = 0.6", "p_interact = 1"}) {
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(square_beam(kThermalWavelength, 0.01) + scatterer("metal", 900, 100) +
                                      volume("slab", "box", "metal", 1, box_of(1, 1, 0.1) + keys) + master() +
                                      count_where("back", "vz < 0"),
                                  in_precision(precision, 40000));
      EXPECT_TRUE(agrees(outcome.intensity("back"), 1 - h_function(kAlbedo, 1) * std::sqrt(1 - kAlbedo)))
          << keys;
    }
  }
}

// On a GPU, rays pause between their flights unless the master may restore them. With one block, each warp
// passes the monitors many times before it takes a new ray.
TEST_F(VolumeScattering, PausesChangeNoRay) {
  for (const std::string grammar : {"", "split = 3", "when = '_uid % 5 == 0'"}) {
    const auto outcome = [&](const std::string& script) {
      RunOptions one_block = options(30000);
      one_block.numgangs = 1;
      return run(fmt::format("{}{}{}{}{}", square_beam(kThermalWavelength, 0.01), scatterer("metal", 900, 30),
                             volume("slab", "box", "metal", 1, box_of(1, 1, 0.01)),
                             master(fmt::format("{}\nextend = 'p *= SCATTERED; {}'", grammar, script)),
                             count_where("back", "vz < 0") + count_where("on", "vz > 0")),
                 one_block);
    };
    EXPECT_TRUE(same_results(outcome(""), outcome("if (x > 2) RESTORE_NEUTRON();"))) << grammar;
  }
}

// Into a direction of cosine m, it sends w H(1) H(m) m / (4 pi (1 + m)) per steradian.
TEST_F(VolumeScattering, AFocusKeepsTheMultipleScatteringThatEndsInIt) {
  constexpr double kAlbedo = 0.8, kCosine = 0.6, kRadius = 0.1, kDistance = 4;
  const double per_steradian = kAlbedo * h_function(kAlbedo, 1) * h_function(kAlbedo, kCosine) * kCosine /
                               (4 * std::numbers::pi * (1 + kCosine));
  const double side = kRadius / kDistance;
  for (const char* focus :
       {"focus_r = 0.2", "focus_xw = 0.3\nfocus_xh = 0.2", "focus_aw = 100\nfocus_ah = 60"}) {
    const Outcome outcome = run(
        square_beam(kThermalWavelength, 0.001) + scatterer("metal", 8000, 2000) +
            volume("slab", "box", "metal", 1,
                   box_of(0.1, 0.1, 0.004) + "target_x = 3.2\ntarget_z = -2.4\n" + focus) +
            master() +
            count_where("seen", fmt::format("0.8 * vx - 0.6 * vz > {} * sqrt(vx * vx + vy * vy + vz * vz)",
                                            std::cos(side))),
        options(focus[6] == 'a' ? 400000 : 40000));
    EXPECT_TRUE(
        agrees(outcome.intensity("seen"), per_steradian * 2 * std::numbers::pi * (1 - std::cos(side))))
        << focus;
  }
}

TEST_F(VolumeScattering, FractionsAndTheHeightOfConesChangeNoIntensity) {
  folder.write("lines.laz", "# column_d 1\n# column_j 2\n# column_F2 3\n# Vc 50\n2.5 8 2.0\n1.5 12 1.0\n");
  const auto seen = [&](const std::string& bragg, const std::string& incoherent) {
    return run(square_beam(2, 0.01) +
                   component("bragg", "Powder_process", "reflections = 'lines.laz'\nbarns = 1\n" + bragg) +
                   component("spins", "Incoherent_process", "sigma = 2\n" + incoherent) +
                   component("powder", "Union_make_material", "my_absorption = 5") +
                   volume("sample", "sphere", "powder", 1, "radius = 0.02\nrotated = [0, 0, 70]") + master() +
                   count_where("level", "fabs(vy) < 150 && fabs(vx) > 1"),
               finding_files(options(150000)))
        .intensity("level");
  };
  const Estimate natural = seen("", "");
  EXPECT_TRUE(agrees(seen("d_phi = 10", ""), natural));
  EXPECT_TRUE(agrees(seen("", "interact_fraction = 0.7"), natural));
  EXPECT_TRUE(agrees(seen("interact_fraction = 0.9", "interact_fraction = 0.3"), natural));
}

// Single scattering by a thin sample is all that PowderN and Phonon_simple have.
TEST_F(VolumeScattering, EachProcessScattersAsItsPlainSampleDoes) {
  folder.write("lines.laz",
               "# column_d 1\n# column_j 2\n# column_F2 3\n# Vc 50\n# sigma_inc 4\n# sigma_abs 3\n2.5 8 "
               "2.0\n1.1 12 1.0\n");
  folder.write("spots.lau",
               "# column_h 1\n# column_k 2\n# column_l 3\n# column_F2 4\n1 0 1 1.0\n-1 0 -1 1.0\n0 0 2 "
               "0.5\n0 0 -2 0.5\n");
  const std::string cell = "reflections = 'spots.lau'\nbarns = 1\nax = 2\nby = 2\ncz = 2\nmosaic = 120\n";
  const std::string lead = "a = 4.95\nb = 9.4\nM = 207.2\nc = 10\nDW = 1\nT = 300\n";
  const std::string sqw = "rho = 0.07\nsigma_inc = 5\nsigma_abs = 2\n",
                    lines = "reflections = 'lines.laz'\nbarns = 1\n";
  struct Pair {
    std::string process, keys, sample, sample_keys;
    double radius;
  };
  for (const auto& [process, keys, sample, sample_keys, radius] :
       std::vector<Pair>{{"Incoherent_process", "f_QE = 0.5\ngamma = 3", "Incoherent",
                          "f_QE = 0.5\ngamma = 3\nVc = 13.8\nsigma_abs = 0\np_interact = 0.5", 0.02},
                         {"Powder_process", lines + "sigma_inc = 0\nsigma_abs = 0", "PowderN", lines, 1e-5},
                         {"Single_crystal_process", cell, "Single_crystal", cell + "p_transmit = 0.5", 0.002},
                         {"Isotropic_Sqw_process", sqw, "Isotropic_Sqw", sqw, 0.02},
                         {"PhononSimple_process", lead + "unit_cell_volume = '4.95 * 4.95 * 4.95 / 4'",
                          "Phonon_simple", lead + "sigma_abs = 0\nsigma_inc = 0", 1e-5}}) {
    const std::string shape = fmt::format("radius = {}\nyheight = {}\n", radius, 4 * radius),
                      start = square_beam(2, radius);
    const RunOptions chosen = finding_files(options(20000));
    const std::string body = placed_at_origin("sample", sample, shape + sample_keys);
    const Outcome plain = run(fmt::format("{}{}{}", start, body, outcomes(2)), chosen);
    const Outcome nested = run(
        start + component("process", process, keys) + component("material", "Union_make_material") +
            volume("sample", "cylinder", "material", 1, shape + "p_interact = 0.5") + master() + outcomes(2),
        chosen);
    EXPECT_GT(nested.rays("forward") + nested.rays("back"), 1000) << process;
    for (const std::string& name : kOutcomes) {
      if (sample == "Phonon_simple" && name == "direct") continue;  // It scatters every ray.
      EXPECT_TRUE(agrees(nested.intensity(name), plain.intensity(name))) << process << ' ' << name;
    }
  }
}

TEST_F(VolumeScattering, AVolumeOfAnNCrystalMaterialScattersAsNCrystalSampleDoes) {
  if (!has_ncrystal()) GTEST_SKIP() << "needs NCrystal";
  const std::string shape = "radius = 0.02\nyheight = 0.04\n", start = square_beam(2.7155, 0.02);
  for (const std::string cfg :
       {"Ni_sg225.ncmat",
        "Si_sg227.ncmat;mos=1deg;dir1=@crys_hkl:0,0,1@lab:0,0,1;dir2=@crys_hkl:1,0,0@lab:1,0,0"}) {
    const Outcome plain =
        run(start + placed_at_origin("sample", "NCrystal_sample", fmt::format("{}cfg = '{}'", shape, cfg)) +
                outcomes(2.7155),
            options(20000));
    const Outcome nested = run(
        start + volume("sample", "cylinder", cfg, 1, shape) + master() + outcomes(2.7155), options(20000));
    EXPECT_GT(nested.rays("back"), 1000);
    for (const std::string& name : kOutcomes)
      EXPECT_TRUE(agrees(nested.intensity(name), plain.intensity(name))) << cfg << ' ' << name;
  }
}

TEST_F(VolumeScattering, AnExitVolumeHandsRaysToAPlainComponentAndASecondMasterTakesThemOn) {
  const Outcome outcome = run(
      "[instrument]\nuservars = ['before', 'in_all']\n" + square_beam(kThermalWavelength, 0.001) +
          component("marks", "Non_process", "sigma = 100\nunit_cell_volume = 100") +
          component("grey", "Union_make_material") +
          volume("wall", "sphere", "grey", 1, "radius = 0.05\nthickness = 0.01\nnumber_of_activations = 2") +
          volume("hole", "sphere", "Exit", 2, "radius = 0.02") +
          master("extend = 'before = number_of_scattering_events;'") +
          placed_at_origin("inside", "Monitor", "xwidth = 0.01\nyheight = 0.01\nextend = 'p /= 2;'") +
          master("inherit_number_of_scattering_events = 1\nextend = 'in_all = number_of_scattering_events;'",
                 "second") +
          count_where("clear_in", "before == 0") + count_where("clear", "in_all == 0") +
          count_where("all", "1"),
      options(20000));
  EXPECT_EQ(outcome.rays("inside"), 20000);
  EXPECT_TRUE(agrees(outcome.intensity("all"), 0.5));
  EXPECT_TRUE(agrees(outcome.intensity("clear_in"), 0.5 * std::exp(-1)));
  EXPECT_TRUE(agrees(outcome.intensity("clear"), 0.5 * std::exp(-2)));
}

// A slab reflects 2 R / (1 + R), since rays go to and fro between its faces.
TEST(VolumeInterfaces, AStepInThePotentialReflectsByFresnelsLaw) {
  constexpr double kDensity = 9.4e-6, kWavelength = 5;
  const double critical = kWavelength * std::sqrt(kDensity / std::numbers::pi);
  for (const double ratio : {0.8, 1.1}) {
    const double beyond = std::sqrt(std::max(ratio * ratio - 1, 0.0)),
                 one_face = std::pow((ratio - beyond) / (ratio + beyond), 2);
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(
          beam(kWavelength, fmt::format("z = -1; y = {0}; vy = -{0} * vz;", ratio * critical)) +
              scatterer("nickel", 0, 0, fmt::format("refraction_SLD = {}", kDensity)) +
              volume("slab", "box", "nickel", 1, box_of(0.1, 1e-4, 1.9) + "at = [0, -5e-5, 0]") + master() +
              count_where("up", "vy > 0") +
              count_where("parallel",
                          fmt::format("fabs(fabs(vy) / vz / {} - 1) < 1e-3 || z > 0.94", ratio * critical)),
          in_precision(precision, 20000));
      EXPECT_TRUE(agrees(outcome.intensity("up"), 2 * one_face / (1 + one_face))) << ratio;
      EXPECT_EQ(outcome.rays("parallel"), 20000) << ratio;
    }
  }
}

// A ray that enters squarely and leaves at 45 degrees is turned by 1 - n, towards the prism's tip.
TEST(VolumeInterfaces, APrismRefracts) {
  const double turn = 10 * 10 * 5e-6 / (2 * std::numbers::pi);
  const Outcome outcome =
      run(beam(10, "z = -1; x = 0.005;") + scatterer("glass", 0, 0, "refraction_SLD = 5e-6") +
              volume("prism", "box", "glass", 1, box_of(0.02, 0.02, 0.01) + "xwidth2 = 0") +
              master("enable_reflection = 0") +
              count_where("turned", fmt::format("fabs(vx / vz / {} - 1) < 1e-3", turn)),
          options(100));
  EXPECT_EQ(outcome.rays("turned"), 100);
}

TEST(VolumeInterfaces, AMirrorActsOnItsOwnFaceAlone) {
  const auto reflected = [](const std::string& faces) {
    return run(beam(5, "z = -1; y = 0.005; vy = -0.005 * vz;") +
                   component("film", "Mirror_surface", "R0 = 0.6") + scatterer("black", 0, 1e4) +
                   volume("plate", "box", "black", 1,
                          box_of(0.1, 0.01, 1) + "at = [0, -0.005, 0]\n" + faces) +
                   master() + count_where("up", "vy > 0"),
               options(20000))
        .intensity("up");
  };
  EXPECT_TRUE(agrees(reflected("plus_y_surface = 'film'"), 0.6));
  EXPECT_TRUE(agrees(reflected("all_face_surface = 'film, film'"), 2 * 0.6 / 1.6));
  EXPECT_EQ(reflected("minus_y_surface = 'film'\ncut_surface = 'film'").value, 0);
}

}  // namespace psim::test
