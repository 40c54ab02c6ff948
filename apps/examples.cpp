#include <fmt/core.h>

#include <iostream>

#include "apps/commands.hpp"
#include "lib/base/read_file.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/formats/read.hpp"

namespace psim {
namespace {

void list_examples() {
  require_shipped(kExamples);
  TextTable list({{}, {}});
  for (const std::string& name : shipped_names(kExamples))
    list.add({name, read_instrument(shipped_file(kExamples, name)).description});
  std::cout << fmt::format(
      "{}\n`psim run NAME` runs one, and `psim examples NAME > mine.toml` copies it.\nThey are in {}\n",
      list.text(), printable(shipped_path(kExamples.folder)));
}

void print_examples(const CommandLine& line) {
  if (line.operands.empty()) return list_examples();
  if (line.operands.size() > 1) throw InputError("give one name, or none to list them all.");
  std::cout << read_whole_file(shipped_file(kExamples, line.operands.front()), "the example");
}

}  // namespace

Command examples_command() {
  return {.name = "examples",
          .operands = "[NAME]",
          .summary = "List the example instruments, or print one to copy",
          .example = "sans > my_sans.toml",
          .run = print_examples,
          .takes = Operands::kExample};
}

}  // namespace psim
