// MPI's default error handler ends the job, so no call's status needs checking.
#define OMPI_SKIP_MPICXX  // the C++ bindings need a library of their own
#define MPICH_SKIP_MPICXX
#include <fmt/core.h>
#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "lib/mpi/network.hpp"

namespace psim {
namespace {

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
  call(arguments..., MPI_COMM_WORLD, &request);
  doze_until([&] {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

template <class Container>
int count_of(const Container& values) {
  return static_cast<int>(values.size());
}

class MpiNetwork : public Network {
 public:
  MpiNetwork() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiNetwork() override {
    complete(MPI_Ibarrier);
    if (const auto letter = MpiNetwork::poll()) {
      fmt::print(stderr, "psim: error: a message from rank {} was left unreceived.\n", letter->sender);
      MpiNetwork::abort(1);
    }
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int receiver, const std::string& bytes, bool await_receipt) override {
    complete(await_receipt ? MPI_Issend : MPI_Isend, bytes.data(), count_of(bytes), MPI_BYTE, receiver, kTag);
  }

  std::optional<Letter> poll() override {
    int found = 0, length = 0;
    MPI_Status status;
    // The first probe may only take a letter off the wire.
    for (int probe = 0; probe < 2 && found == 0; ++probe)
      MPI_Iprobe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &found, &status);
    if (found == 0) return std::nullopt;
    MPI_Get_count(&status, MPI_BYTE, &length);
    Letter letter{status.MPI_SOURCE, std::string(length, '\0')};
    complete(MPI_Irecv, letter.bytes.data(), length, MPI_BYTE, letter.sender, kTag);
    return letter;
  }

  Letter receive() override {
    std::optional<Letter> letter;
    doze_until([&] { return (letter = poll()).has_value(); });
    return std::move(*letter);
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
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
  }

 private:
  static constexpr int kTag = 0;

  template <class Value>
  void reduce(std::span<Value> values, MPI_Datatype type, MPI_Op operation) const {
    const void* own = rank_ == 0 ? MPI_IN_PLACE : values.data();
    complete(MPI_Ireduce, own, rank_ == 0 ? values.data() : nullptr, count_of(values), type, operation, 0);
  }

  int rank_ = 0, size_ = 1;
};

}  // namespace

std::unique_ptr<Network> Network::connect() { return std::make_unique<MpiNetwork>(); }

}  // namespace psim
