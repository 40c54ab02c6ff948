#include "lib/cli/schema.hpp"

#include <iostream>

#include "apps/commands.hpp"

namespace psim {
namespace {

void print_schema(const CommandLine& line) {
  if (!line.operands.empty())
    throw InputError(
        "`psim schema` takes no file. Save what it prints with `>`; `psim check` checks a file.");
  std::cout << instrument_schema();
}

}  // namespace

Command schema_command() {
  return {.name = "schema",
          .summary = "Print the JSON Schema of the instrument file, for editors",
          .example = "> psim.schema.json",
          .run = print_schema,
          .takes = Operands::kNothing};
}

}  // namespace psim
