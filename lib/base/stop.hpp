// A stop flag asks a run to end early, and to leave a file that can be resumed.
#pragma once

#include <atomic>

namespace psim {

using StopFlag = std::atomic<bool>;

// From now on, the signals that would end the process first delete its temporary files.
void clean_up_on_signals();

// From now on SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU and Ctrl-C raise the flag that flag_of_stop_signals
// returns. A second Ctrl-C ends the process at once.
void watch_for_stop_signals();
// Only this signal then raises the flag.
void watch_for_stop_signal(int signal);
StopFlag& flag_of_stop_signals();

}  // namespace psim
