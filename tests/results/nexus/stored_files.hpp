#pragma once

#include <filesystem>

#include "tests/support/program.hpp"

namespace psim::test {

// The folder starts with beam.toml, and what psim made of it in one layout: run.nxs, sweep.nxs, search.nxs,
// and checkpoint.nxs with its events. `psim show` prints their commands.
class WithStoredFiles : public WithProgram {
 protected:
  explicit WithStoredFiles(int layout = 2) {
    std::filesystem::copy("tests/results/nexus/stored/layout_" + std::to_string(layout), folder.path());
  }
};

}  // namespace psim::test
