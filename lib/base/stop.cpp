#include "lib/base/stop.hpp"

#include <csignal>

#include "lib/base/temporary_name.hpp"

namespace psim {
namespace {

StopFlag stop_is_requested = false;

void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

bool has_handler(int signal, void (*handler)(int)) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == handler;
}

// The signal is blocked while its handler runs, so it ends the process when that returns.
void clean_up_and_end(int signal) {
  remove_temporary_names();
  set_handler(signal, SIG_DFL);
  raise(signal);
}

void request_stop_on(int signal) {
  stop_is_requested = true;
  if (signal == SIGINT) set_handler(SIGINT, clean_up_and_end);
}

}  // namespace

void clean_up_on_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    if (has_handler(signal, SIG_DFL)) set_handler(signal, clean_up_and_end);
  }
}

void watch_for_stop_signals() {
  for (const int signal : {SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGINT}) set_handler(signal, request_stop_on);
  if (!has_handler(SIGHUP, SIG_IGN)) set_handler(SIGHUP, request_stop_on);  // nohup ignores SIGHUP.
  // A hangup also ends whatever reads the progress lines, and the run must live to write its checkpoint.
  set_handler(SIGPIPE, SIG_IGN);
}

void watch_for_stop_signal(int signal) { set_handler(signal, request_stop_on); }

StopFlag& flag_of_stop_signals() { return stop_is_requested; }

}  // namespace psim
