#include <filesystem>
#include <iostream>

#include "apps/commands.hpp"
#include "lib/base/atomic_file.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/formats/dialect_defaults.hpp"
#include "lib/formats/mcstas/export.hpp"
#include "lib/formats/read.hpp"
#include "lib/formats/toml/writer.hpp"

namespace psim {
namespace {

Options convert_options() {
  return {run_option("output", "The .toml or .instr file to write"), run_option("force"),
          run_option("include")};
}

// Rewrites the data folders, so that the data files are still found from the output's folder.
void follow_move(Instrument& instrument, const std::string& from, const std::string& to) {
  namespace fs = std::filesystem;
  const fs::path old_home = fs::absolute(from).parent_path();
  const fs::path new_home = fs::absolute(to).parent_path();
  if (fs::equivalent(old_home, new_home)) return;
  instrument.data_folders.insert(instrument.data_folders.begin(), ".");
  for (std::string& folder : instrument.data_folders) {
    if (fs::path(folder).is_relative()) folder = fs::relative(old_home / folder, new_home);
  }
}

void convert_instrument(const CommandLine& line) {
  Request request;
  apply_options(convert_options(), line.options, request);
  if (line.operands.size() != 1) throw InputError("give one .instr or .toml file to convert.");
  const std::string input = find_named_file(kExamples, line.operands.front());
  const bool to_toml = is_mcstas_file(input);
  const std::string ending = to_toml ? ".toml" : ".instr";
  if (!request.output.ends_with(ending)) throw InputError("name the output with -o NAME" + ending + '.');
  require_writable(request.output, request.force);

  Instrument instrument = read_instrument(input);
  add_comp_types(instrument, request.types);
  if (to_toml) follow_move(instrument, input, request.output);
  const std::string text =
      to_toml ? write_toml_instrument(with_dialect_defaults(instrument)) : export_mcstas(instrument);
  write_whole_file(request.output, text, request.force);
  std::cout << "Wrote " << printable(request.output) << '\n';
}

}  // namespace

Command convert_command() {
  return {.name = "convert",
          .operands = "IN -o OUT",
          .summary = "Convert a McStas .instr file to .toml, or a .toml to .instr",
          .example = "diffractometer.instr -o diffractometer.toml",
          .options = convert_options(),
          .run = convert_instrument,
          .takes = Operands::kInstrumentAlone};
}

}  // namespace psim
