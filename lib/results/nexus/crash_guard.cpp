#include "lib/results/nexus/crash_guard.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cmath>

#include "lib/base/temporary_name.hpp"

namespace psim::hdf5 {
namespace {

std::atomic<const std::string*> crash_message = nullptr;

void exit_with_message(int /*signal*/) {
  constexpr int kBadInput = 2;
  const std::string& line = *crash_message;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
  remove_temporary_names();
  _exit(kBadInput);
}

// A time of 0 stops the timer.
void set_processor_timer(double seconds) {
  const itimerval timer{{}, {static_cast<time_t>(std::ceil(seconds)), 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

CrashGuard::CrashGuard(const std::string& message, double seconds) : line_("psim: error: " + message + '\n') {
  crash_message = &line_;
  struct sigaction action {};
  action.sa_handler = exit_with_message;
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &earlier_[i]);
  set_processor_timer(seconds);
}

CrashGuard::~CrashGuard() {
  set_processor_timer(0);
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &earlier_[i], nullptr);
}

}  // namespace psim::hdf5
