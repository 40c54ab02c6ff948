#include "lib/results/tally/names.hpp"

#include <gmock/gmock.h>

namespace psim {
namespace {

TEST(NexusNames, OrdinaryOnesPass) {
  for (const char* name : {"psd", "_2", "sample", "source", "data", "monitor", "entry"})
    EXPECT_EQ(monitor_name_problem(name), "");
  for (const char* name : {"x", "wavelength", "time", "pixel_id"}) EXPECT_EQ(axis_name_problem(name), "");
}

TEST(NexusNames, ARefusalSuggestsANameThatPasses) {
  const std::vector<std::pair<std::string, std::string>> suggestions{
      {"title", "title_"},
      {"depends_on", "depends_on_"},
      {"entry_slit", "_entry_slit"},
      {"2theta", "_2theta"},
      {"my psd/1", "my_psd_1"},
      {"", "_"},
      {std::string(64, 'a'), std::string(61, 'a')}};
  for (const auto& [name, suggestion] : suggestions) {
    EXPECT_THAT(monitor_name_problem(name), testing::HasSubstr("Call it '" + suggestion + "'"));
    EXPECT_EQ(monitor_name_problem(suggestion), "");
  }
}

TEST(NexusNames, AxesKeepClearOfAMonitorsOtherFields) {
  for (const char* name :
       {"intensity", "rays", "ray_id", "sweep_m", "total_x", "x_edges", "x_errors", "x_offset"}) {
    EXPECT_THAT(axis_name_problem(name), testing::HasSubstr("cannot name an axis"));
  }
}

}  // namespace
}  // namespace psim
