#include "lib/script/batch_interpreter.hpp"

#include <fmt/core.h>

#include "tests/script/bench.hpp"
#include "tests/script/program_generator.hpp"

namespace psim::script {
namespace {

constexpr BatchInterpreter::Rays kMostRays = 0xFFFF'7FFF'FFFF'FFF6;

// The rays are told apart by their first uservar.
void expect_same_as_singly(ScriptBench& bench, const RayScript& script, int uservars) {
  BatchInterpreter batch(bench.program, ScriptBench::kNcount);
  ASSERT_TRUE(batch.can_run(script));
  for (int ray = 0; ray < BatchInterpreter::kRays; ++ray) {
    for (int cell = 0; cell < uservars; ++cell)
      batch.column(kernel::kRayCells + cell).set(ray, kernel::integer_cell(cell == 0 ? ray : 0));
    batch.streams[ray] = {static_cast<kernel::U64>(ray), 0, 0};
  }
  ASSERT_TRUE(batch.run(script, kMostRays, {}));
  for (int ray = 0; ray < BatchInterpreter::kRays; ++ray) {
    if ((kMostRays >> ray & 1) == 0) continue;
    std::fill_n(bench.uservars, uservars, kernel::Cell{});
    bench.uservars[0].integer = ray;
    bench.ray.stream = {static_cast<kernel::U64>(ray), 0, 0};
    bench.run(script);
    ASSERT_EQ(batch.streams[ray].draws, bench.ray.stream.draws);
    for (int cell = 0; cell < uservars; ++cell)
      ASSERT_EQ(batch.column(kernel::kRayCells + cell)[ray].integer, bench.uservars[cell].integer) << ray;
  }
}

TEST(BatchInterpreter, RaysThatPartGetTheirOwnResults) {
  ScriptBench bench(R"(double table[3] = {1.5, 2.5, 4};
                       long steps(long n) { long count = 0; while (n > 1) { n = n % 2 ? 3 * n + 1 : n / 2; ++count; } return count; }
                       void add(double* to, double more) { if (more > 2) *to += more; })",
                    "long number, count; double sum");
  const RayScript script = bench.statements(R"(
    double own[40] = {0};
    count = steps(number);
    for (int i = 0; i < count; ++i) {
      if (i == 30) break;
      if (i % 7 == number % 7) continue;
      add(&own[i], table[i % 3] + (i % 2 ? rand01() : 0));
    }
    switch (number % 4) { case 0: return; case 1: count = -count; default: count += 1000; }
    for (int i = 0; i < 40; ++i) sum += own[i];)");
  expect_same_as_singly(bench, script, 3);
}

TEST(BatchInterpreter, OnlyRaysWithEqualOperandsShareAResult) {
  ScriptBench bench("double angle = 0.3;", "long number; double shared, base, power");
  const RayScript script = bench.statements(R"(
    shared = number % 2 ? sin(angle) / mcget_ncount() : cos(angle);
    base = pow(number == 20 ? 2 : 3, angle);
    power = pow(angle, number == 20 ? 2 : 3);)");
  expect_same_as_singly(bench, script, 4);
}

TEST(BatchInterpreter, GeneratedProgramsGiveTheSameForSomeRaysOrAll) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const GeneratedProgram program = generate_program(seed);
    SCOPED_TRACE(program.setup + program.statements);
    ScriptBench bench(program.setup, kGeneratedUservars);
    const RayScript script =
        bench.statements(fmt::format("if (whole[0] % {} == 0) {{ {} }}", 1 + seed % 3, program.statements));
    if (script.needs_cpu.empty()) expect_same_as_singly(bench, script, kGeneratedIntegers + kGeneratedReals);
  }
}

TEST(BatchInterpreter, LeavesFaultsToTheInterpreter) {
  for (const char* fault :
       {"n = 1 / (n - 5);", "int a[5]; a[n] = 1;", "while (n == 5) {}", "if (n == 5) exit(1);"}) {
    ScriptBench bench("", "long n");
    const RayScript script = bench.statements(fault);
    BatchInterpreter batch(bench.program, 1);
    batch.column(kernel::kRayCells).set(5, kernel::integer_cell(5));
    EXPECT_TRUE(batch.run(script, 0b011111, {})) << fault;
    batch.column(kernel::kRayCells).set(5, kernel::integer_cell(5));
    EXPECT_FALSE(batch.run(script, 0b111111, {})) << fault;
  }
}

TEST(DeadCode, AnArrayThatNothingReadsCostsNothing) {
  ScriptBench bench;
  const auto instructions = [&](const std::string& text) {
    const RayScript script = bench.statements(text);
    return bench.program.contents().entries[script.entry].live_code.code.size();
  };
  const std::string note =
      fmt::format("char note[] = \"{}\"; double unused = sin(x);", std::string(2000, 'a'));
  EXPECT_EQ(instructions(note + "p *= 2;"), instructions("p *= 2;"));
  bench.extend(note + "int i = x + 1999; y = note[i]; z = note[i + 1];");
  EXPECT_EQ(bench.ray.position.y, 'a');
  EXPECT_EQ(bench.ray.position.z, 0);
}

}  // namespace
}  // namespace psim::script
