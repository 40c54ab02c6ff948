#pragma once

#include "lib/cli/command.hpp"

namespace psim {

Command run_command();
Command sweep_command();
Command optimize_command();
Command merge_command();
Command submit_command();
Command check_command();
Command examples_command();
Command components_command();
Command schema_command();
Command convert_command();
Command show_command();
Command export_command();
Command mcrun_command();
Command mxrun_command();
Command serve_command();
Command plot_command();
Command view_command();
Command validate_command();

}  // namespace psim
