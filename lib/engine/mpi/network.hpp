// A Network is all that psim asks of MPI. Only the thread that connected may call it. No wait keeps a core
// busy for long, since that core is tracing. A silent rank is reported, and in the end stops the job.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace psim {

class Network {
 public:
  // Returns null in a build without MPI.
  static std::unique_ptr<Network> connect();
  // Waits for all ranks to leave.
  virtual ~Network() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  struct Message {
    int sender;
    std::string bytes;
  };
  // With `await_receipt`, this returns only once the message is being received, so messages cannot pile up.
  virtual void send(int receiver, const std::string& bytes, bool await_receipt) = 0;
  // Returns the next message, if one has come. The messages of one sender keep their order.
  virtual std::optional<Message> poll() = 0;
  virtual Message receive() = 0;

  // All ranks call these. Rank 0 gets what is gathered or combined, and gives what is broadcast.
  virtual std::vector<std::string> gather(const std::string& bytes) = 0;
  virtual void broadcast(std::string& bytes) = 0;
  virtual void sum(std::span<double> values) = 0;
  virtual void minimum(std::span<std::int64_t> values) = 0;

  // Ends all ranks.
  [[noreturn]] virtual void abort(int status) = 0;
};

}  // namespace psim
