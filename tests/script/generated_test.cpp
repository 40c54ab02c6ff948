#include <fmt/core.h>

#include "tests/script/bench.hpp"
#include "tests/script/host_compiler.hpp"
#include "tests/script/program_generator.hpp"

namespace psim::script {
namespace {

TEST(ScriptGenerated, ResultsEqualTheCCompilers) {
  constexpr unsigned kPrograms = 60;
  std::string text = "#include <math.h>\n";
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    const GeneratedProgram program = generate_program(seed);
    text += fmt::format("{}void run{}(long* whole, double* real) {{\n{}}}\n", program.setup, seed,
                        program.statements);
  }
  const HostLibrary compiled("cc -x c -fsigned-char", text);

  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    const GeneratedProgram program = generate_program(seed);
    SCOPED_TRACE(program.setup + program.statements);
    long whole[kGeneratedIntegers] = {};
    double real[kGeneratedReals] = {};
    compiled.function<void(long*, double*)>(fmt::format("run{}", seed))(whole, real);
    ScriptBench bench(program.setup, kGeneratedUservars);
    bench.extend(program.statements);
    for (int i = 0; i < kGeneratedIntegers; ++i) ASSERT_EQ(bench.uservars[i].integer, whole[i]) << i;
    for (int i = 0; i < kGeneratedReals; ++i)
      ASSERT_EQ(bench.uservars[kGeneratedIntegers + i].real, real[i]) << i;
  }
}

}  // namespace
}  // namespace psim::script
