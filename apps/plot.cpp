#include <iostream>

#include "apps/commands.hpp"
#include "lib/cli/page_options.hpp"
#include "lib/cli/pages/plot_page.hpp"
#include "lib/cli/report/text_table.hpp"

namespace psim {
namespace {

void plot_results(const CommandLine& line) {
  Request request;
  apply_options(plot_options(), line.options, request);
  if (line.operands.empty()) throw InputError("no files are given. Name the .nxs files to plot.");
  pages::write_plot_page(line.operands, request.page.monitors, request.page.most_bins, request.output,
                         request.force);
  std::cout << "Wrote " << printable(request.output) << "; open it in a browser.\n";
}

}  // namespace

Command plot_command() {
  return {.name = "plot",
          .operands = "OUT.nxs ... -o PAGE.html",
          .summary = "Draw the monitors of output files on one HTML page",
          .example = "guide.nxs whole.nxs -o guide.html",
          .options = plot_options(),
          .run = plot_results,
          .takes = Operands::kResults};
}

}  // namespace psim
