#include "lib/engine/mpi/heartbeat.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "lib/base/error.hpp"
#include "lib/data/text.hpp"

namespace psim::mpi {
namespace {

constexpr int kBeatsUntilWarning = 15, kBeatsUntilTimeout = 300;

}  // namespace

double silence_timeout() {
  const char* text = std::getenv("PSIM_RANK_TIMEOUT");
  if (text == nullptr || *text == '\0') return 300;
  const double seconds = parse_number(text).value_or(0);
  if (seconds >= 1 && seconds <= 1e9) return seconds;
  throw InputError(fmt::format("PSIM_RANK_TIMEOUT is '{}'. Give a number of seconds, from 1 to 1e9.", text));
}

Heartbeat::Heartbeat(int rank, int size, double timeout)
    : previous_((rank + size - 1) % size), next_((rank + 1) % size), interval_(timeout / kBeatsUntilTimeout) {
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  int length = 0;
  MPI_Get_processor_name(host.data(), &length);
  MPI_Sendrecv(host.data(), length, MPI_CHAR, next_, kHeartbeatTag, previous_host_.data(),
               MPI_MAX_PROCESSOR_NAME, MPI_CHAR, previous_, kHeartbeatTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Irecv(nullptr, 0, MPI_BYTE, previous_, kHeartbeatTag, MPI_COMM_WORLD, &receiving_);
  thread_ = std::thread(&Heartbeat::beat_until, this, end_.get_future());
}

// A synchronous send completes once it is received. So past the barrier, no beat is on its way.
Heartbeat::~Heartbeat() {
  end_.set_value();
  thread_.join();
  const auto await = [&](MPI_Request& request) {
    poll_until([&] {
      take_beats();
      return has_completed(request);
    });
  };
  await(sending_);
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  await(barrier);
  MPI_Cancel(&receiving_);
  poll_until([&] { return has_completed(receiving_); });
}

bool Heartbeat::take_beats() {
  bool has_heard = false;
  for (; has_completed(receiving_); has_heard = true)
    call_locked(MPI_Irecv, nullptr, 0, MPI_BYTE, previous_, kHeartbeatTag, MPI_COMM_WORLD, &receiving_);
  return has_heard;
}

// Silence is counted in this rank's own beats, so a job that is suspended as a whole is not taken for dead.
void Heartbeat::beat_until(std::future<void> end) {
  const std::string previous = fmt::format("rank {} on {}", previous_, previous_host_.data());
  for (int missed = 0; end.wait_for(interval_) == std::future_status::timeout;) {
    if (has_completed(sending_))
      call_locked(MPI_Issend, nullptr, 0, MPI_BYTE, next_, kHeartbeatTag, MPI_COMM_WORLD, &sending_);
    const bool has_heard = take_beats();
    if (has_heard && missed >= kBeatsUntilWarning) warn({}, previous + " answers again.");
    missed = has_heard ? 0 : missed + 1;
    const double seconds = missed * interval_.count();
    if (missed == kBeatsUntilWarning) {
      warn({}, fmt::format("{} has been silent for {:g} s. The run waits for it, and ends after {:g} s.",
                           previous, seconds, kBeatsUntilTimeout * interval_.count()));
    }
    if (missed < kBeatsUntilTimeout) continue;
    fmt::print(stderr,
               "psim: error: {} has been silent for {:g} s: it is stopped, killed or cut off. Repeat the "
               "command with "
               "--resume to go on from the last checkpoint. PSIM_RANK_TIMEOUT sets the seconds to wait.\n",
               previous, seconds);
    call_locked(MPI_Abort, MPI_COMM_WORLD, 1);
    std::_Exit(1);
  }
}

}  // namespace psim::mpi
