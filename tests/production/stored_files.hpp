#pragma once

#include <filesystem>

#include "tests/support/program.hpp"

namespace psim::test {

// The folder starts with beam.toml, and what psim 0.1.0 made of it: run.nxs, sweep.nxs, search.nxs, and
// checkpoint.nxs with its events. `psim show` prints their commands.
class WithStoredFiles : public WithProgram {
 protected:
  WithStoredFiles() { std::filesystem::copy("tests/production/stored/layout_1", folder.path()); }

  static constexpr std::uint64_t kCheckpointRays = 207872;
};

}  // namespace psim::test
