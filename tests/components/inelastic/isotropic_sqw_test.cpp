#include <gmock/gmock.h>

#include "tests/components/inelastic/bench.hpp"

namespace psim::test {
namespace {

constexpr double kMeVPerK2 = 2.072125;
constexpr double kK = M_PI;  // This is the beam's wavenumber, at 2 angstrom.
constexpr double kEnergy = kMeVPerK2 * kK * kK;
constexpr double kKt = 50 / 11.605;
// The default sample is a speck with 1/m for each barn, and scatters this share of the beam where S is 1.
constexpr double kSpeck = 2e-7;

class IsotropicSqw : public WithDataFolder {
 protected:
  // The uservars hold the outputs, and n the number of scatterings.
  std::string bench(const Settings& settings, const std::string& probes) const {
    Settings defaults = {{"radius", 1e-7},  {"rho", 0.01},      {"sigma_coh", 1}, {"sigma_inc", -1},
                         {"p_interact", 1}, {"order", 1},       {"norm", 1},      {"T", -1},
                         {"classical", -1}, {"powder_barns", 1}};
    for (const char* name : {"sigma_abs", "thickness", "d_phi", "powder_Dd", "powder_DW", "threshold"})
      defaults[name] = 0;
    std::string keys = files +
                       "extend = 'n = SCATTERED; kind = type; momentum = q; loss = omega; "
                       "mismatch = VarSqw.type != type || VarSqw.dq != q || VarSqw.dw != -omega;'\n";
    for (const auto& [name, value] : defaults) keys += fmt::format("{0} = '{0}'\n", name);
    defaults["slowing"] = 1;
    for (const auto& [name, value] : settings) defaults.at(name) = value;
    return "[instrument]\nuservars = ['n', 'kind', 'momentum', 'loss', 'mismatch']\n" +
           parameter_table(defaults) + beam(2, "z = -1; vz /= slowing;") +
           component("sample", "Isotropic_Sqw", keys) + probes;
  }

  Outcome trace(const Settings& settings, const std::string& probes) const {
    return run(bench(settings, probes), finding_files(options(30000), precision));
  }

  MonitorResult histogram(const Settings& settings, const std::string& expression, double low,
                          double high) const {
    return trace(settings, histogram_of(expression, low, high)).monitor("histogram");
  }

  double total(const Settings& settings) const {
    return trace(settings, count_where("scattered", "n > 0")).intensity("scattered").value / kSpeck;
  }

  std::string warnings(const Settings& settings) const {
    ::testing::internal::CaptureStderr();
    run(bench(settings, ""), finding_files(options(10)));
    return ::testing::internal::GetCapturedStderr();
  }

  // Where S does not depend on q, the spectrum is S(w) kf / ki.
  ::testing::AssertionResult has_spectrum(const Settings& settings,
                                          const std::function<double(double)>& structure,
                                          double energy = kEnergy) const {
    return follows(histogram(settings, fmt::format("{} - energy()", energy), -8, 8), [&](double w) {
      return w < energy ? kSpeck * std::sqrt(1 - w / energy) * structure(w) : 0;
    });
  }

  static double line(double w) { return gaussian(w, 2); }

  void write_flat(const std::string& header, const SqwAxis& energy,
                  const std::function<double(double)>& structure = line) const {
    folder.write("coh",
                 sqw_text(header, {0, 0.5, 21}, energy, [&](double, double w) { return structure(w); }));
  }

  static constexpr SqwAxis kOneSide{0, 0.05, 201}, kBothSides{-10, 0.05, 401};
  std::string files = "Sqw_coh = 'coh'\n";
  Precision precision = Precision::kDouble;
};

TEST_F(IsotropicSqw, WithoutAFileIsLikeVanadiumAndStopsAtItsLastOrder) {
  files = "";
  const double total = 30 + 20 * 2200 / 1978.017;
  const std::string probes = count_where("direct", "kind == 116") + count_where("once", "kind == 118") +
                             count_where("rising", "vy > 0.5 * 1978.017");
  // The wall is 1 cm thick, inwards or outwards.
  for (const auto& sizes : {std::pair(0.01, 0.0), std::pair(0.03, 0.01), std::pair(0.002, -0.01)}) {
    const double radius = sizes.first, wall = sizes.second;
    const Outcome outcome = trace({{"radius", radius},
                                   {"thickness", wall},
                                   {"sigma_coh", 0},
                                   {"sigma_inc", 30},
                                   {"sigma_abs", 20},
                                   {"p_interact", wall == 0 ? -1 : 0.3}},
                                  probes);
    const double outer = wall < 0 ? radius - wall : radius, inner = wall == 0 ? 0 : outer - 0.01;
    // This gives the share that scatters once, into directions whose cosine with the beam has this weight.
    const auto once = [&](const std::function<double(double)>& weight) {
      const auto from_depth = [&](double spent) {
        const double z = spent < 0.01 ? spent - outer : outer - 0.02 + spent;
        const auto escape = [&](double c) {
          const auto half_chord = [&](double r) {
            return std::sqrt(std::max(r * r - z * z * (1 - c * c), 0.0));
          };
          const double way_out = half_chord(outer) - z * c - (z * c < 0 ? 2 * half_chord(inner) : 0);
          return weight(c) * std::exp(-total * way_out) / 2;
        };
        return 30 * std::exp(-total * spent) * integrate(escape, -1, 1, 400);
      };
      return integrate(from_depth, 0, 0.02, 200);
    };
    const auto rising = [](double c) {
      return std::acos(std::min(0.5 / std::sqrt(1 - c * c), 1.0)) / kernel::kPi;
    };
    EXPECT_TRUE(agrees(outcome.intensity("direct"), std::exp(-total * 0.02)));
    EXPECT_TRUE(agrees(outcome.intensity("once"), once([](double /*c*/) { return 1.0; })));
    EXPECT_TRUE(agrees(outcome.intensity("rising"), once(rising)));
  }
}

TEST_F(IsotropicSqw, MultipleScatteringConservesNeutrons) {
  write_flat("", kOneSide);
  for (const Precision each : kBothPrecisions) {
    precision = each;
    const Outcome outcome = trace({{"radius", 0.02},
                                   {"sigma_coh", 50},
                                   {"sigma_inc", 10},
                                   {"order", 0},
                                   {"T", 50},
                                   {"p_interact", 0.6}},
                                  count_where("all", "1") + count_where("often", "n > 3"));
    EXPECT_TRUE(agrees(outcome.intensity("all"), 1));
    EXPECT_GT(outcome.rays("often"), 1000);
  }
}

TEST_F(IsotropicSqw, AClassicalTableGetsItsQuantumCorrection) {
  write_flat("# Temperature 50\n", kOneSide);
  EXPECT_TRUE(has_spectrum({}, line));
  EXPECT_TRUE(has_spectrum({{"T", 0}}, [](double w) { return line(w) * 2 / (1 + std::exp(-w / kKt)); }));
  files = "Sqw_coh = 'coh'\nquantum_correction = 'Schofield'\n";
  EXPECT_TRUE(has_spectrum({{"T", 100}}, [](double w) { return line(w) * std::exp(w / (4 * kKt)); }));
  files = "Sqw_coh = 'coh'\nquantum_correction = 'harmonic'\n";
  EXPECT_TRUE(has_spectrum(
      {{"T", 0}}, [](double w) { return w == 0 ? line(0) : -line(w) * w / kKt / std::expm1(-w / kKt); }));
}

TEST_F(IsotropicSqw, AQuantumTableIsMirroredByDetailedBalance) {
  const auto balanced = [](double w) { return line(w) * std::exp(std::min(w, 0.0) / kKt); };
  write_flat("# Temperature 50\n# classical 0\n", kOneSide);
  EXPECT_TRUE(has_spectrum({{"T", 0}}, balanced));
  write_flat("# classical 1\n", kOneSide);
  EXPECT_TRUE(has_spectrum({{"T", 50}, {"classical", 0}}, balanced));
  // Nothing lies between a table that begins at 1.625 meV and its mirror image.
  write_flat("", {1.625, 0.05, 160});
  EXPECT_TRUE(has_spectrum({}, [](double w) { return std::abs(w) > 1.6 ? line(w) : 0; }));
}

TEST_F(IsotropicSqw, ATableWithBothSidesShowsItsTemperature) {
  const auto at_50_kelvin = [](double w) { return line(w) * std::exp(w / (2 * kKt)); };
  write_flat("# Temperature 500\n", kBothSides, at_50_kelvin);
  EXPECT_TRUE(has_spectrum({{"T", -2}}, at_50_kelvin));
  EXPECT_TRUE(has_spectrum({{"T", 25}}, [](double w) { return line(w) * std::exp(w / kKt); }));
}

TEST_F(IsotropicSqw, WarnsOfATableWithTheOppositeSignOfEnergy) {
  write_flat("", kBothSides, [](double w) { return line(w) * std::exp(-w / (2 * kKt)); });
  EXPECT_THAT(warnings({}), ::testing::HasSubstr("as if at -50 K"));
  write_flat("", kBothSides);
  EXPECT_EQ(warnings({}), "");
}

TEST_F(IsotropicSqw, ColdNeutronsReachLittleOfTheTableAndLoseNothingByIt) {
  write_flat("", kOneSide);
  for (const Precision each : kBothPrecisions) {
    precision = each;
    for (const double slowing : {4.0, 20.0})
      EXPECT_TRUE(has_spectrum({{"slowing", slowing}}, line, kEnergy / (slowing * slowing))) << slowing;
  }
}

TEST_F(IsotropicSqw, FollowsADispersionWithinTheKinematicLimits) {
  const auto structure = [](double q, double w) { return gaussian(w - 1.5 * q + 2, 0.6); };
  folder.write("coh", sqw_text("", {0, 0.04, 201}, {-10, 0.125, 161}, structure));
  const auto over_q = [&](double q) {
    return kSpeck * q / (2 * kK * kK) *
           integrate([&](double w) { return structure(q, w); },
                     std::max(-kMeVPerK2 * q * (q + 2 * kK), -10.0),
                     std::min(kMeVPerK2 * q * (2 * kK - q), 10.0), 100);
  };
  EXPECT_TRUE(
      follows(histogram({}, "V2K * sqrt(vx * vx + vy * vy + pow(vz - 1978.017, 2))", 0, 6.4), over_q));
  const Outcome outcome =
      trace({}, count_where("off_branch", "mismatch || fabs(loss - 1.5 * momentum + 2) > 3.5 || kind != 99"));
  EXPECT_EQ(outcome.rays("off_branch"), 0);
}

TEST_F(IsotropicSqw, TheSumRuleScalesTheTable) {
  write_flat("", {0, 0.001, 50}, [](double w) { return 7 * gaussian(w, 0.01); });
  EXPECT_NEAR(total({{"norm", 0.5}}), 3.5, 0.002);
  // The last row, at 10 / angstrom, is 0.5 wide like the others.
  const double covered = std::pow(10.25, 3) / 3;
  EXPECT_NEAR(total({{"norm", -1}, {"rho", 1}, {"sigma_coh", 0.01}}),
              (1000.0 / 3 - 2 * M_PI * M_PI) / covered, 0.001);
  files = "Sqw_inc = 'coh'\n";
  EXPECT_NEAR(total({{"norm", -1}, {"rho", 1}, {"sigma_coh", 0}, {"sigma_inc", 0.01}}), 1000.0 / 3 / covered,
              0.001);
}

TEST_F(IsotropicSqw, NeutronsThatOutrunTheTableKeepItsLastCrossSection) {
  write_flat("", {0, 0.001, 50}, [](double w) { return gaussian(w, 0.01); });
  EXPECT_NEAR(total({{"slowing", 0.1}}), 1, 0.001);
}

TEST_F(IsotropicSqw, EachPartScattersByItsOwnIntegral) {
  folder.write("coh", "# column_q 1\n# column_Sq 2\n0 1\n10 1\n");
  folder.write("inc", "# column_q 1\n# column_Sq 2\n0 0.25\n10 0.25\n");
  files += "Sqw_inc = 'inc'\n";
  const Outcome outcome = trace(
      {{"sigma_inc", 2}}, count_where("coherent", "kind == 99") + count_where("incoherent", "kind == 105"));
  EXPECT_TRUE(agrees(outcome.intensity("coherent"), kSpeck));
  EXPECT_TRUE(agrees(outcome.intensity("incoherent"), kSpeck / 2));
}

TEST_F(IsotropicSqw, TakesItsConstantsFromTheHeader) {
  folder.write("coh",
               "# column_q 1\n# column_Sq 2\n# sigma_coh 2\n# sigma_inc 0.5\n# nb_atoms 3\n# density 2\n"
               "# weight 50\n0 1\n10 1\n");
  const double per_barn = 100 * 2 * 0.602214 / 50;
  EXPECT_NEAR(total({{"rho", 0}, {"sigma_coh", 0}, {"sigma_inc", 0}}), 2.5 * per_barn, 1e-4);
  EXPECT_NEAR(total({{"rho", 0}, {"sigma_coh", -1}, {"sigma_inc", 4}}), 4 * per_barn, 1e-4);
}

TEST_F(IsotropicSqw, AListOfSOfQScattersElastically) {
  const auto structure = [](double q) {
    return q < 0.5 ? q * (1 + std::sin(1.0)) / 0.5 : 1 + std::sin(2 * q);
  };
  std::string text;
  for (int row = 0; row < 400; ++row)
    text += fmt::format("{} {}\n", 0.5 + 0.02 * row, structure(0.5 + 0.02 * row));
  folder.write("coh", text);
  files += "powder_format = [-1, 0, 0, 0, 0, 0, 1, 0, 0]\n";
  EXPECT_TRUE(follows(histogram({}, "loss == 0 ? momentum : -1", 0, 2 * kK),
                      [&](double q) { return kSpeck * q * structure(q) / (2 * kK * kK); }));
}

// Returns the share that a line scatters, from sigma = lambda^2 j d F^2 / (2 V).
double line_share(double multiplicity, double d, double f2) {
  const double wavelength = 2 * M_PI / kK;
  return 0.01 * wavelength * wavelength * multiplicity * d * f2 / 2;
}

constexpr const char* kTwoLines = "# column_j 1\n# column_d 2\n# column_F2 3\n8 2 3\n6 0.999 2\n4 0.5 1\n";

TEST_F(IsotropicSqw, PowderLinesAreSharpAndEndAtTheirBraggEdges) {
  folder.write("coh", kTwoLines);
  for (const Precision each : kBothPrecisions) {
    precision = each;
    const Outcome outcome = trace({}, count_where("at_60_degrees", "fabs(vz / 1978.017 - 0.5) < 1e-5"));
    EXPECT_EQ(outcome.rays("at_60_degrees"), 30000);
    EXPECT_NEAR(outcome.intensity("at_60_degrees").value / kSpeck, line_share(8, 2, 3), 1e-4);
  }
  EXPECT_NEAR(total({{"powder_barns", 0}, {"powder_DW", 0.5}}), line_share(8, 2, 3) / 200, 1e-6);
  EXPECT_NEAR(total({{"slowing", 0.998}}), (line_share(8, 2, 3) + line_share(6, 0.999, 2)) * 0.998 * 0.998,
              1e-4);
  EXPECT_EQ(total({{"slowing", 2.001}}), 0);
  const double all_lines = line_share(8, 2, 3) + line_share(6, 0.999, 2) + line_share(4, 0.5, 1);
  EXPECT_NEAR(total({{"slowing", 0.1}}), all_lines / 100, 1e-6);
}

TEST_F(IsotropicSqw, PowderLinesGoAsTheDensityOfCellsOfKnownVolume) {
  folder.write("coh", std::string("# Vc 100\n") + kTwoLines);
  EXPECT_NEAR(total({{"rho", 0}}), line_share(8, 2, 3), 1e-4);
  EXPECT_NEAR(total({{"rho", 0.005}}), line_share(8, 2, 3) / 2, 1e-4);
  EXPECT_THAT(warnings({{"rho", 0.04}}), ::testing::HasSubstr("4 times as dense"));
}

TEST_F(IsotropicSqw, PowderLinesHaveTheListsStrainAndDebyeWallerFactorAndCountOnce) {
  folder.write("coh", "# DW 0.5\n# column_j 1\n# column_d 2\n# column_F2 3\n# column_strain 4\n8 2 3 1e5\n");
  const double share = line_share(8, 2 / 0.9, 3) / 2;
  EXPECT_NEAR(total({}), share, 1e-4);
  files += "Sqw_inc = './coh'\n";
  EXPECT_NEAR(total({{"sigma_inc", 2}}), share + 2, 1e-4);
}

TEST_F(IsotropicSqw, PowderLinesWithAWidthAreGaussian) {
  folder.write("coh", "# column_j 1\n# column_d 2\n# column_F2 3\n8 2 3\n4 0.5 1\n");
  const Outcome outcome = trace({{"powder_Dd", 0.01}}, count_where("core", "fabs(momentum / PI - 1) < 0.01"));
  const double core = std::erf(1 / std::sqrt(2.0)) / std::erf(3 / std::sqrt(2.0));
  EXPECT_TRUE(agrees(outcome.intensity("core"), kSpeck * line_share(8, 2, 3) * core));
}

TEST_F(IsotropicSqw, DPhiKeepsWhatLiesWithinItsBand) {
  folder.write("coh", "# column_q 1\n# column_Sq 2\n0 1\n10 1\n");
  const std::string probes = count_where("outside", "fabs(vy) > 0.50001 * 1978.017") +
                             count_where("corner", "vx < 0 && vz > 0 && vy > 0.25 * 1978.017");
  for (const double coherent : {1.0, -1.0}) {
    const Outcome outcome =
        trace({{"d_phi", 60}, {"order", 0}, {"sigma_coh", coherent}, {"sigma_inc", -coherent}}, probes);
    EXPECT_EQ(outcome.rays("outside"), 0);
    EXPECT_TRUE(agrees(outcome.intensity("corner"), kSpeck / 32));
  }
}

TEST_F(IsotropicSqw, RefusesWhatHasNoMeaning) {
  write_flat("", kOneSide);
  const auto says = [&](const Settings& settings, const std::string& words) {
    return refusal(bench(settings, ""), finding_files()).find(words) != std::string::npos;
  };
  EXPECT_TRUE(says({{"rho", 0}}, "without a density"));
  EXPECT_TRUE(says({{"T", -5}}, "give kelvin"));
  EXPECT_TRUE(says({{"threshold", 1}}, "lower the threshold"));
  EXPECT_TRUE(says({{"p_interact", 2}}, "no ray is forced"));
  write_flat("# see Temperature 3\n", kOneSide);
  EXPECT_TRUE(says({{"T", 0}}, "could be prose"));
  files += "quantum_correction = 'Shofield'\n";
  EXPECT_TRUE(says({}, "Did you mean 'Schofield'"));
}

}  // namespace
}  // namespace psim::test
