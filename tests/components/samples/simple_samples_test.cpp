// These tests cover V_sample, the small-angle spheres and the multilayer.
#include <cmath>
#include <complex>

#include "kernels/core/neutron.hpp"
#include "tests/components/samples/sample_bench.hpp"

namespace psim::test {
namespace {

using kernel::kPi;

// The sample is at the origin, and the uservar n counts its scatterings.
Outcome run_simple_sample(const std::string& source, const std::string& type, const std::string& keys,
                          const std::string& probes, Precision precision = Precision::kDouble,
                          std::uint64_t ncount = 40000) {
  return run("[instrument]\nuservars = ['n']\n" + source +
                 component("sample", type, keys + "\nextend = 'n = SCATTERED;'") + probes,
             options_with({}, ncount, precision));
}

std::string direct_and_scattered() {
  return count_where("direct", "n == 0") + count_where("scattered", "n > 0");
}

TEST(VSample, WithoutAbsorptionItLosesNoNeutron) {
  const Outcome outcome = run_simple_sample(
      beam(2, "z = -1;"), "V_sample", "radius = 0.02\nh = 0.01\nradius_i = 0.012\nsigma_abs = 0\nfrac = 0.4",
      direct_and_scattered());
  const double passed = std::exp(-kVanadiumScattering * 0.016);
  EXPECT_TRUE(agrees(outcome.intensity("direct"), passed));
  EXPECT_TRUE(agrees(outcome.intensity("scattered"), 1 - passed));
}

TEST(VSample, ForwardScatteringIsAttenuatedOnBothWays) {
  constexpr double kDepth = 0.01;
  constexpr double kShare = 1e-4 / (4 * kPi);
  const std::string keys =
      "xwidth = 1\nyheight = 1\nzdepth = 0.01\nfocus_xw = 0.01\nfocus_yh = 0.01\nmultiples = ";
  const auto scattered = [&](const char* multiples, Precision precision) {
    // Without a target, the focus lies 1 m ahead of the ray, wherever that is.
    return run_simple_sample(beam(2, "x = 0.4; z = -1;"), "V_sample", keys + multiples,
                             direct_and_scattered(), precision)
        .intensity("scattered");
  };
  const double once = kShare * kVanadiumScattering * kDepth * std::exp(-kVanadiumTotal * kDepth);
  const double kept =
      kShare * -std::expm1(-kVanadiumScattering * kDepth) * std::exp(-kVanadiumAbsorption * kDepth);
  EXPECT_TRUE(agrees(scattered("0", Precision::kDouble), once));
  EXPECT_TRUE(agrees(scattered("1", Precision::kSingle), kept));
}

// The result is in 1/(m sr), for spheres that fill 1 % of the volume with a contrast of 0.6 fm/AA^3.
double sphere_cross_section(double radius, double q) {
  const double x = q * radius;
  return 0.01 * 0.36 * 4 / 3 * kPi * std::pow(radius, 3) *
         std::pow(3 * (std::sin(x) - x * std::cos(x)) / (x * x * x), 2);
}

// The beam has k = 1/angstrom, where a ring of width dq has the solid angle 2 pi q dq.
double sphere_attenuation(double radius, double most_q) {
  return integrate([&](double q) { return 2 * kPi * q * sphere_cross_section(radius, q); }, 0, most_q, 20000);
}

std::string unit_wavenumber_beam() { return beam(2 * kPi, "z = -1;"); }

std::string histogram_of_q(double low, double high) {
  return histogram_of("n > 0 ? V2K * sqrt(vx * vx + vy * vy + (vz - K2V) * (vz - K2V)) : -1", low, high);
}

TEST(SansSpheres, FollowTheFormFactor) {
  const double depth = 0.002;
  const double passed =
      std::exp(-depth * (sphere_attenuation(80, 2) + 30 * 2200 / kernel::kSpeedPerWavenumber));
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run_simple_sample(
        unit_wavenumber_beam(), "Sans_spheres",
        "xwidth = 1\nyheight = 1\nzdepth = 0.002\nR = 80\nPhi = 0.01\nsigma_abs = 30\nfocus_r = 0.3",
        histogram_of_q(0, 0.045), precision);
    EXPECT_TRUE(follows(outcome.monitor("histogram"), [&](double q) {
      return depth * passed * 2 * kPi * q * sphere_cross_section(80, q);
    }));
  }
}

TEST(SansSpheres, CellFollowsTheFormFactorAboveItsBackground) {
  const double depth = 0.002;
  const double passed = std::exp(-depth * (sphere_attenuation(80, 0.5) + 4 * kPi * 20));
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        run_simple_sample(unit_wavenumber_beam(), "SANS_spheres2",
                          "zthick = 0.002\nR = 80\nphi = 0.01\ndsdw_inc = 0.2\nQmaxd = 0.5\nsc_aim = 0.8",
                          direct_and_scattered() + histogram_of_q(0.001, 0.081), precision);
    EXPECT_TRUE(agrees(outcome.intensity("direct"), passed));
    EXPECT_TRUE(follows(outcome.monitor("histogram"), [&](double q) {
      return depth * passed * 2 * kPi * q * (sphere_cross_section(80, q) + 20);
    }));
  }
}

// McStas gives the rays beyond Qmaxd the weight of all the scattering, and so makes neutrons.
TEST(SansSpheres, CellWithMultipleScatteringKeepsEveryNeutron) {
  for (const char* spheres : {"R = 80\nphi = 0.02\n", "R = 0.9\nphi = 1\ndrho = 3e11\n"}) {
    const Outcome outcome = run_simple_sample(
        unit_wavenumber_beam(), "SANS_spheres2",
        std::string(spheres) + "zthick = 0.002\ndsdw_inc = 0.1\nQmaxd = 0.5\nsans_aim = 0.8\nsinglesp = 0",
        count_where("all", "1") + count_where("again", "n > 1"));
    EXPECT_TRUE(agrees(outcome.intensity("all"), 1));
    EXPECT_GT(outcome.intensity("again").value, 0.02);
  }
}

// Returns the reflectivity at this momentum transfer, for a 4 angstrom beam.
double reflectivity_of(const std::string& keys, double q, Precision precision = Precision::kDouble) {
  const std::string source =
      beam(4, fmt::format("vy = -{:e} * K2V / 2; vz = sqrt(vz * vz - vy * vy); y = -vy / vz; z = -1;", q));
  return run_simple_sample(source, "Multilayer_Sample", keys, count_where("up", "vy > 0"), precision, 4)
      .intensity("up")
      .value;
}

std::complex<double> wavenumber_in(double density, double q) {
  return std::sqrt(std::complex<double>(q * q / 4 - 4 * kPi * density));
}

TEST(MultilayerSample, SubstrateFollowsFresnelAndItsRoughness) {
  const std::string keys = "nlayer = 0\nsldPar = [1e-6, 7e-6]\nsigmaPar = [4]";
  for (const Precision precision : kBothPrecisions) {
    EXPECT_NEAR(reflectivity_of(keys, 0.015, precision), 1, 1e-5);
    for (const double q : {0.02, 0.1, 0.6}) {
      const double inside = wavenumber_in(6e-6, q).real();
      const double expected =
          std::pow((q / 2 - inside) / (q / 2 + inside), 2) * std::exp(-2 * q * inside * 16);
      EXPECT_NEAR(reflectivity_of(keys, q, precision) / expected, 1, 1e-4) << q;
    }
  }
}

TEST(MultilayerSample, FreeFilmIsASquareBarrier) {
  for (const double q : {0.012, 0.02, 0.03, 0.07}) {
    const std::complex<double> inside = wavenumber_in(9e-6, q);
    const double ratio = std::norm(4 * kPi * 9e-6 * std::sin(inside * 150.0) / (q * inside));
    for (const Precision precision : kBothPrecisions) {
      EXPECT_NEAR(reflectivity_of("sldPar = [0, 9e-6, 0]\ndPar = [150]\nsigmaPar = [0, 0]", q, precision) /
                      (ratio / (1 + ratio)),
                  1, 1e-4)
          << q;
    }
  }
}

TEST(MultilayerSample, RepeatsAreTheStackSpeltOut) {
  const std::string repeated =
      "nlayer = 2\nnrepeats = 3\nsldPar = [0, 9e-6, -2e-6, 2e-6]\ndPar = [60, 40]\nsigmaPar = [3, 5, 7]";
  const std::string spelt =
      "nlayer = 6\nsldPar = [0, 9e-6, -2e-6, 9e-6, -2e-6, 9e-6, -2e-6, 2e-6]\n"
      "dPar = [60, 40, 60, 40, 60, 40]\nsigmaPar = [3, 5, 3, 5, 3, 5, 7]";
  for (const double q : {0.018, 0.065})
    EXPECT_NEAR(reflectivity_of(repeated, q), reflectivity_of(spelt, q), 1e-12);
}

TEST(MultilayerSample, SubstrateScattersWhatEntersIt) {
  // The ray goes straight down through 1 cm at 30 per metre, and on into a narrow rectangle 100 m below.
  const Outcome outcome = run_simple_sample(
      beam(4, "y = 1; vy = -vz; vz = 0;"), "Multilayer_Sample",
      "ythick = 0.01\nmu_inc = 30\nfrac_inc = 0.3\ntarget_index = 1\nfocus_xw = 0.1\nfocus_yh = 0.1",
      component("below", "Arm", "at = [0, -100, 0]") + count_where("down", "vy < 0"));
  EXPECT_TRUE(agrees(outcome.intensity("down"), 0.3 * std::exp(-0.3) * 1e-6 / (4 * kPi)));
}

TEST(MultilayerSample, RefusesAListThatIsTooShort) {
  const std::string message = refusal(beam(4) + component("sample", "Multilayer_Sample", "nlayer = 2"));
  EXPECT_NE(message.find("nlayer = 2 needs 4 values, and it has 3"), std::string::npos) << message;
}

}  // namespace
}  // namespace psim::test
