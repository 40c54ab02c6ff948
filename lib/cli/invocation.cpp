#include "lib/cli/invocation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>

#include "lib/base/message_scope.hpp"
#include "lib/base/paths.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/data/files.hpp"
#include "lib/formats/read.hpp"

namespace psim {
namespace {

// An instrument may be someone else's, so only the command line lets psim replace a file or write elsewhere.
void apply_run_table(Invocation& invocation) {
  std::vector<OptionValue> values;
  for (const RunSetting& setting : invocation.instrument.run) {
    values.push_back({setting.option, setting.value, setting.where});
    if (setting.option == "allow-writing") values.back().refuse("give this on the command line.");
  }
  apply_options(instrument_options(), values, invocation.request);
  invocation.request.force = false;
  for (std::string& folder : invocation.request.types.folders)
    folder = std::filesystem::path(folder_of(invocation.instrument.sources.at(0).path)) / folder;
}

bool is_given(const CommandLine& line, std::string_view option) {
  return std::ranges::count(line.options, option, &OptionValue::option) > 0;
}

void limit_output_from_file(const CommandLine& line, const Invocation& invocation) {
  const Request& request = invocation.request;
  const std::vector<RunSetting>& run = invocation.instrument.run;
  if (const auto force = std::ranges::find(run, "force", &RunSetting::option);
      force != run.end() && !is_given(line, "force") && !request.resume && name_is_taken(request.output))
    warn(force->where, "`force` in [run] has no effect: only --force on the command line replaces a file.");
  if (is_given(line, "output")) return;

  // A link in place of the output counts as an existing file: it is followed only if that may be replaced.
  const bool may_follow = request.force || (request.resume && is_given(line, "resume"));
  const std::string folder = folder_of(may_follow ? request.output : link_target(request.output));
  const auto holds_it = [&](const std::string& allowed) { return lies_within(folder, allowed); };
  if (holds_it(".") || std::ranges::any_of(request.allowed_folders, holds_it)) return;
  const auto output = std::ranges::find(run, "output", &RunSetting::option);
  throw InputError(
      output != run.end() ? output->where : Location{},
      fmt::format("the output '{}' leads out of the current folder, to {}. To write there, give it "
                  "with -o.",
                  request.output, real_path(folder)));
}

}  // namespace

// A path such as scans/m=2.toml is not an assignment.
bool take_assignment(const std::string& operand, std::vector<Assignment>& assignments) {
  const std::size_t equals = operand.find('=');
  if (equals == std::string::npos || equals == 0 || operand.find('/') < equals) return false;
  const Assignment assignment{operand.substr(0, equals), operand.substr(equals + 1)};
  for (const Assignment& earlier : assignments) {
    if (earlier.name != assignment.name) continue;
    throw InputError(fmt::format("{0}={1} and {0}={2} set the same parameter. Keep one.", earlier.name,
                                 earlier.value, assignment.value));
  }
  assignments.push_back(assignment);
  return true;
}

Invocation read_invocation(const CommandLine& line, const Options& options, bool writes) {
  std::vector<Assignment> assignments;
  std::optional<std::string> path;
  for (const std::string& operand : line.operands) {
    if (take_assignment(operand, assignments)) continue;
    if (path) {
      throw InputError(fmt::format(
          "'{}' follows the instrument '{}'. Give one file, and parameters as name=value, without spaces.",
          operand, *path));
    }
    path = operand;
  }
  if (!path)
    throw InputError("no instrument is given. Name its .toml or .instr file, or one of `psim examples`.");
  return invoke(read_instrument(find_named_file(kExamples, *path)), std::move(assignments), line, options,
                writes);
}

Invocation invoke(Instrument instrument, std::vector<Assignment> assignments, const CommandLine& line,
                  const Options& options, bool writes) {
  Invocation invocation{std::move(instrument)};
  invocation.request.run.assignments = std::move(assignments);
  invocation.request.command = line.text;
  invocation.request.start = line.start;
  invocation.request.output = default_output(invocation.instrument.name);
  apply_run_table(invocation);
  apply_options(options, line.options, invocation.request);

  const std::vector<std::string> compiled = add_comp_types(invocation.instrument, invocation.request.types);
  if (!compiled.empty())
    MessageScope::send({Message::Kind::kNote,
                        fmt::format("compiling and running the code of {}.", fmt::join(compiled, ", "))});
  invocation.request.spares_foreign_files = !invocation.request.force;
  invocation.request.run.data_cache = std::make_shared<DataCache>();

  std::error_code no_such_output;
  if (std::filesystem::equivalent(invocation.instrument.sources.at(0).path, invocation.request.output,
                                  no_such_output)) {
    throw InputError({invocation.request.output},
                     "the output would replace the instrument. Choose another with -o.");
  }
  if (writes && !invocation.request.trace_ray) limit_output_from_file(line, invocation);
  return invocation;
}

std::string default_output(std::string instrument_name) {
  const auto is_unfit = [](unsigned char c) { return c == '/' || std::iscntrl(c) != 0; };
  std::ranges::replace_if(instrument_name, is_unfit, '_');
  // Such a file would be hidden, or taken for an option.
  if (instrument_name.starts_with('.') || instrument_name.starts_with('-')) instrument_name.front() = '_';
  return instrument_name + ".nxs";
}

}  // namespace psim
