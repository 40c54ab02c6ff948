// Code at any depth can call warn(), and the innermost scope of its thread says where the text goes. Outside
// all scopes it goes to standard error.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace psim {

struct Message {
  enum class Kind { kWarning, kNote, kScriptOutput };
  Kind kind;
  std::string text;
};

// A sink may be called from any thread, but only from one at a time.
using MessageSink = std::function<void(const Message&)>;

void print_to_standard_error(const Message& message);

class MessageScope {
 public:
  struct Receiver;
  struct Route {
    std::shared_ptr<Receiver> receiver;
    bool quiet = false;
    std::string subject;
  };

  // A quiet scope, and any scope within it, drops warnings, notes and what setup scripts print. With a
  // `subject`, such as a sweep's point, a warning names it, and is not repeated for other subjects.
  explicit MessageScope(bool quiet, std::string subject = "");
  // The sink must outlive the scope.
  explicit MessageScope(const MessageSink& sink);
  explicit MessageScope(Route route);
  ~MessageScope();
  MessageScope(const MessageScope&) = delete;
  MessageScope& operator=(const MessageScope&) = delete;

  // These three functions use the innermost scope of the calling thread.
  static const Route& route();
  static bool is_quiet() { return route().quiet; }
  static void send(Message message);

 private:
  friend class HeldMessages;

  const MessageScope* outer_;
  Route route_;
};

// This holds back the messages of its thread, and sends them when it ends. Those so far can be dropped.
class HeldMessages {
 public:
  HeldMessages() {
    scope_.emplace(sink_);
    scope_->route_.subject.clear();
  }
  ~HeldMessages();
  HeldMessages(const HeldMessages&) = delete;
  HeldMessages& operator=(const HeldMessages&) = delete;

  void drop() { messages_.clear(); }

 private:
  std::vector<Message> messages_;
  MessageSink sink_ = [this](const Message& message) { messages_.push_back(message); };
  std::optional<MessageScope> scope_;
};

// Runs a task on a new thread, whose messages go where those of the calling thread do.
template <class Task>
auto start_thread(Task task) {
  return std::async(std::launch::async, [route = MessageScope::route(), task = std::move(task)] {
    const MessageScope scope(route);
    return task();
  });
}

}  // namespace psim
