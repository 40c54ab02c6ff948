// These gases are made up, but are much like helium-3 and a stopping gas.
#pragma once

#include "tests/support/temporary_folder.hpp"

namespace psim::test {

inline constexpr const char* kGasKeys = "FN_Conv = 'converter'\nFN_Stop = 'stopper'\n";

inline void write_gas_tables(const TemporaryFolder& folder) {
  folder.write("converter",
               "# first ion\n50 0.017\n200 0.015\n400 0.01\n570 0.008\n"
               "# second ion\n20 0.008\n100 0.016\n190 0.018\n# capture\n5333e-28\n");
  folder.write("stopper",
               "# first ion\n50 0.15\n200 0.16\n400 0.12\n570 0.09\n"
               "# second ion\n20 0.07\n100 0.14\n190 0.16\n# capture\n5333e-28\n");
}

}  // namespace psim::test
