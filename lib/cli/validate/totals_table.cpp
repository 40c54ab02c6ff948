#include "lib/cli/validate/totals_table.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "lib/base/read_file.hpp"
#include "lib/base/utf8.hpp"
#include "lib/cli/validate/compare.hpp"

namespace psim {
namespace {

Case case_from_line(const nlohmann::ordered_json& line, const std::filesystem::path& folder,
                    const Location& where) {
  Case result;
  const std::filesystem::path instrument = line.at("instrument").get<std::string>();
  result.name = instrument.stem();
  result.where = where;
  result.instrument = folder / instrument;
  for (const std::string& argument : line.at("arguments").get<std::vector<std::string>>()) {
    if (argument == "--gravity" || argument == "-g") {
      result.options.push_back({"gravity", "true", where});
    } else if (argument.find('=') != std::string::npos) {
      result.assignments.push_back(argument);
    } else {
      throw InputError(where, fmt::format("'{}': an argument is name=value or --gravity.", argument));
    }
  }
  const auto& ncount = line.at("ncount_per_seed");
  result.options.push_back({"ncount", ncount.dump(), where});
  for (const auto& [name, numbers] : line.at("monitors").items()) {
    const Reading reading{.total = {numbers.at(0).get<double>(), numbers.at(1).get<double>()},
                          .ncount = kSeedsInTable * ncount.get<double>()};
    if (reading.total.error <= 0 || reading.ncount <= 0) {
      throw InputError(where,
                       fmt::format("monitor '{}': give an error and an ncount_per_seed above 0.", name));
    }
    result.table_totals.push_back({name, 0, {reading}});
  }
  if (result.table_totals.empty()) throw InputError(where, "this line has no monitors. Remove it.");
  return result;
}

}  // namespace

std::vector<Case> read_totals_table(const std::string& path, const std::string& folder) {
  std::vector<Case> cases;
  std::istringstream lines(as_source_text(read_whole_file(path, "the table of totals"), path));
  Location where{path};
  for (std::string line; std::getline(lines, line);) {
    ++where.line;
    if (line.find_first_not_of(" \t") == std::string::npos) continue;
    try {
      cases.push_back(case_from_line(nlohmann::ordered_json::parse(line), folder, where));
    } catch (const nlohmann::json::exception& error) {
      throw InputError(where, fmt::format("{}. Each line is a JSON object with instrument, arguments, "
                                          "ncount_per_seed and monitors.",
                                          error.what()));
    }
  }
  return cases;
}

}  // namespace psim
