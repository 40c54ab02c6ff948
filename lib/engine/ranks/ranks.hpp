#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "lib/engine/mpi/network.hpp"
#include "lib/engine/ranks/bytes.hpp"
#include "lib/engine/ranks/launch.hpp"

namespace psim {

// Marks an error that every rank has thrown, so that they can end in good order.
struct CollectiveError {};

// Ranks are the processes of a run. Rank 0, the root, hands out the rays, writes the file and prints. Every
// rank must make the same calls in the same order. For a lone process the calls cost nothing.
class Ranks {
 public:
  Ranks() = default;  // The default is a lone process.

  struct LaunchOptions {
    std::optional<bool> mpi;  // --mpi or --no-mpi sets this.
    std::string part;         // This is the shard or point that the command names, if any.
  };
  // Starts MPI, but only if mpirun or srun has started several tasks. Tasks that each have a part of their
  // own stay alone. Throws an InputError if they would all trace the same rays, and cannot reach each other.
  void join_launched_ranks(const LaunchOptions& launch_options);

  int index() const { return network_ ? network_->rank() : 0; }
  int size() const { return network_ ? network_->size() : 1; }
  bool is_root() const { return index() == 0; }
  // There is a network only if there are several ranks.
  Network& network() const { return *network_; }

  // Runs a step that does not communicate. If it throws on any rank, all throw that InputError or RunError.
  void together(const std::function<void()>& step) const;

  // Runs a step that may communicate, and returns whether it succeeds. An error that all ranks have goes to
  // `handle`, within the catch. Any other is left to end the job.
  bool attempt(const std::function<void()>& step,
               const std::function<void(const std::runtime_error&)>& handle) const;

  // Runs `decide` on the root alone, and gives all ranks its answer, which is a plain struct, or its error.
  template <class Decide>
  auto ask_root(const Decide& decide) const {
    std::string answer;
    together([&] {
      if (is_root()) answer = bytes_of(decide());
    });
    return value_in<decltype(decide())>(broadcast(answer));
  }

  // Returns the root's bytes.
  std::string broadcast(std::string bytes) const;

  // Each rank's text goes to the root, where `answer` makes one text of them all for every rank.
  std::string gather_and_broadcast(
      const std::string& own,
      const std::function<std::string(const std::vector<std::string>&)>& answer) const;

  struct Fact {
    std::string what;  // This is a phrase such as "another instrument".
    std::string text;
  };
  void require_agreement(const std::vector<Fact>& facts) const;

 private:
  std::unique_ptr<Network> network_;
};

std::string host_name();

}  // namespace psim
