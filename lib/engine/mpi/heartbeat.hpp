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

// Returns the seconds of silence that end the job: $PSIM_RANK_TIMEOUT, or five minutes. Throws an InputError
// if that variable is not a valid time.
double silence_timeout();

// All ranks must make their Heartbeat together, and destroy it together.
class Heartbeat {
 public:
  Heartbeat(int rank, int size, double timeout);
  ~Heartbeat();
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;

 private:
  void beat_until(std::future<void> end);
  // Returns whether any beats had come.
  bool take_beats();

  int previous_, next_;
  std::chrono::duration<double> interval_;
  std::array<char, MPI_MAX_PROCESSOR_NAME> previous_host_{};
  MPI_Request sending_ = MPI_REQUEST_NULL, receiving_ = MPI_REQUEST_NULL;
  std::promise<void> end_;
  std::thread thread_;
};

}  // namespace psim::mpi
