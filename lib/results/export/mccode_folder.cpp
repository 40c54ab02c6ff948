#include "lib/results/export/mccode_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <filesystem>

#include "lib/base/paths.hpp"
#include "lib/data/text.hpp"
#include "lib/results/export/mantid.hpp"
#include "lib/results/export/mccode_h5.hpp"
#include "lib/results/export/mccode_text.hpp"

namespace psim::mccode {

std::string Folder::path_of_next_run() const {
  return options_.scanned.empty() ? options_.path : fmt::format("{}/{}", options_.path, runs_);
}

std::vector<Dataset> Folder::add(const ResultSource& source, std::size_t point,
                                 const std::vector<std::string>& values) {
  const RunResult result = source.result(point);
  const std::string folder = path_of_next_run();
  std::vector<Dataset> datasets = datasets_of(result, [&](const std::string& name) {
    return options_.is_nexus || options_.replace || !name_is_taken(folder + '/' + name);
  });
  if (options_.is_nexus) {
    add_entry(source, point, result, datasets);
  } else {
    std::filesystem::create_directories(folder);
    write_text(folder, options_.replace, source, point, result, datasets);
  }
  if (runs_ == 0 && !result.sources.empty()) instrument_ = result.sources[0];
  ncount_ = std::max(ncount_, result.ncount);
  if (!options_.scanned.empty()) add_step(values, datasets);
  ++runs_;
  return datasets;
}

void Folder::add_entry(const ResultSource& source, std::size_t point, const RunResult& result,
                       const std::vector<Dataset>& datasets) {
  const std::string path = options_.path + "/mccode.h5", obstacle = mantid::obstacle_in(result);
  const auto is_for_mantid = [](const Dataset& dataset) { return mantid::can_load(dataset.layout); };
  if (runs_ == 0 && !obstacle.empty() && std::ranges::any_of(datasets, is_for_mantid))
    warn({path}, fmt::format("Mantid will not load the events, since {}.", obstacle));
  try {
    if (!h5_)
      h5_file_.emplace(hdf5::File::create(h5_.emplace(path).temporary_path()))
          .set_fixed("creator", creator());
    write_entry(*h5_file_, runs_ + 1, options_.path, source, point, result, datasets,
                obstacle.empty() ? mantid::instrument_definition(result) : "");
  } catch (const hdf5::Error& error) {
    h5_file_.reset();
    throw RunError({path}, fmt::format("cannot write this file: {}", error.what()));
  }
}

// The table holds only numbers, so the step's own number stands for a text.
void Folder::add_step(const std::vector<std::string>& values, const std::vector<Dataset>& datasets) {
  for (const std::string& value : values)
    table_ += fmt::format("{} ", parse_number(value) ? value : std::to_string(runs_));
  abscissae_.push_back(parse_number(values.at(0)).value_or(static_cast<double>(runs_)));
  if (runs_ == 0) first_values_ = values;
  for (const Dataset& dataset : datasets) {
    if (runs_ == 0) detectors_.push_back(dataset.layout.component);
    table_ += fmt::format("{:g} {:g} ", dataset.total.value, dataset.total.error);
  }
  table_.back() = '\n';
}

void Folder::write_table() const {
  const std::string path = options_.table_path.empty() ? options_.path + "/mccode.dat" : options_.table_path;
  const std::string names = fmt::format("{}", fmt::join(options_.scanned, ", "));
  std::vector<std::string> settings, pairs, variables = options_.scanned;
  for (std::size_t i = 0; i < first_values_.size(); ++i)
    settings.push_back(options_.scanned[i] + " = " + first_values_[i]);
  for (const std::string& detector : detectors_) {
    pairs.push_back(fmt::format("({0}_I,{0}_ERR)", detector));
    variables.push_back(fmt::format("{0}_I {0}_ERR", detector));
  }
  const auto [low, high] = std::ranges::minmax(abscissae_);
  const std::string source = instrument_ ? instrument_->path : "";
  const Header simulation{{"Date", date_now()},
                          {"Ncount", std::to_string(ncount_)},
                          {"Numpoints", std::to_string(runs_)},
                          {"Param", fmt::format("{}", fmt::join(settings, ", "))}};
  const Header data{{"type", fmt::format("multiarray_1d({})", runs_)},
                    {"title", (options_.is_search ? "Optimization of " : "Scan of ") + names},
                    {"xlabel", '\'' + names + '\''},
                    {"ylabel", "'Intensity'"},
                    {"xvars", names},
                    {"yvars", fmt::format("{}", fmt::join(pairs, " "))},
                    // mcplot cannot read a plus in these two numbers.
                    {"xlimits", boost::erase_all_copy(fmt::format("{} {}", low, high), "+")},
                    {"filename", std::filesystem::path(path).filename()},
                    {"variables", fmt::format("{}", fmt::join(variables, " "))}};
  write_whole_file(path,
                   lines_of({{"Instrument-source", '\'' + source + '\''}}, "# ") +
                       lines_of(simulation, "# ") + lines_of(data, "# ") + table_,
                   options_.replace);
  // Readers would take mccode.sim in preference to mccode.h5.
  if (options_.is_nexus) return;
  const Header instrument{{"Creator", creator()}, {"Source", source}, {"Parameters", ' ' + names}};
  write_whole_file(options_.path + "/mccode.sim",
                   fmt::format("begin instrument:\n{}end instrument\n\nbegin simulation\n{}end "
                               "simulation\n\nbegin data\n{}end data\n",
                               lines_of(instrument, "  "), lines_of(simulation, ""), lines_of(data, "")),
                   options_.replace);
}

void Folder::close() {
  if (runs_ == 0) return;
  if (h5_file_) {
    h5_file_->close();
    h5_->commit(options_.replace);
  }
  if (!options_.scanned.empty()) write_table();
  if (!instrument_) return;
  const std::string copy = options_.path + '/' + std::filesystem::path(instrument_->path).filename().string();
  if (!name_is_taken(copy)) write_whole_file(copy, instrument_->text, false);
}

}  // namespace psim::mccode
