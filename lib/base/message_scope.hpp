#pragma once

#include <string>

namespace psim {

// While it lives, this says what becomes of its thread's warnings, and of what setup scripts print.
class MessageScope {
 public:
  // With a `subject`, such as a sweep's point, a warning names it, and is not repeated for other subjects.
  // A scope within a quiet one is quiet.
  explicit MessageScope(bool quiet, std::string subject = "");
  ~MessageScope();
  MessageScope(const MessageScope&) = delete;
  MessageScope& operator=(const MessageScope&) = delete;

  static bool is_quiet();
  static void print_warning(const std::string& text);

 private:
  const MessageScope* outer_;
  bool quiet_;
  std::string subject_;
};

}  // namespace psim
