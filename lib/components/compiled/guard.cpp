#include "lib/components/compiled/guard.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <ctime>
#include <mutex>
#include <utility>
#include <vector>

namespace psim::compiled {
namespace {

constexpr std::array kCrashes{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
std::array<struct sigaction, NSIG> earlier_actions;

struct Guard {
  Guard(const Watch& its_watch, int its_limit);
  ~Guard();

  sigjmp_buf way_out{};
  const Watch& watch;
  int limit, seconds = 0;
  std::uint64_t calls_seen;
  Guard* outer;
};
thread_local Guard* innermost_guard = nullptr;

Guard::Guard(const Watch& its_watch, int its_limit)
    : watch(its_watch),
      limit(its_limit),
      calls_seen(watch.calls),
      outer(std::exchange(innermost_guard, this)) {}
Guard::~Guard() { innermost_guard = outer; }

// A crash outside all guards goes to whoever handled it before.
void on_crash(int signal) {
  if (innermost_guard != nullptr) siglongjmp(innermost_guard->way_out, signal);
  sigaction(signal, &earlier_actions[signal], nullptr);
  raise(signal);
}

void on_second(int signal) {
  Guard* guard = innermost_guard;
  if (guard == nullptr) return;
  const std::uint64_t calls = guard->watch.calls;
  guard->seconds = std::exchange(guard->calls_seen, calls) == calls ? guard->seconds + 1 : 0;
  if (guard->seconds >= guard->limit && !guard->watch.is_in_psim) siglongjmp(guard->way_out, signal);
}

// With SA_NODEFER, leaving a handler by a jump leaves no signal blocked.
void handle_signals() {
  struct sigaction action {};
  action.sa_flags = SA_NODEFER | SA_ONSTACK | SA_RESTART;
  action.sa_handler = on_crash;
  for (const int signal : kCrashes) sigaction(signal, &action, &earlier_actions[signal]);
  action.sa_handler = on_second;
  sigaction(SIGRTMIN, &action, nullptr);
}

// A thread gets a signal for each second that it computes, and a second stack in case the code overflows its
// own.
class ThreadWatch {
 public:
  ThreadWatch() {
    const stack_t stack{.ss_sp = stack_.data(), .ss_size = stack_.size()};
    sigaltstack(&stack, &earlier_stack_);
    sigevent event{.sigev_signo = SIGRTMIN, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    const itimerspec each_second{{1, 0}, {1, 0}};
    has_timer_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
    if (has_timer_) timer_settime(timer_, 0, &each_second, nullptr);
  }
  ~ThreadWatch() {
    if (has_timer_) timer_delete(timer_);
    sigaltstack(&earlier_stack_, nullptr);
  }

 private:
  std::vector<char> stack_ = std::vector<char>(1 << 16);
  stack_t earlier_stack_{};
  timer_t timer_{};
  bool has_timer_;
};

}  // namespace

std::string run_guarded(const std::function<void()>& code, const Watch& watch, int seconds) {
  static std::once_flag has_handlers;
  std::call_once(has_handlers, handle_signals);
  thread_local const ThreadWatch thread_watch;
  Guard guard(watch, seconds);
  if (const int signal = sigsetjmp(guard.way_out, 0); signal != 0) {
    if (signal != SIGRTMIN) return fmt::format("crashed ({})", strsignal(signal));
    return fmt::format(
        "seems to be in an endless loop: one call has taken {} s. If it needs longer, set PSIM_LOOP_LIMIT to "
        "so many seconds",
        seconds);
  }
  code();
  return "";
}

}  // namespace psim::compiled
