#include <gmock/gmock.h>

#include <sstream>

#include "lib/cli/report/description.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/runner/simulation.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

// Returns what `psim check` says of the sections.
std::string sections_of(const std::string& toml, const RunOptions& run_options = {.backend = Backend::kGpu}) {
  std::ostringstream out;
  Simulation simulation(parse_toml_instrument(toml, "test.toml"), run_options);
  print_description(out, simulation);
  return out.str().substr(out.str().find("Sections"));
}

}  // namespace

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Sections, AreOneWhereMostRaysSurvive) {
  EXPECT_EQ(sections_of(file_text("bench/guide.toml")),
            "Sections on a GPU, in fused mode\n  source to psd\n    lanes are refilled before 'curve_0'\n");
}

TEST(Sections, ShowLanesOnlyWhereAGpuIsAskedFor) {
  EXPECT_EQ(sections_of(file_text("bench/guide.toml"), {}),
            "Sections on a GPU, in fused mode\n  source to psd\n");
}

TEST(Sections, AreCutAtSplitsAndAroundCpuComponents) {
  EXPECT_EQ(sections_of(beam(2) + component("a", "Arm", "split = 4") +
                        component("b", "Arm", "device = 'cpu'") + component("c", "Arm")),
            "Sections on a GPU, in funnel mode\n"
            "  beam\n"
            "    cut: 'a' splits each ray into 4\n"
            "  a\n"
            "    cut: 'b' runs on the CPU: it has device = \"cpu\"\n"
            "  b, on the CPU\n"
            "    cut: the CPU components end\n"
            "  c\n");
}

TEST(Sections, RefillLanesWhereFewRaysGoOnToMuchWork) {
  const std::string few = beam(2, "if (_uid % 8) ABSORB;");
  const std::string guides = component("g", "Guide", "repeat = 30\nat = [0, 0, 1]\nw1 = 1\nh1 = 1\nl = 1");
  EXPECT_THAT(sections_of(few + guides), HasSubstr("  beam to g_29\n    lanes are refilled before 'g_0'\n"));
  EXPECT_EQ(sections_of(few + guides, {.backend = Backend::kGpu, .mode = Mode::kFused}),
            sections_of(few + guides));
  EXPECT_THAT(sections_of(few + component("s", "Slit", "radius = 1")), Not(HasSubstr("refill")));
  EXPECT_THAT(sections_of(few + guides, {.backend = Backend::kCpu}), HasSubstr("on the CPU, in fused mode"));
  EXPECT_EQ(sections_of(few + guides, {.ncount = 3, .seed = 9, .backend = Backend::kGpu}),
            sections_of(few + guides));
}

TEST(Sections, RefillLanesLastBeforeAMasterInWhichRaysPause) {
  const std::string volumes = component("ball", "Union_sphere", "radius = 1\nmaterial_string = 'Vacuum'") +
                              component("master", "Union_master", "extend = 'if (_uid % 8) ABSORB;'");
  const std::string guides = component("g", "Guide", "repeat = 30\nat = [0, 0, 1]\nw1 = 1\nh1 = 1\nl = 1");
  EXPECT_THAT(sections_of(beam(2) + volumes + guides),
              testing::EndsWith("  beam to g_29\n    lanes are refilled before 'master'\n"));
}

TEST(Sections, SortRaysBeforeARareAndCostlyBranch) {
  EXPECT_THAT(
      sections_of(beam(2) + component("sample", "Incoherent",
                                      "repeat = 8\nradius = 0.01\ntarget_z = 1\nwhen = '_uid % 4 == 0'")),
      HasSubstr("sorted by `when`, which holds for 25 %"));
}

}  // namespace psim::test
