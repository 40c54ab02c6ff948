// MPI waits for ever for a rank that is stopped, killed or cut off. So each rank has a thread that sends
// heartbeats to the next in a ring, and listens for those of the one before, whatever the main thread is
// doing.
#pragma once

#include <array>
#include <chrono>
#include <future>
#include <thread>

#include "lib/engine/mpi/calls.hpp"

namespace psim::mpi {

// The seconds of silence that end the job: $PSIM_RANK_TIMEOUT, or five minutes. An InputError if it is no
// time.
double silence_timeout();

// All ranks make it together, and destroy it together.
class Heartbeat {
 public:
  Heartbeat(int rank, int size, double timeout);
  ~Heartbeat();
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;

 private:
  void beat_until(std::future<void> end);
  // Whether any beats had come.
  bool take_beats();

  int previous_, next_;
  std::chrono::duration<double> interval_;
  std::array<char, MPI_MAX_PROCESSOR_NAME> previous_host_{};
  MPI_Request sending_ = MPI_REQUEST_NULL, receiving_ = MPI_REQUEST_NULL;
  std::promise<void> end_;
  std::thread thread_;
};

}  // namespace psim::mpi
