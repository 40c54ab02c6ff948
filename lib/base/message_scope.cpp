#include "lib/base/message_scope.hpp"

#include <fmt/core.h>

#include <mutex>
#include <set>
#include <utility>

namespace psim {

struct MessageScope::Receiver {
  explicit Receiver(const MessageSink& its_sink) : sink(its_sink) {}

  bool is_new(const std::string& warning) {
    constexpr std::size_t kMostRemembered = 10000;
    return said.size() < kMostRemembered ? said.insert(warning).second : !said.contains(warning);
  }

  const MessageSink& sink;
  std::mutex mutex;
  std::set<std::string> said;
};

namespace {

thread_local const MessageScope* innermost_scope = nullptr;

}  // namespace

void print_to_standard_error(const Message& message) {
  if (message.kind == Message::Kind::kScriptOutput) {
    std::fwrite(message.text.data(), 1, message.text.size(), stderr);
    return;
  }
  fmt::print(stderr, "psim: {}{}\n", message.kind == Message::Kind::kWarning ? "warning: " : "",
             message.text);
}

MessageScope::MessageScope(Route route) : outer_(innermost_scope), route_(std::move(route)) {
  innermost_scope = this;
}

MessageScope::MessageScope(bool quiet, std::string subject)
    : MessageScope(Route{route().receiver, quiet || is_quiet(), std::move(subject)}) {}

MessageScope::MessageScope(const MessageSink& sink) : MessageScope(route()) {
  if (&route_.receiver->sink != &sink) route_.receiver = std::make_shared<Receiver>(sink);
}

MessageScope::~MessageScope() { innermost_scope = outer_; }

const MessageScope::Route& MessageScope::route() {
  static const MessageSink standard_error = print_to_standard_error;
  static const Route outermost{std::make_shared<Receiver>(standard_error)};
  return innermost_scope != nullptr ? innermost_scope->route_ : outermost;
}

// Script output is never dropped here, since each rank prints that of its own rays.
void MessageScope::send(Message message) {
  const auto& [receiver, quiet, subject] = route();
  if (quiet && message.kind != Message::Kind::kScriptOutput) return;
  const std::lock_guard lock(receiver->mutex);
  if (message.kind == Message::Kind::kWarning && !subject.empty()) {
    if (!receiver->is_new(message.text)) return;
    message.text = fmt::format("{}: {}", subject, message.text);
  }
  receiver->sink(message);
}

HeldMessages::~HeldMessages() {
  scope_.reset();
  for (Message& message : messages_) MessageScope::send(std::move(message));
}

}  // namespace psim
