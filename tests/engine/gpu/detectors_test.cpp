#include "tests/components/monitors/gas_tables.hpp"
#include "tests/engine/gpu/source_for.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

using DetectorKernels = WithDataFolder;

// This covers the detectors whose examples need a file or user variables.
TEST_F(DetectorKernels, Compile) {
  write_gas_tables(folder);
  const std::string gas = std::string(kGasKeys) + "xwidth = 1\nyheight = 1\n";
  expect_to_compile("[instrument]\nuservars = ['a']\n" + beam(2) +
                        component("list", "PSD_Detector", gas + "type_ = 'events'\nverbose = 1") +
                        component("transfer", "Sqw_monitor", "vix = 'a'\nviy = 'a'\nviz = 'a'"),
                    finding_files());
}

}  // namespace
}  // namespace psim::test
