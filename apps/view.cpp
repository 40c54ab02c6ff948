#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/commands.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/page_options.hpp"
#include "lib/cli/pages/page.hpp"
#include "lib/cli/pages/view_page.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/runner/runner.hpp"

namespace psim {
namespace {

void view_instrument(const CommandLine& line) {
  Request asked;
  apply_options(view_options(), line.options, asked);
  const auto lock = pages::lock_page(asked.output, asked.force);
  const Invocation invocation = read_invocation(line, view_options(), false);

  const auto simulation = Runner().prepare(invocation.instrument, invocation.request.run);
  pages::write_page(asked.output, asked.force, "view", pages::view_data(*simulation, asked));
  std::cout << "Wrote " << printable(asked.output) << "; open it in a browser.\n";
}

}  // namespace

Command view_command() {
  return {.name = "view",
          .operands = "FILE [name=value ...] -o PAGE.html",
          .summary = "Draw an instrument and some of its rays on an HTML page",
          .example = "chopper_spectrometer lambda=4 -o instrument.html",
          .options = view_options(),
          .run = view_instrument,
          .takes = Operands::kInstrument};
}

}  // namespace psim
