// These tests cover the cases where C's arithmetic is not what a user of TOML means.
#include <gmock/gmock.h>

#include "lib/script/program.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

// The expression sees the whole numbers n = 3 and even = 4.
double value_of_expression(const std::string& expression, const std::string& setup = "",
                           bool mcstas_rules = false) {
  script::Program program({.mcstas_rules = mcstas_rules});
  program.define("n", std::int64_t{3}, {});
  program.define("even", std::int64_t{4}, {});
  program.run_setup({setup, {"test.toml", 2}});
  return script::as_real(program.evaluate({expression, {"test.toml", 9}}));
}

std::string warning_for(const std::string& expression, const std::string& setup = "") {
  return input_error_of([&] { value_of_expression(expression, setup); });
}

TEST(Doubts, TwoWrittenNumbersMakeAFraction) {
  const std::pair<const char*, double> cases[] = {
      {"1/2", 0.5},     {"2 + 1 / 2 * 8", 6},   {"-1/4", -0.25},   {"pow(8, 1/3)", 2},
      {"1/2/4", 0.125}, {"1/2 + 3/4", 1.25},    {"(int)(7/2)", 3}, {"2.0 * 3/4", 1.5},
      {"8/2 % 3", 1},   {"strlen(\"1/2\")", 3}, {"n * HALF", 1.5}, {"third", 1.0 / 3},
      {"whole", 3},     {"CHOSEN", 1}};
  const std::string setup =
      "#define HALF 1/2\ndouble third = 1/3; int whole = 7/2;\n#if 7/2 == 3\n#define CHOSEN 1\n#endif";
  for (const auto& [expression, value] : cases)
    EXPECT_DOUBLE_EQ(value_of_expression(expression, setup), value) << expression;
}

TEST(Doubts, AQuotientMayBeExactOrServeAsAWholeNumber) {
  const std::pair<const char*, double> cases[] = {{"even / 2 * 0.5", 1},
                                                  {"(int)(n / 2) * 0.5", 0.5},
                                                  {"(double)n / 2", 1.5},
                                                  {"floor(n / 2)", 1},
                                                  {"n / 2 % 2", 1},
                                                  {"n / 2 == 1", 1},
                                                  {"half", 1},
                                                  {"table[n / 2]", 20},
                                                  {"twice(n / 2)", 2},
                                                  {"n % 2 ? 7 : n / 2", 7},
                                                  {"halved", 1}};
  const std::string setup =
      "int half = n / 2, halved = n; halved /= 2; double table[] = {10, 20}; int twice(int k) { return 2 * "
      "k; }";
  for (const auto& [expression, value] : cases)
    EXPECT_EQ(value_of_expression(expression, setup), value) << expression;
}

TEST(Doubts, ADroppedRemainderMayNotReachARealNumber) {
  for (const char* expression :
       {"n / 2", "1 / n", "n / 2 * 0.5", "0.5 * (1 + n / 2 * 2)", "-(n / 2)", "2 * 1/3", "(1)/(2)",
        "(double)(n / 2)", "sqrt(n / 2)", "ceil(n / 2)", "n > 1 ? n / 2 : 0", "1 ? n / 2 : 0",
        "even / 2 + n / 2", "n / 2 + even / 2", "1.2 < n / 2"})
    EXPECT_THAT(warning_for(expression), HasSubstr("test.toml:9: a division of whole numbers drops"))
        << expression;
  for (const char* setup :
       {"double a = n / 2;", "const int k = 5; double a = k / 2;", "double a[] = {n / 2};",
        "double f(int k) { return k / 2; } f(3);", "double a = 1; a *= n / 2;"})
    EXPECT_THAT(warning_for("1", setup), HasSubstr("test.toml:2: a division of whole numbers drops"))
        << setup;
}

TEST(Doubts, WhatLooksLikeAPowerOrFabsIsRefused) {
  for (const char* power : {"2^10", "10^-3", "n^2", "2^n", "n^even", "(n + 1)^2", "2.0^3"})
    EXPECT_THAT(warning_for(power), HasSubstr("pow(a, b)")) << power;
  EXPECT_THAT(warning_for("abs(-0.5)"), HasSubstr("write fabs()"));
  const std::pair<const char*, double> cases[] = {
      {"(n > 0) ^ (n > 5)", 1}, {"n ^ 1", 2},  {"n ^ 0x6", 5}, {"(unsigned)n ^ 6", 5},
      {"n ^ (1 << n)", 11},     {"n ^= 6", 5}, {"abs(-n)", 3}};
  for (const auto& [expression, value] : cases)
    EXPECT_EQ(value_of_expression(expression), value) << expression;
}

TEST(Doubts, McStasDialectKeepsTheMeaningOfC) {
  EXPECT_EQ(value_of_expression("1/2 + n / 2 * 0.5 + (2^10) + abs(0.5)", "", true), 8.5);
}

TEST(Doubts, HoldForEachRay) {
  const auto toml = [](const std::string& script) {
    return beam(2, script) + component("m", "Monitor", "at = [0, 0, 1]");
  };
  const Outcome outcome =
      run(toml("p *= 1/2; int k = _uid / 2; p *= 2 * _uid / 2 + k > -1.0;"), options(100));
  EXPECT_TRUE(agrees(outcome.intensity("m"), 0.5));
  EXPECT_EQ(outcome.corrections.size(), 1);
  EXPECT_THAT(input_error_of([&] { run(toml("x = 1e-6 * (_uid / 99);"), options(100)); }),
              HasSubstr("component 'beam': a division of whole numbers drops"));
}

TEST(Doubts, ASettingThatCountsMayDropARemainder) {
  const std::string head = "[parameters]\nn = { default = 5, type = 'int' }\n" + beam(2);
  const Outcome outcome =
      run(head + component("m", "PSD_monitor", "at = [0, 0, 1]\nnx = 'n / 2'\nny = 1\nsplit = 'n / 2'"),
          options(10));
  EXPECT_EQ(outcome.monitor("m").bins.size(), 2);
  EXPECT_EQ(outcome.rays("m"), 20);
  EXPECT_THAT(refusal(head + component("m", "PSD_monitor", "xwidth = 'n / 2'")),
              HasSubstr("drops a remainder"));
}

}  // namespace
}  // namespace psim::test
