#include "tests/engine/gpu/source_for.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

using DiffractionOnGpu = WithDataFolder;

// The kernels for meshes have all the code of the plain ones.
TEST_F(DiffractionOnGpu, EveryKernelCompiles) {
  folder.write("list", "# lattice_a 4\n# Vc 64\n# column_j 4\n# column_d 5\n# column_F2 6\n2 0 0 1 2 1\n");
  folder.write("body.off", "OFF\n4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 1 2\n3 0 1 3\n3 0 2 3\n3 1 2 3\n");
  const std::string keys = "reflections = 'list'\ngeometry = 'body.off'\n";
  expect_to_compile(beam(2) + component("powder", "PowderN", keys) +
                        component("crystal", "Single_crystal", keys + "mosaic = 5\n") +
                        component("all", "PSD_monitor_4PI"),
                    finding_files());
}

}  // namespace psim::test
