#include "lib/cli/report/progress.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

namespace psim {
namespace {

// Returns what a meter prints for 1000 rays a second, from `start` until `done` of the `total`.
std::string progress_of(ProgressMeter::Style style, std::uint64_t total, std::uint64_t done,
                        double start = 0) {
  std::ostringstream out;
  {
    std::uint64_t rays = 0;
    ProgressMeter meter(out, style, total, [&] { return start + static_cast<double>(rays) / 1000; });
    for (; rays <= done; rays += 250) meter.update(rays);
  }
  return out.str();
}

TEST(Progress, IsSilentInAShortRun) {
  EXPECT_EQ(progress_of(ProgressMeter::Style::kBar, 1000, 1000), "");
  EXPECT_EQ(progress_of(ProgressMeter::Style::kLog, 1000, 1000), "");
}

TEST(Progress, DrawsABarAndErasesItWhenARunBreaksOff) {
  EXPECT_EQ(progress_of(ProgressMeter::Style::kBar, 4000, 1000),
            "\r\x1b[K[######                  ] 25 %, 1.00e+03 rays/s, 3 s left\r\x1b[K");
}

TEST(Progress, LeavesSetupOutOfTheRate) {
  EXPECT_THAT(progress_of(ProgressMeter::Style::kLog, 100000, 10000, 10),
              ::testing::EndsWith("psim: after 20 s: 10 %, 1.00e+03 rays/s, 1 min 30 s left\n"));
}

TEST(Progress, LogsAnHourInAFewPlainLines) {
  const std::string log = progress_of(ProgressMeter::Style::kLog, 3600000, 3600000);
  // Lines come at 2, 4, ... 1024 s, and then every 600 s.
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 14);
  EXPECT_EQ(log.find_first_of("\r\x1b"), std::string::npos);
}

TEST(Progress, RoundsDurationsWithCarries) {
  EXPECT_EQ(duration_text(59.6), "1 min 00 s");
  EXPECT_EQ(duration_text(185), "3 min 05 s");
  EXPECT_EQ(duration_text(7190), "2 h 00 min");
}

}  // namespace
}  // namespace psim
