#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace psim {

// A place in a user's file. Line 0 stands for the whole file, and no file for the command line.
struct Location {
  std::string file;
  int line = 0;
  std::string component;  // whose text this is, if any's
};

// "guide.toml:12: component 'slit': message"
std::string located(const Location& where, std::string_view message);

// Bad input, found before any ray is traced. Exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
  InputError(const Location& where, std::string_view message) : runtime_error(located(where, message)) {}
};

// A failure while running. Exit status 1.
struct RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
  RunError(const Location& where, std::string_view message) : runtime_error(located(where, message)) {}
};

// The warning goes where the MessageScope of this thread says.
void warn(const Location& where, std::string_view message);

// " Did you mean 'lambda'?", to end a message; empty if no known word is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& known);

}  // namespace psim
