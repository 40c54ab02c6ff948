#pragma once

#include <functional>
#include <string>
#include <vector>

namespace psim {

struct Reply {
  bool succeeded = false;
  std::string text;  // This is the program's standard output.
};

struct Call {
  std::vector<std::string> command;
  std::string remedy;            // This ends the message if the program cannot be started.
  bool captures_errors = false;  // The reply then holds standard error too.
  std::function<bool(const std::string& name)> withholds{};  // The program does not get these variables.
};

// Runs a program from PATH, without a shell and without input. Throws a RunError if it cannot be started.
Reply run_program(Call call);

}  // namespace psim
