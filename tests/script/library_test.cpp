#include "lib/script/library.hpp"

#include <cmath>

#include "lib/script/compiler.hpp"
#include "tests/script/bench.hpp"

namespace psim::script {
namespace {

TEST(ScriptLibrary, EveryFunctionCompiles) {
  const Program program({});
  auto& contents = const_cast<Contents&>(program.contents());
  for (const LibraryFunction& function : library_functions()) {
    EXPECT_EQ(library_function(contents, std::string(function.name)).name, function.name);
  }
}

TEST(ScriptLibrary, HandlesStrings) {
  ScriptBench bench(R"(
    char text[32] = "Al", copy[32];
    strncat(strcat(text, "2O3"), ".lazy", 4);
    memcpy(copy, text, sizeof text);
    memset(copy, '-', 2);
    memmove(copy + 1, copy, 4);
  )");
  EXPECT_EQ(bench.text("text"), "Al2O3.laz");
  EXPECT_EQ(bench.text("copy"), "---2O.laz");
  EXPECT_EQ(bench.text("strcasestr(text, \"o3\")"), "O3.laz");
  EXPECT_EQ(bench.text("strrchr(strdup(text), 'l')"), "laz");
  EXPECT_EQ(bench.whole("strstr(text, \"o3\") == NULL"), 1);
  EXPECT_EQ(bench.whole("strchr(text, '.') - text + 10 * strlen(text)"), 95);
  EXPECT_EQ(bench.whole("strcspn(text, \"0123\")"), 2);
  EXPECT_LT(bench.whole("strcmp(\"ab\", \"abc\")"), 0);
  EXPECT_EQ(bench.whole("strncasecmp(\"ABx\", \"aby\", 2)"), 0);
  EXPECT_EQ(bench.real("atof(\" 2.5e1 m\") + atoi(\"-12.9\")"), 13);
}

TEST(ScriptLibrary, FormatsAsPrintfDoes) {
  ScriptBench bench(R"(
    char all[100], cut[4];
    sprintf(all, "%5.2f|%-4d|%03x|%s|%c|%g|%lu|%*.*s|100%%|%g", PI, 42, 255, "ab", 'z', 1e-7, -1L, 3, 1, "xy", 2);
    int length = snprintf(cut, sizeof cut, "%d", 123456);
  )");
  EXPECT_EQ(bench.text("all"), " 3.14|42  |0ff|ab|z|1e-07|18446744073709551615|  x|100%|2");
  EXPECT_EQ(bench.text("cut"), "123");
  EXPECT_EQ(bench.whole("length"), 6);

  testing::internal::CaptureStderr();
  const ScriptBench printing(
      R"(printf("a"); fprintf(stdout, "%d", 1); MPI_MASTER(puts("b"); fflush(stdout);))");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "a1b\n");
}

TEST(ScriptLibrary, KnowsTheRunButNotTheEnvironment) {
  Program program({.ncount = 5, .seed = 70, .gravity = true});
  EXPECT_EQ(program.evaluate({"mcget_ncount() + mcseed + 100 * mcgravitation", {}}),
            Value(std::int64_t{175}));
  testing::internal::CaptureStderr();
  EXPECT_EQ(program.evaluate({"getenv(\"PATH\") == NULL", {}}), Value(std::int64_t{1}));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("PATH is set"));
}

TEST(ScriptLibrary, HasVectorAlgebra) {
  ScriptBench bench(R"(
    double a = 3, b = 0, c = 4, d = 1, e = 0, f = 0, g, h, k;
    NORM(a, b, c);
    vec_prod(d, e, f, d, e, f, 0, 2, 0);
    rotate(g, h, k, 1, 0, 5, PI / 2, 0, 0, 3);
    Rotation turn, back, both;
    rot_set_rotation(turn, PI / 2, PI / 2, 0);
    rot_transpose(turn, back);
    rot_mul(turn, back, both);
  )");
  EXPECT_EQ(bench.real("a"), 0.6);
  EXPECT_EQ(bench.real("d + 10 * e + 100 * f"), 200);
  EXPECT_NEAR(bench.real("g + 10 * h + 100 * k"), 510, 1e-12);
  // A quarter turn about x takes y to z; the next, about that new y, takes x to y.
  EXPECT_NEAR(bench.real("rot_apply(turn, coords_set(0, 1, 0)).x"), 1, 1e-15);
  EXPECT_NEAR(bench.real("rot_apply(turn, coords_set(0, 0, 1)).y"), 1, 1e-15);
  EXPECT_NEAR(bench.real("both[0][0] + both[1][1] + both[2][2]"), 3, 1e-15);
}

TEST(ScriptLibrary, SolvesAndIntersects) {
  ScriptBench bench("double first, last;");
  const auto expect_times = [&](const std::string& call, int result, double first, double last) {
    EXPECT_EQ(bench.whole(call), result) << call;
    EXPECT_NEAR(bench.real("first"), first, 1e-12) << call;
    EXPECT_NEAR(bench.real("last"), last, 1e-12) << call;
  };
  expect_times("solve_2nd_order(&first, &last, 1, -5, 6)", 2, 2, 3);
  expect_times("solve_2nd_order(&first, &last, 1, -1, -6)", 2, 3, -2);
  expect_times("solve_2nd_order(&first, &last, 0, 2, -1)", 1, 0.5, 0.5);
  EXPECT_EQ(bench.whole("solve_2nd_order(&first, NULL, 1, 0, 1)"), 0);
  expect_times("sphere_intersect(&first, &last, 3, 0, -10, 0, 0, 2, 5)", 1, 3, 7);
  expect_times("sphere_intersect(&first, &last, 6, 0, -10, 0, 0, 2, 5)", 0, 0, 0);
  expect_times("box_intersect(&first, &last, 0, 0, -10, 0, 0, 2, 1, 1, 4)", 1, 4, 6);
  expect_times("cylinder_intersect(&first, &last, 3, 0, -10, 0, 0, 2, 5, 1)", 1, 3, 7);
  expect_times("cylinder_intersect(&first, &last, 0, 3, 0, 0, -1, 0, 5, 2)", 1 + 2 + 16, 2, 4);
}

TEST(ScriptLibrary, SamplersHaveTheirMoments) {
  struct Sampler {
    std::string call;
    double mean, variance;
  };
  constexpr int kSamples = 4000;
  ScriptBench bench(R"(
    double solid_angle;
    double cosine(void) {
      double a, b, c;
      randvec_target_circle(&a, &b, &c, &solid_angle, 0, 3, 0, 4);
      return b / 3;
    }
  )");
  for (const Sampler& sampler : {Sampler{"rand01()", 0.5, 1. / 12},
                                 {"randpm1()", 0, 1. / 3},
                                 {"randnorm()", 0, 1},
                                 {"rand0max(6)", 3, 3},
                                 {"randminmax(2, 8)", 5, 3},
                                 {"randtriangle()", 0, 1. / 6},
                                 {"cosine()", 0.8, 0.16 / 12}}) {
    bench.program.run_setup({"double sum = 0, squares = 0; for (int i = 0; i < " + std::to_string(kSamples) +
                                 "; i++) { double v = " + sampler.call + "; sum += v; squares += v * v; }",
                             {}});
    const double mean = bench.real("sum") / kSamples;
    EXPECT_NEAR(mean, sampler.mean, 4 * std::sqrt(sampler.variance / kSamples)) << sampler.call;
    // Of these distributions, the normal one has the noisiest variance.
    EXPECT_NEAR(bench.real("squares") / kSamples - mean * mean, sampler.variance,
                4 * sampler.variance * std::sqrt(2. / kSamples))
        << sampler.call;
  }
  EXPECT_NEAR(bench.real("solid_angle / (2 * PI)"), 0.4, 1e-14);
}

}  // namespace
}  // namespace psim::script
