#include "lib/base/message_scope.hpp"

#include <fmt/core.h>

#include <mutex>
#include <set>
#include <utility>

namespace psim {
namespace {

thread_local const MessageScope* innermost_scope = nullptr;

bool is_new_warning(const std::string& text) {
  constexpr std::size_t kMostRemembered = 10000;
  static std::mutex mutex;
  static std::set<std::string> said;
  const std::lock_guard lock(mutex);
  return said.size() < kMostRemembered ? said.insert(text).second : !said.contains(text);
}

}  // namespace

MessageScope::MessageScope(bool quiet, std::string subject)
    : outer_(innermost_scope), quiet_(quiet || is_quiet()), subject_(std::move(subject)) {
  innermost_scope = this;
}

MessageScope::~MessageScope() { innermost_scope = outer_; }

bool MessageScope::is_quiet() { return innermost_scope != nullptr && innermost_scope->quiet_; }

void MessageScope::print_warning(const std::string& text) {
  if (is_quiet()) return;
  if (innermost_scope == nullptr || innermost_scope->subject_.empty()) {
    fmt::print(stderr, "psim: warning: {}\n", text);
  } else if (is_new_warning(text)) {
    fmt::print(stderr, "psim: warning: {}: {}\n", innermost_scope->subject_, text);
  }
}

}  // namespace psim
