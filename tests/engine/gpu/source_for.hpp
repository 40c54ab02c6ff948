// This makes GPU kernels for instruments that tests write as text. NVRTC needs no GPU.
#pragma once

#include "lib/engine/gpu/compiler.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/runner/simulation.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

inline gpu::ChainSource source_for(const Instrument& instrument, const RunOptions& run_options) {
  Simulation simulation(instrument, run_options);
  simulation.reduce_variance();
  SharedTallies tallies(simulation.chain());
  return gpu::write_source(simulation.job_for(Backend::kGpu, tallies, nullptr), 40000);
}

inline gpu::ChainSource source_for(const std::string& toml, const RunOptions& run_options = options()) {
  return source_for(parse_toml_instrument(toml, "test.toml"), run_options);
}

inline bool is_cubin(const std::string& bytes) { return bytes.starts_with("\177ELF"); }

// Compiles in double precision with gravity, and in single precision without.
inline void expect_to_compile(const std::string& toml, RunOptions run_options = options()) {
  for (const Precision precision : kBothPrecisions) {
    run_options.precision = precision;
    run_options.gravity = precision == Precision::kDouble;
    EXPECT_TRUE(is_cubin(gpu::compile(source_for(toml, run_options), "sm_90")));
  }
}

}  // namespace psim::test
