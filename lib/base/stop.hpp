// A request to stop early, and leave a file that can be resumed.
#pragma once

namespace psim {

// From now on, the signals that would end the process first delete its temporary files.
void clean_up_on_signals();

// From now on SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU and Ctrl-C make the request. A second Ctrl-C ends
// the process at once.
void watch_for_stop_signals();

void request_stop();
bool stop_requested();

// Thrown, on all ranks, once that file is written. Exit status 75.
struct StoppedEarly {};

}  // namespace psim
