// As a library, the runner reports through its sinks alone, can be cancelled, and serves call after call.
#include "lib/runner/runner.hpp"

#include <gmock/gmock.h>

#include "lib/formats/toml/reader.hpp"
#include "lib/results/nexus/output_file.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/runner/optimize/bounds.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {

class RunnerTest : public ::testing::Test {
 protected:
  static Instrument instrument(const std::string& script = "") {
    return parse_toml_instrument(
        "[parameters]\nw = 0.05\n" + beam(4, "x = 0.1 * randpm1();" + script) +
            component("seen", "Monitor", "at = [0, 0, 1]\nxwidth = 'w'\nyheight = 1") +
            component("shut", "Slit", "radius = 0"),
        "test.toml");
  }

  std::vector<std::string> texts_of(Message::Kind kind) const {
    std::vector<std::string> texts;
    for (const Message& message : messages) {
      if (message.kind == kind) texts.push_back(message.text);
    }
    return texts;
  }

  TemporaryFolder folder;
  std::vector<Message> messages;
  std::vector<std::string> written;
  std::function<void(double, double)> on_progress = [](double, double) {};
  Runner runner{{.messages = [this](const Message& message) { messages.push_back(message); },
                 .progress = [this](double done, double all) { on_progress(done, all); },
                 .results = [this](OutputFile& file) { written.push_back(file.path()); }}};
};

TEST_F(RunnerTest, SendsEverythingToItsSinks) {
  std::pair<double, double> last_progress;
  on_progress = [&](double done, double all) { last_progress = {done, all}; };
  const RunRequest request{.run = options(1000), .output = folder.path("out.nxs")};
  ::testing::internal::CaptureStderr();
  ::testing::internal::CaptureStdout();
  const Ending ending = runner.sweep(instrument(R"(if (_uid == 7) printf("seven\n");)"), {}, request);
  EXPECT_EQ(::testing::internal::GetCapturedStdout() + ::testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(ending, Ending::kFinished);
  EXPECT_THAT(texts_of(Message::Kind::kWarning),
              ::testing::ElementsAre(::testing::HasSubstr("slit is closed")));
  EXPECT_THAT(texts_of(Message::Kind::kScriptOutput), ::testing::ElementsAre("seven\n"));
  EXPECT_THAT(written, ::testing::ElementsAre(request.output));
  EXPECT_EQ(last_progress, std::pair(1000.0, 1000.0));
}

TEST_F(RunnerTest, WarnsOncePerSweep) {
  const Sweep points{.parameters = {{"w", "", {0.01, 0.02, 0.03}}}};
  for (const char* name : {"first.nxs", "second.nxs"})
    runner.sweep(instrument(), points, {.run = options(100), .output = folder.path(name)});
  EXPECT_EQ(texts_of(Message::Kind::kWarning).size(), 2);
}

TEST_F(RunnerTest, CanBeCancelledAndUsedAgain) {
  constexpr std::uint64_t kEndless = 1'000'000'000'000'000;
  on_progress = [&](double done, double all) {
    if (done > 0 && done < all) runner.cancel();
  };
  const RunResult part = runner.run(*runner.prepare(instrument(), options(kEndless)));
  EXPECT_THAT(part.ncount, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(kEndless)));

  const RunRequest request{.run = options(kEndless), .output = folder.path("out.nxs")};
  EXPECT_EQ(runner.sweep(instrument(), {}, request), Ending::kStoppedEarly);
  EXPECT_EQ(ResultFile(request.output).overview().points.at(0).status, kStopped);

  on_progress = [](double, double) {};
  EXPECT_TRUE(same_results(runner.run(*runner.prepare(instrument(), options(part.ncount))), part));
}

TEST_F(RunnerTest, SearchesAndReportsTheBestSoFar) {
  RunRequest request{.run = options(1000, {{"w", "0.01:0.1"}}),
                     .output = folder.path("best.nxs"),
                     .merit = "seen",
                     .trials = 40};
  const Bounds bounds(instrument(), request.run.assignments);
  runner.cancel();
  EXPECT_NE(runner.optimize(instrument(), bounds, request), Ending::kFinished);
  EXPECT_TRUE(written.empty());
  request.resume = true;
  EXPECT_EQ(runner.optimize(instrument(), bounds, request), Ending::kFinished);
  EXPECT_THAT(texts_of(Message::Kind::kNote), ::testing::Contains(::testing::StartsWith("best so far")));
  EXPECT_THAT(written, ::testing::ElementsAre(request.output));
}

}  // namespace psim::test
