#include "lib/engine/mpi/network.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <future>
#include <numeric>

#include "lib/base/error.hpp"
#include "lib/engine/mpi/calls.hpp"
#include "lib/engine/mpi/heartbeat.hpp"

namespace psim {
namespace {

using mpi::call_locked;
using mpi::complete;
using mpi::poll_until;

// Returns the level of MPI's support for threads. MPI waits without a word for a task that never starts it.
int start_mpi() {
  std::promise<void> started;
  const auto reminder = std::async(std::launch::async, [start = started.get_future()] {
    if (start.wait_for(std::chrono::seconds(20)) == std::future_status::ready) return;
    warn({}, "MPI has waited 20 s for the other tasks to start psim. If they will not, add --no-mpi.");
  });
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  started.set_value();
  return provided;
}

template <class Container>
int count_of(const Container& values) {
  return static_cast<int>(values.size());
}

class MpiNetwork : public Network {
 public:
  MpiNetwork() {
    const double timeout = mpi::silence_timeout();
    const int thread_support = start_mpi();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    if (size_ > 1 && thread_support >= MPI_THREAD_SERIALIZED) heartbeat_.emplace(rank_, size_, timeout);
  }

  ~MpiNetwork() override {
    complete(MPI_Ibarrier);
    heartbeat_.reset();
    if (const auto message = MpiNetwork::poll()) {
      fmt::print(stderr, "psim: error: a message from rank {} was left unreceived.\n", message->sender);
      MpiNetwork::abort(1);
    }
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int receiver, const std::string& bytes, bool await_receipt) override {
    complete(await_receipt ? MPI_Issend : MPI_Isend, bytes.data(), count_of(bytes), MPI_BYTE, receiver,
             mpi::kMessageTag);
  }

  std::optional<Message> poll() override {
    int found = 0, length = 0;
    MPI_Status status;
    // The first probe may only take a message off the wire.
    for (int probe = 0; probe < 2 && found == 0; ++probe)
      call_locked(MPI_Iprobe, MPI_ANY_SOURCE, mpi::kMessageTag, MPI_COMM_WORLD, &found, &status);
    if (found == 0) return std::nullopt;
    call_locked(MPI_Get_count, &status, MPI_BYTE, &length);
    Message message{status.MPI_SOURCE, std::string(length, '\0')};
    complete(MPI_Irecv, message.bytes.data(), length, MPI_BYTE, message.sender, mpi::kMessageTag);
    return message;
  }

  Message receive() override {
    std::optional<Message> message;
    poll_until([&] { return (message = poll()).has_value(); });
    return std::move(*message);
  }

  std::vector<std::string> gather(const std::string& bytes) override {
    const int length = count_of(bytes);
    std::vector<int> lengths(rank_ == 0 ? size_ : 0), starts(lengths.size() + 1);
    complete(MPI_Igather, &length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    std::string joined(starts.back(), '\0');
    complete(MPI_Igatherv, bytes.data(), length, MPI_BYTE, joined.data(), lengths.data(), starts.data(),
             MPI_BYTE, 0);
    std::vector<std::string> all(lengths.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = joined.substr(starts[i], lengths[i]);
    return all;
  }

  void broadcast(std::string& bytes) override {
    int length = count_of(bytes);
    complete(MPI_Ibcast, &length, 1, MPI_INT, 0);
    bytes.resize(length);
    if (length > 0) complete(MPI_Ibcast, bytes.data(), length, MPI_BYTE, 0);
  }

  void sum(std::span<double> values) override { reduce(values, MPI_DOUBLE, MPI_SUM); }
  void minimum(std::span<std::int64_t> values) override { reduce(values, MPI_INT64_T, MPI_MIN); }

  [[noreturn]] void abort(int status) override {
    call_locked(MPI_Abort, MPI_COMM_WORLD, status);
    std::_Exit(status);
  }

 private:
  template <class Value>
  void reduce(std::span<Value> values, MPI_Datatype type, MPI_Op operation) const {
    const void* own = rank_ == 0 ? MPI_IN_PLACE : values.data();
    complete(MPI_Ireduce, own, rank_ == 0 ? values.data() : nullptr, count_of(values), type, operation, 0);
  }

  int rank_ = 0, size_ = 1;
  std::optional<mpi::Heartbeat> heartbeat_;
};

}  // namespace

std::unique_ptr<Network> Network::connect() { return std::make_unique<MpiNetwork>(); }

}  // namespace psim
