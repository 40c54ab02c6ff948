// These helpers start the built program as a user does, and read the files that it writes.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <string>

#include "tests/support/temporary_folder.hpp"

namespace psim::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

struct Ending {
  int status;  // A signal gives 128 + its number, as in a shell.
  std::string out, err;
};

// Returns the path of the psim beside the tests.
std::string psim_program();

// A Process is a shell command in the background. One that is left running is killed.
class Process {
 public:
  Process(const std::string& folder, const std::string& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void signal(int number) const;
  bool has_ended();
  // Throws if the wait takes minutes.
  Ending wait();

 private:
  TemporaryFolder streams_;
  pid_t id_ = 0;
  int status_ = -1;
};

class WithProgram : public ::testing::Test {
 protected:
  // The command runs in `folder`, with --backend if it traces. `before` may hold variables or a launcher. The
  // shell reads both arguments.
  static std::string command(const std::string& arguments, const std::string& before = "");
  Ending psim(const std::string& arguments, const std::string& before = "") const;
  // Expects the command to succeed, and returns its standard error.
  std::string must(const std::string& arguments, const std::string& before = "") const;
  // Expects exit status 2, and returns the message.
  std::string refusal_of(const std::string& arguments, const std::string& before = "") const;

  // These options slow an endless run, so that a GPU lists no more events than a test can compare.
  static std::string unhurried() { return " --innerloop 256"; }

  // Waits until the process has written that file anew, or has ended.
  void wait_for_new(const std::string& name, Process& process) const;

  // The files must have equal points, statuses, limits, counts and events, and sums equal but for rounding.
  ::testing::AssertionResult same_files(const std::string& a, const std::string& b) const;

  // Writes a beam of 1 n/s, flat from `shortest` to 6 angstrom and split in three, with the monitors
  // "spectrum", "image" (automatic limits, if `factor` is 1), "spin" (a mean) and "hits" (a list of the share
  // `listed` of the rays). The parameters are these two, `bins`, `factor` (from 0, on the weight) and
  // `label`.
  void write_instrument(const std::string& name = "a.toml", const std::string& more = "") const;

  const TemporaryFolder folder;
};

}  // namespace psim::test
