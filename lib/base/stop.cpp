#include "lib/base/stop.hpp"

#include <atomic>
#include <csignal>

namespace psim {
namespace {

std::atomic<bool> stop_is_requested = false;

}  // namespace

void watch_for_stop_signals() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action {};
    action.sa_handler = [](int) { request_stop(); };
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigaction(signal, &action, nullptr);
  }
}

void request_stop() { stop_is_requested = true; }

bool stop_requested() { return stop_is_requested; }

}  // namespace psim
