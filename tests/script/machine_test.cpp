#include "tests/script/bench.hpp"

namespace psim::script {
namespace {

TEST(ScriptMachine, ReadsAndWritesTheRay) {
  ScriptBench bench("void twice(double* v) { *v *= 2; }", "seen; int counts[3]; long id");
  bench.ray.position = {1, 2, 3};
  bench.ray.outputs[0] = 2;
  bench.ray.stream.source = 1ULL << 40;
  bench.extend(
      "seen = p * mcget_ncount(); p /= 4; twice(&y); sz = x; t = wavelength(); counts[(int)type]++;"
      "id = _uid; SCATTER; SCATTERED += 2");
  EXPECT_EQ(bench.uservars[0].real, 1);
  EXPECT_EQ(bench.uservars[3].integer, 1);
  EXPECT_EQ(bench.uservars[4].integer, 1LL << 40);
  EXPECT_EQ(bench.ray.weight, 0.25);
  EXPECT_EQ(bench.ray.position.y, 4);
  EXPECT_EQ(bench.ray.spin.z, 1);
  EXPECT_NEAR(bench.ray.time, 3.956034, 1e-6);
  EXPECT_EQ(bench.ray.scattered, 3);
  EXPECT_EQ(bench.program.uservar_cells(), 5);
  EXPECT_THAT(bench.program.find_uservar("id"), testing::Optional(testing::FieldsAre(4, true)));
  EXPECT_FALSE(bench.program.find_uservar("counts"));
}

TEST(ScriptMachine, AbsorbLeavesTheScript) {
  ScriptBench bench;
  bench.extend("x = 1; for (;;) if (x > 0) ABSORB; else x = 3; x = 2;");
  EXPECT_EQ(bench.ray.fate, kernel::kAbsorbed);
  EXPECT_EQ(bench.ray.position.x, 1);
}

TEST(ScriptMachine, PropagatesUnderGravity) {
  ScriptBench bench;
  bench.surroundings = {{}, true, {0, -10, 0}};
  bench.ray.position.z = -100;
  bench.extend("PROP_Z0; x = y; PROP_DT(0.1);");
  EXPECT_DOUBLE_EQ(bench.ray.position.x, -0.05);
  EXPECT_DOUBLE_EQ(bench.ray.position.y, -0.2);
  bench.extend("ALLOW_BACKPROP; PROP_Z0;");
  EXPECT_DOUBLE_EQ(bench.ray.time, 0.1);
  EXPECT_TRUE(bench.ray.alive());
  bench.extend("ALLOW_BACKPROP; PROP_DT(-0.01); PROP_DT(0.02); vx += 1; PROP_Z0; x = 7;");
  EXPECT_EQ(bench.ray.fate, kernel::kPastEntrance);
  EXPECT_NE(bench.ray.position.x, 7);
}

TEST(ScriptMachine, ANegativeFlightAsksForARestore) {
  ScriptBench bench;
  bench.extend("PROP_DT(-1);");
  EXPECT_TRUE(bench.ray.restoring);
  EXPECT_EQ(bench.ray.time, 0);
}

TEST(ScriptMachine, BothPrecisionsDrawTheRaysOwnNumbers) {
  ScriptBench bench("", "u");
  const RayScript script = bench.statements("rand01(); u = rand01();");
  kernel::Ray<float> ray{};
  ray.stream = {5, 6, 7};
  Machine(bench.program, 1).run(script, ray, bench.uservars, {kernel::RandomKey{1, 2}});
  kernel::Stream<double> stream{5, 6, 8};
  EXPECT_EQ(bench.uservars[0].real, stream.uniforms(kernel::RandomKey{1, 2}, true)[0]);
  EXPECT_EQ(ray.stream.draws, 9U);
}

TEST(ScriptMachine, ConditionsThatIgnoreTheRayAreConstant) {
  ScriptBench bench("int mode = 2; char name[] = \"cold\";", "u");
  EXPECT_EQ(bench.condition("mode == 2 && !strcmp(name, \"cold\")").constant, true);
  EXPECT_EQ(bench.condition("i > mode", {{"i", std::int64_t{1}}}).constant, false);
  EXPECT_EQ(bench.condition("i > mode", {{"i", std::int64_t{3}}}).constant, true);
  for (const char* text : {"vz > 0", "u == 0", "rand01() < 2", "energy() > 0", "mcget_ncount() == 1000"}) {
    const RayScript script = bench.condition(text);
    EXPECT_FALSE(script.constant) << text;
    EXPECT_TRUE(bench.run(script)) << text;
  }
  EXPECT_FALSE(bench.run(bench.condition("x > 0")));
}

TEST(ScriptMachine, KnowsWhatAScriptDoes) {
  ScriptBench bench("", "u");
  EXPECT_FALSE(bench.statements("double a = x + u;").changes_ray);
  EXPECT_TRUE(bench.statements("u = 1;").changes_ray);
  EXPECT_TRUE(bench.condition("rand01() < 0.5").changes_ray);
  EXPECT_TRUE(bench.condition("sy > 0").uses_spin);
  EXPECT_FALSE(bench.statements("PROP_Z0;").uses_spin);
  EXPECT_TRUE(bench.statements("RESTORE_NEUTRON(INDEX_CURRENT_COMP, x, y, z, vx, vy, vz, t, sx, sy, sz, p);")
                  .may_restore);
  EXPECT_FALSE(bench.statements("ABSORB;").may_restore);
  EXPECT_TRUE(bench.statements("p = 1;").assigns_weight);
  EXPECT_FALSE(bench.statements("p *= 2; p = p / 3;").assigns_weight);
  EXPECT_EQ(bench.statements("printf(\"%g\", x);").needs_cpu, "");
  EXPECT_NE(bench.statements("char s[9]; sprintf(s, \"%g\", x);").needs_cpu, "");
  EXPECT_NE(bench.statements("double big[10000];").needs_cpu, "");
}

TEST(ScriptMachine, PrintsUnlessSilent) {
  ScriptBench bench;
  const RayScript script = bench.statements("printf(\"%s %g;\", name, vz);", {{"name", "slit"}});
  EXPECT_TRUE(script.prints);
  testing::internal::CaptureStderr();
  bench.run(script);
  Machine(bench.program, 1, true).run(script, bench.ray, bench.uservars, bench.surroundings);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "slit 1000;");
}

}  // namespace
}  // namespace psim::script
