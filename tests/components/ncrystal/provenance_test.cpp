#include <gmock/gmock.h>

#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

class NCrystalFiles : public WithProgram {};

TEST_F(NCrystalFiles, TheLibrarysOwnIsNotTakenForAUsersOfTheSameName) {
  folder.write("Al_sg225.ncmat",
               "NCMAT v3\n@DENSITY\n1 g_per_cm3\n@DYNINFO\nelement Al\nfraction 1\ntype freegas\n");
  folder.write("can.toml", "[parameters]\nr = 0.01\n" + beam(4) +
                               component("can", "NCrystal_sample",
                                         "at = [0, 0, 1]\nradius = 'r'\ncfg = 'Al_sg225.ncmat'") +
                               component("all", "PSD_monitor_4PI"));
  must("sweep can.toml r=0.01,0.02 -n 100 --point 0 -o users.nxs");
  std::filesystem::remove(folder.path("Al_sg225.ncmat"));
  must("sweep can.toml r=0.01,0.02 -n 100 --point 1 -o librarys.nxs");
  EXPECT_THAT(psim("merge users.nxs librarys.nxs -o both.nxs").err,
              ::testing::HasSubstr("other contents in the data file"));
}

}  // namespace psim::test
