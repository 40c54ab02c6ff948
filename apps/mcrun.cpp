#include <fmt/core.h>

#include <cstdlib>
#include <iostream>

#include "apps/commands.hpp"
#include "lib/chain/names.hpp"
#include "lib/cli/mcrun/installation.hpp"
#include "lib/cli/mcrun/options.hpp"
#include "lib/cli/mcrun/runs.hpp"
#include "lib/cli/mcrun/steps.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/engine/ranks/launch.hpp"
#include "lib/results/export/mccode_text.hpp"

namespace psim {
namespace {

// A parameter without a value shows as 0 or as an empty text.
RunResult unresolved_heading(const Invocation& invocation) {
  Instrument instrument = invocation.instrument;
  for (Parameter& parameter : instrument.parameters) {
    parameter.min = parameter.max = std::nullopt;
    if (!parameter.default_value)
      parameter.default_value =
          parse_assignment(parameter, parameter.type == Parameter::Type::kString ? "" : "0");
  }
  RunResult heading{.name = instrument.name, .particle = instrument.particle, .sources = instrument.sources};
  RunOptions options = invocation.request.run;
  options.gravity = options.gravity.value_or(instrument.gravity);
  heading.parameters = resolve_parameters(instrument, options.assignments);
  heading.ncount = options.ncount.value_or(kDefaultNcount);
  heading.seed = options.seed;
  heading.options = RecordedValues(options);
  return heading;
}

std::string information_on(const Invocation& invocation) {
  const RunResult heading = unresolved_heading(invocation);
  if (invocation.request.mcrun.prints_info) {
    return fmt::format(
        "begin instrument: {}\n  Creator: {}\n{}end instrument\nbegin simulation: .\n{}end simulation\n",
        heading.name, mccode::creator(), mccode::lines_of(mccode::instrument_header(heading), "  "),
        mccode::lines_of(mccode::simulation_header(heading, ".", mccode::kTextFormat), "  "));
  }
  std::string text;
  for (std::size_t i = 0; i < heading.parameters.size(); ++i) {
    const auto& [name, unit, value] = heading.parameters[i];
    const bool has_default = invocation.instrument.parameters[i].default_value.has_value();
    text += fmt::format("  {} {}{}\n", mccode::type_of(value), name,
                        has_default ? " = " + plain_text(value) : "");
  }
  return text;
}

// On one machine, threads do the work of McStas's processes.
bool needs_mpirun(const McRunRequest& mcrun) {
  const char* nodes = std::getenv("SLURM_JOB_NUM_NODES");
  const bool spans_nodes = !mcrun.machines.empty() || (nodes != nullptr && std::string(nodes) != "1");
  return spans_nodes && mcrun.processes > 1 && !Launch::of_this_process().may_have_other_ranks() &&
         !mpi_is_switched_off();
}

void run_as_mcrun(const CommandLine& line, const Ranks& ranks) {
  mcrun::find_installations();
  Request asked;
  Invocation invocation;
  std::optional<std::string> answer;
  ranks.together([&] {
    apply_options(mcrun::options(), line.options, asked);
    const McRunRequest& mcrun = asked.mcrun;
    if (mcrun.prints_version) answer = std::string(mccode::kMcStasVersion) + '\n';
    if (!mcrun.configuration_item.empty())
      answer = mcrun::configured_folder(mcrun.configuration_item,
                                        asked.types.particle.value_or(Particle::kNeutron)) +
               '\n';
    if (answer) return;
    invocation = mcrun::read_command(line, mcrun);
    if (mcrun.prints_info || mcrun.prints_parameters) answer = information_on(invocation);
  });
  if (answer && ranks.is_root()) std::cout << printable_lines(*answer);
  if (answer) return;
  if (needs_mpirun(asked.mcrun)) mcrun::start_ranks(asked.mcrun.processes, asked.mcrun.machines, line.words);
  mcrun::perform(std::move(invocation), ranks);
}

void run_as_mxrun(const CommandLine& line, const Ranks& ranks) {
  CommandLine for_photons = line;
  for_photons.options.push_back({"particle", name_of(Particle::kXray)});
  for_photons.words.insert(for_photons.words.begin(), "--particle=xray");
  run_as_mcrun(for_photons, ranks);
}

}  // namespace

Command mcrun_command() {
  return {.name = "mcrun",
          .operands = "FILE [name=value ...]",
          .summary = "Stand in for McStas's mcrun, with its options and its output",
          .example = "curved_guide m_outer=1,4 -N 4 -n 1e6 -d mcrun_scan",
          .options = mcrun::options(),
          .run_on_ranks = run_as_mcrun,
          .takes = Operands::kInstrument};
}

Command mxrun_command() {
  Command command = mcrun_command();
  command.name = "mxrun";
  command.summary = "Stand in for McXtrace's mxrun, with its options and its output";
  command.example = "undulator_beamline energy=10,14 -N 5 -n 1e6 -d mxrun_scan";
  command.run_on_ranks = run_as_mxrun;
  return command;
}

}  // namespace psim
