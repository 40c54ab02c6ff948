#include "lib/cli/invocation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>

#include "lib/base/atomic_file.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/data/files.hpp"
#include "lib/instrument/read.hpp"
#include "lib/nexus/reader.hpp"

namespace psim {
namespace {

// A path such as scans/m=2.toml is none.
std::optional<Assignment> as_assignment(const std::string& operand) {
  const std::size_t equals = operand.find('=');
  if (equals == std::string::npos || equals == 0 || operand.find('/') < equals) return std::nullopt;
  return Assignment{operand.substr(0, equals), operand.substr(equals + 1)};
}

void add_assignment(const Assignment& assignment, std::vector<Assignment>& assignments) {
  for (const Assignment& earlier : assignments) {
    if (earlier.name != assignment.name) continue;
    throw InputError(fmt::format("{0}={1} and {0}={2} set the same parameter. Keep one.", earlier.name,
                                 earlier.value, assignment.value));
  }
  assignments.push_back(assignment);
}

bool is_result(const std::string& path) {
  try {
    const ResultFile file(path);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

// An instrument may be someone else's, so its [run] has no say over the user's other files.
void limit_force_from_file(const CommandLine& line, Invocation& invocation) {
  const auto is_force = [](const OptionValue& value) { return value.option == "force"; };
  Request& request = invocation.request;
  request.spares_foreign_files = std::none_of(line.options.begin(), line.options.end(), is_force);
  if (!request.force || !request.spares_foreign_files || !name_is_taken(request.output)) return;
  std::error_code ignored;
  if (std::filesystem::is_regular_file(request.output, ignored) && is_result(request.output)) return;
  request.force = false;
  warn({invocation.instrument.sources.front().path},
       fmt::format("`force` in [run] replaces only psim's results, and '{}' is none.", request.output));
}

}  // namespace

Invocation read_invocation(const CommandLine& line, const Options& options) {
  Invocation invocation;
  std::optional<std::string> path;
  for (const std::string& operand : line.operands) {
    if (const auto assignment = as_assignment(operand)) {
      add_assignment(*assignment, invocation.request.run.assignments);
    } else if (path) {
      throw InputError(fmt::format(
          "'{}' follows the instrument '{}'. Give one file, and parameters as name=value, without spaces.",
          operand, *path));
    } else {
      path = operand;
    }
  }
  if (!path)
    throw InputError("no instrument is given. Name its .toml or .instr file, or one of `psim examples`.");
  path = find_named_file(kExamples, *path);
  invocation.instrument = read_instrument(*path);

  std::vector<OptionValue> from_file;
  for (const RunSetting& setting : invocation.instrument.run) {
    from_file.push_back({setting.option, setting.value, setting.where});
  }
  invocation.request.output = default_output(invocation.instrument.name);
  apply_options(instrument_options(), from_file, invocation.request);
  apply_options(options, line.options, invocation.request);

  invocation.request.run.data_cache = std::make_shared<DataCache>();

  std::error_code no_such_output;
  if (std::filesystem::equivalent(*path, invocation.request.output, no_such_output)) {
    throw InputError({invocation.request.output},
                     "the output would replace the instrument. Choose another with -o.");
  }
  limit_force_from_file(line, invocation);
  return invocation;
}

std::string default_output(std::string instrument_name) {
  for (char& c : instrument_name) {
    if (c == '/' || std::iscntrl(static_cast<unsigned char>(c)) != 0) c = '_';
  }
  // Such a file would be hidden, or taken for an option.
  if (instrument_name.starts_with('.') || instrument_name.starts_with('-')) instrument_name.front() = '_';
  return instrument_name + ".nxs";
}

}  // namespace psim
