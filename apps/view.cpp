#include <iostream>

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
  constexpr std::uint64_t kUsualRaysSearched = 10'000'000;
  constexpr double kUsualSeconds = 10;
  // The output and limits in the file's [run] are meant for runs, so only the command line's count here.
  Request asked;
  apply_options(view_options(), line.options, asked);
  const auto lock = pages::lock_page(asked.output, asked.force);
  const Invocation invocation = read_invocation(line, view_options(), false);

  const auto simulation = Runner().prepare(invocation.instrument, invocation.request.run);
  const pages::RaySearch search{asked.page.rays, asked.run.ncount.value_or(kUsualRaysSearched),
                                asked.max_seconds.value_or(kUsualSeconds)};
  pages::write_view_page(*simulation, search, asked.output, asked.force);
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
