#include "apps/commands.hpp"
#include "lib/cli/serve/server.hpp"

namespace psim {
namespace {

void serve_python(const CommandLine& line) {
  if (!line.operands.empty()) throw InputError("`psim serve` takes nothing but requests on standard input.");
  serve::answer_requests();
}

}  // namespace

Command serve_command() {
  return {.name = "serve",
          .summary = "Work for the Python package, which starts this by itself",
          .example = "< /dev/null",
          .run = serve_python};
}

}  // namespace psim
