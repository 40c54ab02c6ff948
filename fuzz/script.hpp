#pragma once

#include <algorithm>

#include "fuzz/property.hpp"
#include "lib/script/contents.hpp"
#include "lib/script/cuda.hpp"
#include "lib/script/machine.hpp"
#include "lib/script/variable_use.hpp"

namespace psim::fuzz {

// The program may take only a few steps, so that an endless loop costs little.
inline script::Program new_program(bool mcstas_rules) {
  constexpr std::int64_t kSteps = 20000;
  script::Program program({.mcstas_rules = mcstas_rules});
  auto& contents = const_cast<script::Contents&>(program.contents());
  contents.setup_steps = contents.ray_steps = kSteps;
  program.define("width", 0.5, {});
  program.define("label", "text", {});
  program.declare_uservar({"double path; int hits[3]", {}});
  return program;
}

inline void trace_with(const script::Program& program, const script::RayScript& compiled) {
  script::use_of(program, compiled, "path");
  if (compiled.needs_cpu.empty()) script::cuda_source(program, {compiled.entry});
  const script::Contents& contents = program.contents();
  const std::vector<kernel::Cell> statics = contents.statics;
  kernel::Ray<double> ray{};
  ray.velocity = {0, 0, 1000};
  ray.weight = 1;
  std::vector<kernel::Cell> uservars(program.uservar_cells());
  try {
    script::Machine(program, 1, true).run(compiled, ray, uservars.data(), {});
  } catch (const RunError&) {
    return;  // The fault is the script's own, such as an index out of bounds.
  }
  const auto same = [](kernel::Cell a, kernel::Cell b) { return a.integer == b.integer; };
  require(std::equal(statics.begin(), statics.end(), contents.statics.begin(), same),
          "a ray changes nothing shared");
}

// The text is a setup. Anything after an @ is tried as each other kind of script. The word McStas in the text
// chooses that dialect.
inline bool try_script(const std::string& text) {
  const std::size_t divide = text.find('@');
  script::Program program = new_program(text.find("McStas") != text.npos);
  if (!is_accepted([&] { program.run_setup({text.substr(0, divide), {"setup", 1}}); })) return false;
  if (divide == text.npos) return true;

  const script::Source source{text.substr(divide + 1), {"script", 1}};
  const script::Bindings bindings = {{"i", std::int64_t{2}}, {"radius", 0.1}, {"filename", "a.dat"}};
  return is_accepted([&] { trace_with(program, program.compile_condition(source, bindings)); }) +
             is_accepted(
                 [&] { trace_with(program, program.compile_statements(source, bindings, {"type"})); }) +
             is_accepted([&] { program.evaluate_or_list(source, bindings); }) +
             is_accepted([&] { program.declare_uservar(source); }) >
         0;
}

}  // namespace psim::fuzz
