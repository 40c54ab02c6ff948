#include "lib/base/atomic_file.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "lib/base/error.hpp"
#include "lib/base/output_lock.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim {
namespace {

TEST(AtomicFile, ReplacesTheOldFileOnlyOnCommit) {
  const test::TemporaryFolder folder;
  AtomicFile file(folder.write("out", "old"));
  std::ofstream(file.temporary_path()) << "new";
  EXPECT_EQ(folder.read("out"), "old");
  file.commit();
  EXPECT_EQ(folder.read("out"), "new");
  EXPECT_THAT(folder.names(), testing::ElementsAre("out"));
}

TEST(AtomicFile, LeavesNothingWithoutCommit) {
  const test::TemporaryFolder folder;
  {
    const AtomicFile first(folder.path("out")), second(folder.path("out"));
    EXPECT_THAT(folder.names(), testing::SizeIs(2));
  }
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(AtomicFile, SparesAFileThatAppearedMeanwhile) {
  const test::TemporaryFolder folder;
  AtomicFile first(folder.path("out")), second(folder.path("out"));
  std::ofstream(first.temporary_path()) << "first";
  first.commit(false);
  EXPECT_THROW(second.commit(false), RunError);
  EXPECT_EQ(folder.read("out"), "first");
}

TEST(AtomicFile, HeedsTheLockWhenWrittenAtOnce) {
  const test::TemporaryFolder folder;
  const OutputLock lock(folder.path("out"), false);
  EXPECT_THROW(write_whole_file(folder.path("out"), "text"), InputError);
}

TEST(AtomicFile, LeavesNothingWhenASignalEndsTheProcess) {
  const test::TemporaryFolder folder;
  for (const int signal : {SIGTERM, SIGPIPE}) {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(signal, SIG_DFL);
      const OutputLock lock(folder.path("out"), false);
      const AtomicFile file(folder.path("out"));
      raise(signal);
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_EQ(WTERMSIG(status), signal);
    EXPECT_THAT(folder.names(), testing::IsEmpty());
  }
}

TEST(AtomicFile, TakesTheLongestName) {
  const test::TemporaryFolder folder;
  const std::string name(255, 'n');
  AtomicFile(folder.path(name)).commit();
  EXPECT_THAT(folder.names(), testing::ElementsAre(name));
}

}  // namespace
}  // namespace psim
