#include "lib/script/cuda.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tests/script/bench.hpp"
#include "tests/script/host_compiler.hpp"
#include "tests/script/program_generator.hpp"

namespace psim::script {
namespace {

// This compiles the CUDA text of some scripts for one thread of the host.
class PretendGpu {
 public:
  PretendGpu(const Program& program, const std::vector<RayScript>& scripts)
      : program_(program), library_("c++ -x c++ -std=c++20 -I.", host_text(program, scripts)) {}

  bool run(const RayScript& script, kernel::Ray<double>& ray, kernel::Cell* uservars) {
    const std::span<const kernel::Cell> shared = program_.shared_memory();
    const kernel::ScriptEnvironment environment{shared.data(), static_cast<int>(shared.size()),
                                                ScriptBench::kNcount, mailbox_.get()};
    using Script = bool(kernel::Ray<double>&, kernel::Cell*, const kernel::Surroundings<double>&,
                        const kernel::ScriptEnvironment&, int);
    Script* function = *library_.function<Script*>(fmt::format("entry_{}", script.entry));
    return function(ray, uservars, {}, environment, script.bindings);
  }

  void end_launch() {
    deliver(program_, *std::exchange(mailbox_, std::make_unique<kernel::ScriptMailbox>()));
  }

 private:
  static std::string host_text(const Program& program, const std::vector<RayScript>& scripts) {
    std::vector<int> entries;
    std::string exports = "using namespace psim::kernel;\n";
    for (const RayScript& script : scripts) {
      entries.push_back(script.entry);
      exports += fmt::format("auto entry_{0} = &script_{0}<double, Surroundings<double>>;\n", script.entry);
    }
    return R"(#define __device__
      template <class T> T atomicAdd(T* sum, T term) { return (*sum += term) - term; }
      template <class T> T atomicCAS(T* word, T old, T fresh) { return *word == old ? (*word = fresh, old) : *word; }
      )" + cuda_source(program, entries) +
           exports;
  }

  const Program& program_;
  HostLibrary library_;
  std::unique_ptr<kernel::ScriptMailbox> mailbox_ = std::make_unique<kernel::ScriptMailbox>();
};

TEST(ScriptCuda, GivesTheInterpretersResults) {
  ScriptBench bench("double* heap = malloc(16); heap[1] = 4;", kGeneratedUservars);
  std::vector<RayScript> scripts = {
      bench.statements(
          "PROP_DT(w * rand01()); p *= heap[1]; real[0] = randnorm() + z; whole[1] = strlen(s); SCATTER;",
          {{"unused", 1.0}, {"s", "four"}, {"w", 0.5}}),
      bench.statements("sphere_intersect(&t, &real[1], x, y, z, vx, vy, vz, 2); if (t < 0) ABSORB; t = 0;"),
      bench.condition("wavelength() > 4")};
  for (unsigned seed = 0; seed < 3; ++seed) {
    const GeneratedProgram generated = generate_program(seed);
    bench.program.run_setup({generated.setup, {}});
    scripts.push_back(bench.statements(generated.statements));
  }
  PretendGpu gpu(bench.program, scripts);
  kernel::Ray<double> ray = bench.ray;
  kernel::Cell uservars[kGeneratedIntegers + kGeneratedReals] = {};
  for (const RayScript& script : scripts) {
    SCOPED_TRACE(script.entry);
    EXPECT_EQ(gpu.run(script, ray, uservars), bench.run(script));
    for (int i = 0; i < kGeneratedIntegers; ++i) EXPECT_EQ(uservars[i].integer, bench.uservars[i].integer);
    // Psim's own kernels, unlike scripts, may be compiled with fused multiply-adds.
    for (int i = 0; i < kGeneratedReals; ++i) {
      EXPECT_DOUBLE_EQ(uservars[kGeneratedIntegers + i].real, bench.uservars[kGeneratedIntegers + i].real);
    }
    EXPECT_DOUBLE_EQ(ray.time, bench.ray.time);
    EXPECT_EQ(std::tie(ray.weight, ray.fate, ray.scattered, ray.stream.draws),
              std::tie(bench.ray.weight, bench.ray.fate, bench.ray.scattered, bench.ray.stream.draws));
  }
  EXPECT_NO_THROW(gpu.end_launch());
}

TEST(ScriptCuda, ReportsThroughTheMailbox) {
  ScriptBench bench("double table[3];\nint deep(int n) { return deep(n + 1); }");
  std::vector<RayScript> scripts;
  for (const char* text : {"\nwhile (vz > 0) {}", "\n\nx = table[(int)vz];", "deep(0);", "x = 1 / (int)y;",
                           "exit(4);", "char s[2];\nstrcpy(s, \"long\");", "double* a = table; *a = 1;"}) {
    scripts.push_back(bench.statements(text));
  }
  const RayScript print =
      bench.statements(R"(char s[] = "own"; printf("%s %s %g %d\n", s, "shared", vz, 3);)");
  scripts.push_back(print);
  PretendGpu gpu(bench.program, scripts);
  scripts.pop_back();

  for (const RayScript& script : scripts) {
    kernel::Ray<double> ray = bench.ray;
    ray.restoring = true;
    EXPECT_FALSE(gpu.run(script, ray, nullptr));
    EXPECT_FALSE(ray.alive() || ray.restoring);
    try {
      bench.run(script);
      ADD_FAILURE() << "no fault on the CPU";
    } catch (const RunError& on_cpu) {
      EXPECT_THAT([&] { gpu.end_launch(); }, testing::ThrowsMessage<RunError>(testing::StrEq(on_cpu.what())));
    }
  }

  constexpr int kCalls = 10000;
  for (int i = 0; i < kCalls; ++i) gpu.run(print, bench.ray, nullptr);
  testing::internal::CaptureStderr();
  gpu.end_launch();
  const std::string printed = testing::internal::GetCapturedStderr();
  const auto delivered = std::count(printed.begin(), printed.end(), '\n') - 1;
  EXPECT_THAT(printed, testing::StartsWith("own shared 1000 3\nown"));
  EXPECT_THAT(printed, testing::HasSubstr(fmt::format(" {} printf calls was lost", kCalls - delivered)));
}

TEST(ScriptCuda, RefusesADoubtfulValueAsTheInterpreterDoes) {
  Program program({});
  program.declare_uservar({"n", {}});
  program.watch_uservar("n");
  const std::pair<const char*, const char*> cases[] = {
      {"x = (_uid + 1) / 2;", "drops a remainder"},
      {"__unset(n); x = n;", "reads 'n' without"},
      {"__unset(n); double* q = &n; x = *q;", "without having set"}};
  std::vector<RayScript> scripts;
  for (const auto& one : cases)
    scripts.push_back(program.compile_statements({one.first, {"test.toml", 3}}, {}, {}));
  PretendGpu gpu(program, scripts);
  for (std::size_t i = 0; i < scripts.size(); ++i) {
    kernel::Ray<double> ray{};
    kernel::Cell uservar{};
    gpu.run(scripts[i], ray, &uservar);
    EXPECT_THAT([&] { gpu.end_launch(); }, fails_at<SuspiciousValueError>("test.toml:3: ", cases[i].second));
  }
}

TEST(ScriptCuda, TextDoesNotDependOnValues) {
  const auto source_for = [](double width, const std::string& name, const std::string& expression) {
    Program program({});
    program.define("name", name, {});
    program.define("width", width, {});
    program.run_setup({"double* table = malloc(width * 80); double half = width / 2;", {}});
    program.evaluate({expression, {}});
    const Bindings bindings = {{"label", name}, {"m", width}};
    const RayScript first = program.compile_condition({"strstr(label, name) && x < m", {}}, bindings);
    const RayScript second =
        program.compile_statements({"if (!strcmp(name, \"a\")) x = half + table[1];", {}}, {}, {});
    return cuda_source(program, {first.entry, second.entry});
  };
  EXPECT_EQ(source_for(1, "a", "1"), source_for(25, std::string(3000, 'b'), "atoi(\"12\")"));
}

TEST(ScriptCuda, OnlyRecursionNeedsAStack) {
  ScriptBench bench("int flat(int n) { return n; } int deep(int n) { return n ? deep(n - 1) : 0; }");
  EXPECT_EQ(cuda_stack_bytes(bench.program, {bench.statements("x = flat(flat(1));").entry}), 0U);
  EXPECT_GT(cuda_stack_bytes(bench.program, {bench.statements("x = deep(3);").entry}), 0U);
}

}  // namespace
}  // namespace psim::script
