#include "tests/components/moderators/tables.hpp"
#include "tests/engine/gpu/source_for.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

using ModeratorKernels = WithDataFolder;

TEST_F(ModeratorKernels, Compile) {
  folder.write("table", isis_table());
  expect_to_compile(
      component("tabulated", "ViewModISIS", "Face = 'table'\nE0 = 1\nE1 = 50") +
          component("decaying", "Moderator", "Emin = 1\nEmax = 2\ndist = 1") +
          component("ball", "Source_4PI", "E0 = 1") +
          component("ess", "ESS_butterfly",
                    "Lmin = 1\nLmax = 2\ndist = 1\nfocus_xw = 1\nfocus_yh = 1\nextend = 'p *= iscold;'") +
          component("brilliance", "Brilliance_monitor", "at = [0, 0, 1]\nFreq = 14"),
      finding_files());
}

}  // namespace psim::test
