// psim calls MPI through these functions. MPI's default error handler ends the job, so no status is checked.
#pragma once

#define OMPI_SKIP_MPICXX  // The C++ bindings need a library of their own.
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

namespace psim::mpi {

enum Tag { kMessageTag, kHeartbeatTag };

inline std::mutex call_mutex;

// The main thread and the heartbeat's take turns, as MPI_THREAD_SERIALIZED requires. So no call may block.
template <class Call, class... Arguments>
void call_locked(Call call, Arguments... arguments) {
  const std::lock_guard lock(call_mutex);
  call(arguments...);
}

// MPI_REQUEST_NULL also counts as completed.
inline bool has_completed(MPI_Request& request) {
  int done = 0;
  call_locked(MPI_Test, &request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

// This wait sleeps, whereas MPI's own waits spin.
template <class Condition>
void poll_until(const Condition& holds) {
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
  call_locked(call, arguments..., MPI_COMM_WORLD, &request);
  poll_until([&] { return has_completed(request); });
}

}  // namespace psim::mpi
