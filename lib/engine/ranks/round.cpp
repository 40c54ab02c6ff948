#include "lib/engine/ranks/round.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

#include "lib/engine/worker_pool.hpp"

namespace psim {
namespace {

using namespace std::chrono_literals;

// The time is short, because mpirun allows only a second between SIGTERM and SIGKILL.
constexpr std::chrono::duration<double> kPortionTime = 100ms;
constexpr auto kPollInterval = 1ms;
constexpr auto kLoneInterval = 20ms;

// Each message to the root starts with this header. Only kWantsRays is answered, with a RayRange that is
// empty at the end. A rank sends kDone last in a round, so once the root has all, nothing is on its way.
struct MessageHeader {
  enum Kind : std::uint64_t { kWantsRays, kEvents, kDone };
  Kind kind;
  std::uint64_t number = 0;  // This is a number of rays, or the event list whose rows follow.
  std::uint64_t wants_stop = 0, has_failed = 0;
};

class RootOfRound {
 public:
  RootOfRound(const Round& round, RayRange rays)
      : round_(round), queue_(rays), busy_(round.ranks.size() - 1) {}

  std::uint64_t run(const ShouldPause& should_pause) {
    queue_.grain = round_.grain;
    if (round_.stop) queue_.stop();
    WorkerPool pool(round_.workers, queue_);
    for (;;) {
      const bool pool_is_done = pool.wait_for(round_.ranks.size() > 1 ? kPollInterval : kLoneInterval);
      if (pool_is_done && busy_ == 0) break;
      if (round_.stop || (should_pause && should_pause(queue_.dealt()))) queue_.stop();
      if (pool_is_done) read(round_.ranks.network().receive());
      // The loop is bounded, so that a flood of events cannot keep a signal waiting.
      for (int messages = 0; busy_ > 0 && messages < 4 * round_.ranks.size(); ++messages) {
        const auto message = round_.ranks.network().poll();
        if (!message) break;
        read(*message);
      }
    }
    round_.ranks.together([&] {
      if (error_) std::rethrow_exception(error_);
      pool.finish();
    });
    return queue_.dealt();
  }

  void gather_events(const std::function<void()>& finish) {
    while (busy_ > 0) read(round_.ranks.network().receive());
    round_.ranks.together([&] {
      finish();
      if (error_) std::rethrow_exception(error_);
    });
  }

 private:
  void read(const Network::Message& message) {
    const auto header = value_in<MessageHeader>(message.bytes);
    if (header.wants_stop != 0) round_.stop = true;
    if (header.wants_stop != 0 || header.has_failed != 0) queue_.stop();
    if (header.kind == MessageHeader::kDone) --busy_;
    if (header.kind == MessageHeader::kEvents) keep_events(static_cast<int>(header.number), message.bytes);
    if (header.kind != MessageHeader::kWantsRays) return;
    // Portions shrink towards the end, so that all ranks finish together.
    const std::uint64_t fair = queue_.left() / (std::uint64_t{2} * round_.ranks.size());
    const RayRange portion = queue_.take(std::clamp(fair, header.number / 16 + 1, header.number));
    round_.ranks.network().send(message.sender, bytes_of(portion), false);
  }

  // After a failure, the other ranks' messages must still be received.
  void keep_events(int list, std::string_view bytes) {
    if (error_ || round_.events == nullptr) return;
    try {
      round_.events->append(list, values_in<kernel::Cell>(bytes.substr(sizeof(MessageHeader))));
    } catch (...) {
      error_ = std::current_exception();
      queue_.stop();
    }
  }

  const Round& round_;
  WorkQueue queue_;
  int busy_;  // This many other ranks are still tracing.
  std::exception_ptr error_;
};

void send_events(const Round& round) {
  while (const auto rows = round.relay.take()) {
    const MessageHeader header{MessageHeader::kEvents, static_cast<std::uint64_t>(rows->list)};
    round.ranks.network().send(0, bytes_of(header) + bytes_of<kernel::Cell>(std::span(rows->cells)), true);
  }
}

void serve_round(const Round& round) {
  Network& network = round.ranks.network();
  const auto start = std::chrono::steady_clock::now();
  WorkQueue queue;
  queue.grain = round.grain;
  WorkerPool pool(round.workers, queue);
  const auto header = [&](MessageHeader::Kind kind, std::uint64_t number) {
    return bytes_of(MessageHeader{kind, number, round.stop ? 1U : 0U, pool.has_failed() ? 1U : 0U});
  };
  const auto portion = [&] {
    const double share = std::min(1.0, kPortionTime / (std::chrono::steady_clock::now() - start));
    return std::max(pool.rays_wanted(),
                    static_cast<std::uint64_t>(share * static_cast<double>(queue.dealt())));
  };
  bool may_ask = !round.workers.empty();
  for (bool pool_is_done = false; !pool_is_done;) {
    if (const std::uint64_t wanted = portion(); may_ask && queue.left() <= wanted / 2) {
      network.send(0, header(MessageHeader::kWantsRays, wanted), false);
      const auto rays = value_in<RayRange>(network.receive().bytes);
      queue.add(rays);
      may_ask = rays.count > 0;
      if (!may_ask) queue.close();
    }
    pool_is_done = pool.wait_for(may_ask && queue.left() == 0 ? 0ms : kPollInterval);
    send_events(round);
  }
  network.send(0, header(MessageHeader::kDone, 0), false);
  round.ranks.together([&] { pool.finish(); });
}

template <class Visit>
void for_each_sum(Tallies& tallies, const Visit& visit) {
  for (kernel::Bin& bin : tallies.slots) {
    visit(bin.rays);
    visit(bin.weight);
    visit(bin.weight2);
  }
  for (Traffic& traffic : tallies.traffic) {
    visit(traffic.entered);
    visit(traffic.weight);
    for (Faults& faults : traffic.faults) visit(faults.rays);
  }
}

}  // namespace

std::uint64_t trace_round(const Round& round, RayRange rays, const ShouldPause& should_pause) {
  if (round.ranks.is_root()) return RootOfRound(round, rays).run(should_pause);
  serve_round(round);
  return 0;
}

void relay_events_while(const Round& round, std::vector<std::future<void>>& threads) {
  const auto finish = [&] {
    for (const std::future<void>& thread : threads) thread.wait();
    for (std::future<void>& thread : threads) thread.get();
  };
  if (round.ranks.is_root()) return RootOfRound(round, {}).gather_events(finish);
  for (const std::future<void>& thread : threads) {
    while (thread.wait_for(kPollInterval) != std::future_status::ready) send_events(round);
  }
  send_events(round);
  round.ranks.network().send(0, bytes_of(MessageHeader{MessageHeader::kDone}), false);
  round.ranks.together(finish);
}

// Counts travel as doubles, which are exact to 9e15: more than a round can reach.
void add_up_tallies(const Ranks& ranks, Tallies& tallies) {
  if (ranks.size() == 1) return;
  std::vector<double> sums;
  for_each_sum(tallies, [&](auto sum) { sums.push_back(static_cast<double>(sum)); });
  ranks.network().sum(sums);
  auto next_sum = sums.begin();
  for_each_sum(tallies, [&]<class Sum>(Sum& sum) { sum = static_cast<Sum>(*next_sum++); });

  constexpr std::uint64_t kNone = std::numeric_limits<std::int64_t>::max();
  std::vector<std::int64_t> examples;
  for (const Traffic& traffic : tallies.traffic) {
    for (const Faults& faults : traffic.faults) examples.push_back(std::min(faults.first_source, kNone));
  }
  ranks.network().minimum(examples);
  auto next_example = examples.begin();
  for (Traffic& traffic : tallies.traffic) {
    for (Faults& faults : traffic.faults) faults.first_source = *next_example++;
  }
}

}  // namespace psim
