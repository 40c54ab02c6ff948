// These tests cover the pulsed sources that need no file, Source_4PI, and the monitor of brilliance.
#include <fmt/core.h>

#include "tests/components/sources/probes.hpp"

namespace psim::test {
namespace {

TEST(Moderator, DecaysFasterAboveTheCriticalEnergy) {
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(
        component("source", "Moderator",
                  "radius = 0.01\ndist = 20\nEmin = 5\nEmax = 45\nEc = 15\ngamma = 20\nt0 = 30\nflux = 1e6") +
            source_probe("clock", "TOF_monitor", "nt = 40\ndt = 2\n", 0),
        in_precision(precision));
    const auto pulse = [](double t) {
      const auto at_energy = [&](double energy) {
        const double rate = (1 + std::pow(std::max(energy - 15, 0.0) / 20, 2)) / 30;
        return std::numbers::pi * rate * std::exp(-rate * t);
      };
      return integrate(at_energy, 5, 45, 40);
    };
    EXPECT_TRUE(follows(outcome.monitor("clock"), pulse));
  }
}

TEST(Moderator, SendsRaysIntoItsFarTail) {
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        run(component("source", "Moderator",
                      "radius = 0.01\ndist = 20\nEmin = 5\nEmax = 6\nt0 = 30\nflux = 1e6") +
                source_probe("tail", "TOF_monitor", "tmin = 600\ntmax = 660\n", 0),
            in_precision(precision));
    EXPECT_GT(outcome.rays("tail"), 100);
    EXPECT_TRUE(agrees(outcome.intensity("tail"), std::numbers::pi * (std::exp(-20) - std::exp(-22))));
  }
}

TEST(Source4Pi, FillsItsBallAndShinesEvenly) {
  const std::string sphere = "restore_neutron = 1\nradius = 1000\nnx = 6\nny = 4\n";
  const Outcome outcome =
      run(component("source", "Source_4PI", "radius = 0.2\nflux = 24\nE0 = 20\ndE = 5") +
          component("sky", "PSD_monitor_4PI", sphere) +
          component("core", "PSD_monitor_4PI",
                    sphere + "when = 'x*x + y*y + z*z < 0.01 && x > 0 && energy() > 22'"));
  EXPECT_TRUE(bins_agree(outcome.monitor("sky"), [](int bin) {
    const auto sine = [](int edge) { return std::sin((edge - 2) * std::numbers::pi / 4); };
    return 2 * (sine(bin % 4 + 1) - sine(bin % 4));
  }));
  EXPECT_TRUE(agrees(outcome.intensity("core"), 24 * 0.3 / 16));
}

// The source emits only at 4 angstrom, so that there is one lifetime.
std::string cold_butterfly(const std::string& keys) {
  return component("source", "ESS_butterfly",
                   "beamline = 5\nLmin = 3.9999\nLmax = 4.0001\ndist = 100\nfocus_xw = 0.1\nfocus_yh = 0.1\n"
                   "cold_frac = 1\n" +
                       keys + "\n");
}

// Returns the intensity per microsecond, of a total of 1.
double cold_pulse_at_4_angstrom(double t, double duration) {
  constexpr double kLifetime = 305.3;
  return t < 0 ? 0
               : -std::expm1(-std::min(t, duration) / kLifetime) *
                     std::exp(-std::max(t - duration, 0.0) / kLifetime) / duration;
}

// The result's error is far below that of any one bin that is compared with it.
double whole_cold_intensity() {
  static const double intensity =
      run(cold_butterfly("") + whole_beam_probe(), options(200000)).intensity("all").value;
  return intensity;
}

TEST(EssButterfly, PulseRisesAndDecaysWithOneLifetimeAndMayBeCutShort) {
  for (const Precision precision : kBothPrecisions) {
    for (const double multiplier : {3.0, 0.5}) {
      const Outcome outcome =
          run(cold_butterfly(
                  fmt::format("pulse_duration = 1e-3\ntmax_multiplier = {}\nextend = 'z = 0;'", multiplier)) +
                  source_probe("clock", "TOF_monitor", "xwidth = 1\nnt = 40\ndt = 100\n", 0),
              in_precision(precision));
      EXPECT_TRUE(follows(outcome.monitor("clock"), [&](double t) {
        return t < 1000 * multiplier ? whole_cold_intensity() * cold_pulse_at_4_angstrom(t, 1000) : 0;
      }));
    }
  }
}

TEST(EssButterfly, SendsRaysIntoItsFarTail) {
  const double share = integrate([](double t) { return cold_pulse_at_4_angstrom(t, 2857); }, 7500, 8500);
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        run(cold_butterfly("extend = 'z = 0;'") +
                source_probe("tail", "TOF_monitor", "xwidth = 1\ntmin = 7500\ntmax = 8500\n", 0),
            in_precision(precision));
    EXPECT_GT(outcome.rays("tail"), 1000);
    EXPECT_TRUE(agrees(outcome.intensity("tail"), whole_cold_intensity() * share));
  }
}

TEST(EssButterfly, TimeFocusingKeepsThePartOfThePulseInItsWindow) {
  constexpr double kFlight = 10 * 4 / 3956.034;  // s
  const std::string window = fmt::format(
      "tfocus_dist = 10\ntfocus_time = {}\ntfocus_width = 4e-3\nextend = 'z = 0;'", kFlight + 1.5e-3);
  const Outcome outcome = run(cold_butterfly(window) +
                              source_probe("clock", "TOF_monitor", "xwidth = 1\nnt = 40\ndt = 100\n", 0));
  EXPECT_TRUE(follows(outcome.monitor("clock"), [](double t) {
    return t < 3500 ? whole_cold_intensity() * cold_pulse_at_4_angstrom(t, 2857) : 0;
  }));
}

TEST(EssButterfly, PulsesAndModeratorsShareTheIntensityWhateverTheSampling) {
  const auto intensities = [](double cold_share, int pulses, double from) {
    const std::string keys = fmt::format(
        "beamline = 2\nLmin = 1\nLmax = 3\ndist = 2\nfocus_xw = 0.1\nfocus_yh = 0.1\ncold_frac = "
        "{}\nn_pulses = {}\n"
        "extend = 'kind = iscold; if (SCATTERED != 2 || fabs(lambda - wavelength()) > 1e-6) ABSORB;'",
        cold_share, pulses);
    const auto probe = [&](const char* name, int kind) {
      return source_probe(
          name, "Monitor",
          fmt::format("xwidth = 1\nyheight = 1\nwhen = 'kind == {} && t > {}'\n", kind, from));
    };
    return run("[instrument]\nuservars = ['kind']\n" + component("source", "ESS_butterfly", keys) +
               probe("cold", 1) + probe("thermal", 0));
  };
  const Outcome whole = intensities(0.5, 1, -1);
  const Outcome last_of_three = intensities(0.2, 3, 2 / 14.0);
  EXPECT_EQ(whole.rays("cold") + whole.rays("thermal"), whole.monitor("cold").ncount);
  for (const char* name : {"cold", "thermal"}) {
    const Estimate all = whole.intensity(name);
    EXPECT_TRUE(agrees(last_of_three.intensity(name), Estimate{all.value / 3, all.error / 3})) << name;
  }
}

TEST(EssButterfly, RefusesWhatTheFitsDoNotCover) {
  using ::testing::IsSubstring;
  EXPECT_PRED_FORMAT2(IsSubstring, "give 0.03 or 0.06", refusal(cold_butterfly("yheight = 0.04")));
  EXPECT_PRED_FORMAT2(IsSubstring, "give N, E, S or W", refusal(cold_butterfly("sector = 'NW'")));
  EXPECT_PRED_FORMAT2(IsSubstring, "a share above 1",
                      refusal(component("source", "ESS_butterfly", "cold_frac = 2\nLmin = 1\nLmax = 2")));
  EXPECT_PRED_FORMAT2(IsSubstring, "or none", refusal(cold_butterfly("tfocus_dist = 3")));
  EXPECT_PRED_FORMAT2(IsSubstring, "beamlines 1 to 10",
                      refusal(component("source", "ESS_butterfly", "beamline = 11\nLmin = 1\nLmax = 2")));
}

// The guide is 3 cm square, and the monitors count the rays within 0.01 rad in both planes, which the source
// fills. Their solid angle is 4e-4 sr.
TEST(Brilliance, APerfectFilledGuideTransfersAllOfItAndNeverMore) {
  const auto monitor = [](const char* name, double z) {
    return source_probe(
        name, "Brilliance_monitor",
        "when = 'fabs(vx) < 0.01 * vz && fabs(vy) < 0.01 * vz'\nxwidth = 0.03\nyheight = 0.03\nsrcarea = 9\n"
        "source_dist = 1.5\nFreq = 1\nnlam = 8\nlambda_0 = 2\nlambda_1 = 6\nnt = 1\nt_1 = 1e6\n",
        z);
  };
  const Outcome outcome =
      run(component("source", "Source_simple",
                    "xwidth = 0.06\nyheight = 0.06\ndist = 1\nfocus_xw = 0.03\nfocus_yh = 0.03\nlambda0 = "
                    "4\ndlambda = 2\nflux = 7") +
          monitor("before", 1) +
          component("guide", "Guide", "w1 = 0.03\nh1 = 0.03\nl = 20\nR0 = 1\nm = 9\nalpha = 0\nQc = 1") +
          monitor("after", 21.000001));
  EXPECT_TRUE(bins_agree(outcome.monitor("before"), [](int) { return 7; }));
  for (int bin = 0; bin < 8; ++bin) {
    const double transfer = outcome.monitor("after").bins[bin].w / outcome.monitor("before").bins[bin].w;
    EXPECT_LE(transfer, 1 + 1e-10);
    EXPECT_GT(transfer, 1 - 1e-3);  // A ray may leave sideways in the last micron.
  }
}

TEST(Brilliance, WithinThePulseIsTheMeanOverTheDutyCycle) {
  const Outcome outcome = run(
      beam(2.5, "t = 2e-3 * rand01();") +
      component(
          "b", "Brilliance_monitor",
          "Freq = 50\nsrcarea = 2\nnlam = 2\nlambda_0 = 2\nlambda_1 = 6\nnt = 3\nt_0 = 1000\nt_1 = 2500"));
  constexpr double kMean = 1 / (1e-4 * 2 * 2);  // This is the mean over all times.
  EXPECT_TRUE(agrees(outcome.intensity("b"), kMean / 2));
  EXPECT_TRUE(bins_agree(outcome.monitor("b_pulse"),
                         [](int bin) { return bin == 0 || bin == 2 ? kMean / (50 * 2e-3) : 0; }));
}

}  // namespace
}  // namespace psim::test
