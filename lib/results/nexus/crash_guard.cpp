#include "lib/results/nexus/crash_guard.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cmath>

#include "lib/base/temporary_name.hpp"

namespace psim::hdf5 {
namespace {

std::atomic<const std::string*> last_words = nullptr;

void end_with_last_words(int /*signal*/) {
  constexpr int kBadInput = 2;
  const std::string& line = *last_words;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
  remove_temporary_names();
  _exit(kBadInput);
}

// 0 stops it.
void set_processor_timer(double seconds) {
  const itimerval timer{{}, {static_cast<time_t>(std::ceil(seconds)), 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

CrashGuard::CrashGuard(const std::string& message, double seconds) : line_("psim: error: " + message + '\n') {
  last_words = &line_;
  struct sigaction action {};
  action.sa_handler = end_with_last_words;
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &earlier_[i]);
  set_processor_timer(seconds);
}

CrashGuard::~CrashGuard() {
  set_processor_timer(0);
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &earlier_[i], nullptr);
}

}  // namespace psim::hdf5
