#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/components/polarisation/spin_probes.hpp"

namespace psim::test {
namespace {

constexpr double kGyromagneticRatio = -2 * kernel::kPi * 29.1646931e6;  // rad/s/T
constexpr Vector kTiltedSpin{0.6, 0, 0.8};

double speed_at(double wavelength) { return kernel::kSpeedTimesWavelength / wavelength; }

// Rodrigues's formula solves ds/dt = gamma s x B, in a constant field over so many seconds.
Vector after_larmor(const Vector& spin, const Vector& field, double duration) {
  const Vector axis = normalized(field);
  const double angle = -kGyromagneticRatio * length(field) * duration;
  return spin * std::cos(angle) + cross(axis, spin) * std::sin(angle) +
         axis * (dot(axis, spin) * (1 - std::cos(angle)));
}

// Solves the same equation in many short steps.
Vector after_small_steps(Vector spin, const std::function<Vector(double)>& field_at_time, double duration) {
  constexpr int kSteps = 20000;
  for (int i = 0; i < kSteps; ++i)
    spin = after_larmor(spin, field_at_time((i + 0.5) * duration / kSteps), duration / kSteps);
  return spin;
}

std::string field_from(const std::string& name, int type, const Vector& b, const std::string& keys) {
  return component(name, "Pol_Bfield",
                   fmt::format("field_type = {}\nBx = {}\nBy = {}\nBz = {}\n{}", type, b.x, b.y, b.z, keys));
}

std::string field_end(const std::string& name, const std::string& keys) {
  return component(name, "Pol_Bfield_stop", keys);
}

TEST(Precession, TurnsByLarmorsAngleAndIsSeenWithinTheField) {
  const Vector field{1e-4, -2e-4, 3e-5};
  const double v = speed_at(5);
  const std::string toml =
      polarised_beam(5, kTiltedSpin) + field_from("b", 1, field, on_axis(1)) +
      spin_probes("within", on_axis(1.7)) +
      component("nd", "Monitor_nD", on_axis(1.2) + "xwidth = 1\nyheight = 1\noptions = 'signal=sy x'") +
      component("slit", "Slit", on_axis(1.5) + "radius = 1\nextend = 'p *= 2 + sz;'") +
      field_end("end", on_axis(2)) + spin_probes("after", on_axis(3));
  for (const Precision precision : kBothPrecisions) {
    const double tolerance = precision == Precision::kDouble ? 1e-10 : 1e-4;
    const Outcome outcome = run(toml, in_precision(precision, 20));
    EXPECT_TRUE(has_spin(outcome, "within", after_larmor(kTiltedSpin, field, 0.7 / v), tolerance));
    EXPECT_NEAR(outcome.intensity("nd").value, after_larmor(kTiltedSpin, field, 0.2 / v).y, tolerance);
    EXPECT_NEAR(outcome.intensity("after").value, 2 + after_larmor(kTiltedSpin, field, 0.5 / v).z, tolerance);
    EXPECT_TRUE(has_spin(outcome, "after", after_larmor(kTiltedSpin, field, 1 / v), tolerance));
  }
}

TEST(Precession, NestedFieldsAddAndAShieldKeepsThemOut) {
  const Vector outer{0, 1e-4, 0};
  const Vector inner{2e-4, 0, 0};
  const double v = speed_at(5);
  // The inner field is turned by a right angle, so its z is the absolute x.
  const Outcome outcome = run(
      polarised_beam(5, kTiltedSpin) + field_from("outer", 1, outer, on_axis(1)) +
          field_from("inner", 1, {0, 0, inner.x},
                     on_axis(1.5, 90) + "radius = 0.1\nyheight = 1\nconcentric = 0") +
          field_from("shield", 0, {}, on_axis(2) + "radius = 0.2") + field_end("out", "radius = 0.2") +
          field_end("end", on_axis(3) + "xwidth = 1\nyheight = 1\nzdepth = 1") + spin_probes("p", on_axis(4)),
      options(20));
  Vector spin = after_larmor(kTiltedSpin, outer, 0.4 / v);
  spin = after_larmor(spin, outer + inner, 0.2 / v);
  EXPECT_TRUE(has_spin(outcome, "p", after_larmor(spin, outer, (0.2 + 0.3) / v), 1e-10));
}

TEST(Precession, ACoilWithinAShieldActsAlone) {
  const Vector coil{2e-4, 0, 0};
  const Outcome outcome =
      run(polarised_beam(5, kTiltedSpin) + field_from("outer", 1, {0, 1e-4, 0}, on_axis(1)) +
              field_from("shield", 0, {}, on_axis(1)) + field_from("coil", 1, coil, on_axis(2)) +
              spin_probes("p", on_axis(2.1)),
          options(20));
  EXPECT_TRUE(has_spin(outcome, "p", after_larmor(kTiltedSpin, coil, 0.1 / speed_at(5)), 1e-10));
}

TEST(Precession, EchoesThroughAGuideAGroupAndASplitUnderGravity) {
  RunOptions run_options = options(500);
  run_options.gravity = true;
  const Vector field{0, 1e-3, 0};
  const std::string toml =
      polarised_beam(5, kTiltedSpin, "vz *= 1 + 0.5 * randpm1(); vx = 20 * randpm1();") +
      field_from("first", 1, field, "") +
      component("guide", "Guide", "w1 = 0.01\nh1 = 0.01\nl = 0.8\nR0 = 1\nQc = 9") +
      component("left", "Slit", on_axis(0.9) + "xmin = 0\nxmax = 1\nyheight = 1\ngroup = 'g'\nsplit = 2") +
      component("right", "Slit", "xmin = -1\nxmax = 0\nyheight = 1\ngroup = 'g'") +
      component("flipper", "Pol_SF_ideal", on_axis(1) + "xwidth = 1\nyheight = 1\nnx = 1\nny = 0") +
      field_end("end", on_axis(2)) + spin_probes("p", on_axis(2));
  const Outcome outcome = run(toml, run_options);
  EXPECT_EQ(outcome.rays("p"), 1000);
  EXPECT_TRUE(has_spin(outcome, "p", {-kTiltedSpin.x, 0, kTiltedSpin.z}, 1e-9));
}

TEST(Precession, OnlyRaysThatEnteredAFieldFeelIt) {
  const Vector field{0, 1e-4, 0};
  const Outcome outcome =
      run(polarised_beam(5, kTiltedSpin, "x = _uid % 2 ? 0.1 : -0.1;") +
              field_from("b", 1, field, "when = 'x > 0'") + field_end("end", on_axis(1)) +
              spin_probes("in", "at = [0.1, 0, 0]", 0.1) + spin_probes("out", "at = [-0.2, 0, 0]", 0.1),
          options(20));
  EXPECT_TRUE(has_spin(outcome, "in", after_larmor(kTiltedSpin, field, 1 / speed_at(5)), 1e-10));
  EXPECT_TRUE(has_spin(outcome, "out", kTiltedSpin, 1e-12));
}

// The field varies from z = 10 to 11 and ends there. It begins half a metre earlier, at the face of its box.
Outcome through_varying_field(int type, const Vector& b, const Vector& spin, Precision precision) {
  return run(polarised_beam(5, spin) +
                 field_from("b", type, b, on_axis(10) + "xwidth = 1\nyheight = 1\nzdepth = 1") +
                 field_end("end", on_axis(11)) + spin_probes("p", on_axis(11)),
             in_precision(precision, 4));
}

TEST(Precession, InATurningFieldItIsExactFromSuddenToAdiabatic) {
  const double v = speed_at(5);
  const Vector first{-std::sqrt(0.5), std::sqrt(0.5), 0};
  // In the frame that turns with it, the field is constant and has a part along z.
  const Vector fictitious{0, 0, -kernel::kPi / 2 * v / kGyromagneticRatio};
  for (const double strength : {1e-7, 1e-5, 1e-3, 1.0}) {
    const Vector expected =
        after_larmor(after_larmor(first, first * strength + fictitious, 1.5 / v), -fictitious, 1.5 / v);
    EXPECT_TRUE(
        has_spin(through_varying_field(2, {0, strength, 0}, first, Precision::kDouble), "p", expected, 1e-6))
        << strength;
    EXPECT_TRUE(
        has_spin(through_varying_field(2, {0, strength, 0}, first, Precision::kSingle), "p", expected, 1e-4))
        << strength;
  }
}

TEST(Precession, InAReversingFieldItAgreesWithSmallSteps) {
  const double v = speed_at(5);
  for (const Vector& b :
       {Vector{1e-5, 1e-5, 0}, {1e-3, 0, 0}, {1e-3, 1e-5, 0}, {1e-3, 1e-4, 0}, {1e-3, 2e-3, 0}}) {
    const auto field = [&](double time) { return Vector{b.x * (2 - 2 * v * time), b.y, 0}; };
    const Vector expected = after_small_steps(kTiltedSpin, field, 1.5 / v);
    for (const Precision precision : kBothPrecisions)
      EXPECT_TRUE(has_spin(through_varying_field(3, b, kTiltedSpin, precision), "p", expected, 1e-3))
          << b.x << " " << b.y;
  }
}

// Majorana's, Landau's and Zener's formula holds for an endless sweep. The ends of this one add up to 3 By /
// Bx.
TEST(Precession, AStrongFieldThatReversesFlipsAsMajoranaFound) {
  for (const double small : {0.5e-3, 2e-3, 4e-3, 10e-3}) {
    constexpr double kLarge = 10;
    const double stays =
        std::exp(kernel::kPi * kGyromagneticRatio * small * small / (4 * kLarge * speed_at(5)));
    const Outcome outcome = through_varying_field(3, {kLarge, small, 0}, {1, 0, 0}, Precision::kDouble);
    EXPECT_NEAR(outcome.intensity("px").value, 2 * stays - 1, 1e-3 + 3 * small / kLarge) << small;
  }
}

// From the middle of the sweep on, the polarisation that is left is the root of the chance to stay. A ray
// that is already in a box enters the field at its far face, which is that middle.
TEST(Precession, HalfOfSuchASweepLeavesTheRootOfThat) {
  constexpr double kSmall = 3e-3;
  for (const double wavelength : {1.0, 5.0, 20.0}) {
    const Outcome outcome =
        run(polarised_beam(wavelength, {1, 0, 0}) +
                field_from("b", 3, {1, kSmall, 0}, "xwidth = 1\nyheight = 1\nzdepth = 1") +
                field_end("end", on_axis(1)) + spin_probes("p", on_axis(1)),
            options(4));
    const double expected =
        std::exp(kernel::kPi * kGyromagneticRatio * kSmall * kSmall / (8 * speed_at(wavelength)));
    EXPECT_NEAR(outcome.intensity("px").value, expected, 1e-3 + kSmall) << wavelength;
  }
}

TEST(Precession, FollowsTheFallThroughAFieldThatVariesWithHeight) {
  RunOptions run_options = options(4);
  run_options.gravity = true;
  const double duration = 2 / speed_at(200);
  // The field's z is the absolute -y, and its y the absolute z.
  const Outcome outcome =
      run(polarised_beam(200, kTiltedSpin) +
              field_from("b", 3, {1e-6, 2e-7, 0},
                         "rotated = [90, 0, 0]\nxwidth = 1\nyheight = 4\nzdepth = 0.2\nconcentric = 0") +
              spin_probes("p", on_axis(3)),
          run_options);
  const auto field = [](double time) { return Vector{1e-6 * (1 - 9.81 * time * time / 0.2), 0, 2e-7}; };
  EXPECT_TRUE(has_spin(outcome, "p", after_small_steps(kTiltedSpin, field, duration), 1e-3));
}

TEST(Precession, CountsRaysThatEnterTooManyFields) {
  const Outcome outcome =
      run(beam(5) + field_from("b", 1, {}, "repeat = 7") + spin_probes("p", on_axis(1)), options(10));
  EXPECT_EQ(outcome.component("b_5").loop_limit, 0);
  EXPECT_EQ(outcome.component("b_6").loop_limit, 10);
}

TEST(PolBfield, RefusesFieldsThatItCannotMake) {
  EXPECT_NE(refusal(field_from("b", 5, {}, "")).find("field_type = 5"), std::string::npos);
  EXPECT_NE(refusal(field_from("b", 2, {}, "")).find("zdepth"), std::string::npos);
}

}  // namespace
}  // namespace psim::test
