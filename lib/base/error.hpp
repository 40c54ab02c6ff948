#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace psim {

// A Location is a place in a user's file. Line 0 means the whole file, and no file means the command line.
struct Location {
  std::string file;
  int line = 0;
  std::string component;  // This names the component whose text it is, if there is one.
};

// Returns a text such as "guide.toml:12: component 'slit': message".
std::string located(const Location& where, std::string_view message);

// An InputError reports bad input before any ray is traced. The exit status is 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
  InputError(const Location& where, std::string_view message) : runtime_error(located(where, message)) {}
};

// A RunError reports a failure while running. The exit status is 1.
struct RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
  RunError(const Location& where, std::string_view message) : runtime_error(located(where, message)) {}
};

// The warning goes where the MessageScope of this thread says.
void warn(const Location& where, std::string_view message);

// Returns an ending for a message, such as " Did you mean 'lambda'?", or "" if no known word is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& known);

}  // namespace psim
