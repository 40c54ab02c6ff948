#pragma once

#include "lib/data/files.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {

// This fixture is for tests that write their data files.
class WithDataFolder : public ::testing::Test {
 protected:
  RunOptions finding_files(RunOptions run_options = options(),
                           Precision precision = Precision::kDouble) const {
    run_options.data_path = {folder.path()};
    run_options.precision = precision;
    return run_options;
  }

  // The file is called "data".
  template <class Parsed>
  const Parsed& parsed(const std::string& text) {
    files_.push_back(std::make_unique<DataFile>(folder.write("data", text)));
    return files_.back()->as<Parsed>();
  }

  template <class Parsed>
  std::string complaint(const std::string& text) {
    return input_error_of([&] { parsed<Parsed>(text); });
  }

  const TemporaryFolder folder;

 private:
  std::vector<std::unique_ptr<DataFile>> files_;
};

}  // namespace psim::test
