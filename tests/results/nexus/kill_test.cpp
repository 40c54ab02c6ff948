// These tests send the built program SIGKILL. Where it lands varies from run to run; what must hold does not.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "lib/results/nexus/reader.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim {
namespace {

class KilledRun : public testing::Test {
 protected:
  // The run is short, so that much of its life is spent writing.
  pid_t start(const char* ncount) const {
    const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("psim");
    const std::vector<const char*> arguments{program.c_str(), "run", "bench/direct.toml", "--backend", "cpu",
                                             "--force",       "-o",  path_.c_str(),       "-n",        ncount,
                                             nullptr};
    posix_spawn_file_actions_t silence;
    posix_spawn_file_actions_init(&silence);
    posix_spawn_file_actions_addopen(&silence, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, arguments[0], &silence, nullptr, const_cast<char**>(arguments.data()), environ);
    posix_spawn_file_actions_destroy(&silence);
    if (error != 0) throw std::runtime_error("cannot start " + program);
    return child;
  }

  static int wait_status(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
  }

  test::TemporaryFolder folder_;
  std::string path_ = folder_.path("run.nxs");
};

TEST_F(KilledRun, LeavesTheOldFileOrAWholeNewOne) {
  const auto started = std::chrono::steady_clock::now();
  ASSERT_EQ(wait_status(start("1000")), 0);
  const auto lifetime = std::chrono::steady_clock::now() - started;
  const std::string old_file = folder_.read("run.nxs");

  constexpr int kKills = 30;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> jitter;
  int killed = 0;
  for (int i = 0; i < kKills; ++i) {
    const bool has_old_file = i % 2 == 0;
    std::filesystem::remove(path_);
    if (has_old_file) folder_.write("run.nxs", old_file);

    const pid_t child = start("1001");
    std::this_thread::sleep_for(lifetime * (1.2 * (i + jitter(random)) / kKills));
    kill(child, SIGKILL);
    killed += wait_status(child) == SIGKILL;

    const bool unchanged =
        has_old_file ? folder_.read("run.nxs") == old_file : !std::filesystem::exists(path_);
    if (!unchanged) {
      EXPECT_EQ(read_result(path_).monitors.at(1).total.rays, 1001);
    }
  }
  EXPECT_GT(killed, 0);
}

}  // namespace
}  // namespace psim
