// How psim calls MPI. Its default error handler ends the job, so no call's status needs checking.
#pragma once

#define OMPI_SKIP_MPICXX  // the C++ bindings need a library of their own
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

namespace psim::mpi {

enum Tag { kLetterTag, kHeartbeatTag };

inline std::mutex turn;

// The main thread and the heartbeat's take turns, as MPI_THREAD_SERIALIZED requires. So no call may block.
template <class Call, class... Arguments>
void in_turn(Call call, Arguments... arguments) {
  const std::lock_guard lock(turn);
  call(arguments...);
}

// Also true of MPI_REQUEST_NULL.
inline bool has_completed(MPI_Request& request) {
  int done = 0;
  in_turn(MPI_Test, &request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

// MPI's own waits spin.
template <class Condition>
void doze_until(const Condition& holds) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!holds()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited < 50us) continue;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 500us));
  }
}

// Starts a nonblocking call and waits for it.
template <class Call, class... Arguments>
void complete(Call call, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  in_turn(call, arguments..., MPI_COMM_WORLD, &request);
  doze_until([&] { return has_completed(request); });
}

}  // namespace psim::mpi
