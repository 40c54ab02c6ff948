#include "tests/components/inelastic/bench.hpp"

namespace psim::test {
namespace {

// Returns the one-phonon cross-section in 1/(m sr) towards (0.8, 0.36, 0.48), integrated over the final
// energies between two limits with a narrow Gaussian for the delta function.
double one_phonon_cross_section(double gap, double temperature, double from, double to) {
  const double k = M_PI, a = 4.95, c = 10, per_k2 = 2.072125;
  const auto at_energy = [&](double final_energy) {
    const double kf = std::sqrt(final_energy / per_k2), loss = per_k2 * k * k - final_energy;
    const double qx = -0.8 * kf, qy = -0.36 * kf, qz = k - 0.48 * kf;
    double sum = 0;
    for (const double phase : {qx + qy, qx - qy, qx + qz, qx - qz, qy + qz, qy - qz})
      sum += 2 * (1 - std::cos(a / 2 * phase));
    const double phonon = std::sqrt(gap * gap + c * c / (a * a) * sum);
    const double bose = 1 / std::expm1(std::abs(loss) * 11.605 / temperature) + (loss > 0 ? 1 : 0);
    return kf / k * per_k2 * (qx * qx + qy * qy + qz * qz) / std::abs(loss) * bose *
           gaussian(phonon - std::abs(loss), 0.01);
  };
  return 4 / (a * a * a) * 0.9 * 9.4 * 9.4 / 207.2 * integrate(at_energy, from, to, 10000);
}

TEST(PhononSimple, CreatesAndAbsorbsPhononsByTheOnePhononCrossSection) {
  const std::string toml =
      parameter_table({{"gap", 0}, {"T", 300}}) + beam(2, "z = -0.1;") +
      component(
          "sample", "Phonon_simple",
          "radius = 0.01\nyheight = 0.1\nsigma_abs = 0\nsigma_inc = 0\na = 4.95\nb = 9.4\nM = 207.2\nc = 10\n"
          "DW = 0.9\nT = 'T'\ngap = 'gap'\ntarget_x = 800\ntarget_y = 360\ntarget_z = 480\nfocus_r = 1\n") +
      count_where("loss", "energy() < 20.45") + count_where("gain", "energy() > 20.45");
  const double path_and_solid_angle = 0.02 * M_PI * 1e-6;
  for (const auto& [gap, temperature] : {std::pair(0.0, 300.0), std::pair(4.0, 40.0)}) {
    const double loss = path_and_solid_angle * one_phonon_cross_section(gap, temperature, 5, 20.4);
    const double gain = path_and_solid_angle * one_phonon_cross_section(gap, temperature, 20.5, 35);
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(toml, options_with({{"gap", gap}, {"T", temperature}}, 30000, precision));
      EXPECT_TRUE(agrees(outcome.intensity("loss"), loss));
      EXPECT_TRUE(agrees(outcome.intensity("gain"), gain));
    }
  }
}

TEST(PhononSimple, AColdNeutronTakesUpAPhononAboveAWideGap) {
  const Outcome outcome = run(beam(5, "z = -0.1;") +
                                  component("sample", "Phonon_simple",
                                            "radius = 0.01\nyheight = 0.01\nsigma_abs = 0\nsigma_inc = 0\na "
                                            "= 4.95\nb = 9.4\nM = 207.2\nc = 1\n"
                                            "DW = 1\nT = 300\ngap = 10\ntarget_x = 1\nfocus_r = 0.1\n") +
                                  count_where("gain", "energy() > 13.27 && energy() < 13.31"),
                              options(1000));
  EXPECT_EQ(outcome.rays("gain"), 1000);
}

}  // namespace
}  // namespace psim::test
