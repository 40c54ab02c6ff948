// This bench has a program and one ray to try scripts on.
#pragma once

#include <gmock/gmock.h>

#include "lib/script/machine.hpp"

namespace psim::script {

// Setups start on line 10 of test.toml, expressions on line 50, and per-ray scripts on line 100.
struct ScriptBench {
  static constexpr std::uint64_t kNcount = 1000;

  explicit ScriptBench(const std::string& setup = "", const std::string& declared_uservars = "") {
    if (!declared_uservars.empty()) program.declare_uservar({declared_uservars, {"test.toml", 1}});
    program.run_setup({setup, {"test.toml", 10}});
    ray.velocity = {0, 0, 1000};
    ray.weight = 1;
  }

  static Source per_ray(const std::string& text) { return {text, {"test.toml", 100, "slit"}}; }

  Value value(const std::string& expression) { return program.evaluate({expression, {"test.toml", 50}}); }
  double real(const std::string& expression) { return std::get<double>(value(expression)); }
  std::int64_t whole(const std::string& expression) { return std::get<std::int64_t>(value(expression)); }
  std::string text(const std::string& expression) { return std::get<std::string>(value(expression)); }

  RayScript condition(const std::string& source, const Bindings& bindings = {}) {
    return program.compile_condition(per_ray(source), bindings);
  }
  RayScript statements(const std::string& source, const Bindings& bindings = {}) {
    return program.compile_statements(per_ray(source), bindings, {"type"});
  }
  bool run(const RayScript& script) {
    return Machine(program, kNcount).run(script, ray, uservars, surroundings);
  }
  void extend(const std::string& source) { run(statements(source)); }

  Program program{{.ncount = kNcount, .plain_c = true}};
  kernel::Ray<double> ray{};
  kernel::Cell uservars[16] = {};
  kernel::Surroundings<double> surroundings{};
};

// Matches a function that throws an Error whose message starts with `place` and holds `cause`.
template <class Error>
auto fails_at(const std::string& place, const std::string& cause) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::StartsWith(place), testing::HasSubstr(cause)));
}

}  // namespace psim::script
