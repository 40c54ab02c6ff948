#include "lib/formats/mcstas/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>
#include <sstream>

#include "lib/base/error.hpp"
#include "lib/base/read_file.hpp"

namespace psim {
namespace {

constexpr const char* kOutputIndex = "mccode.sim";

// A block is the "key: value" lines that describe a run or one dataset, and the numbers below them.
struct OutputBlock {
  Location where;
  std::multimap<std::string, std::string> fields;
  std::string numbers;

  std::string field_or_empty(const std::string& key) const {
    const auto found = fields.find(key);
    return found == fields.end() ? "" : found->second;
  }

  std::string field(const std::string& key) const {
    if (!fields.contains(key)) refuse(fmt::format("there is no line '{}:'", key));
    return field_or_empty(key);
  }

  std::vector<double> parse(const std::string& text, std::size_t least) const {
    std::vector<double> values;
    std::istringstream words(text);
    for (std::string word; words >> word;) {
      double value = 0;
      const char* end = word.data() + word.size();
      if (std::from_chars(word.data(), end, value).ptr != end || !std::isfinite(value)) {
        refuse(fmt::format("'{:.40}' is not a finite number", word));
      }
      values.push_back(value);
    }
    if (values.size() < least) refuse(fmt::format("expected {} numbers, found {}", least, values.size()));
    return values;
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    throw InputError(where, fmt::format("{} in this block of McStas output. Run McStas again.", fault));
  }
};

// A new block starts at each line "type:". In a data file the fields follow a '#'.
std::vector<OutputBlock> read_output_blocks(const std::string& path) {
  std::vector<OutputBlock> blocks = {{.where = {path}}};
  std::istringstream lines(read_whole_file(path, "McStas's output"));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) {
      if (!line.starts_with('#')) blocks.back().numbers += line + '\n';
      continue;
    }
    const std::size_t start = line.find_first_not_of("# \t");
    const std::string key = line.substr(start, colon - start);
    if (key == "type") blocks.push_back({.where = {path, number}});
    blocks.back().fields.emplace(key, boost::trim_copy(line.substr(colon + 1)));
  }
  return blocks;
}

// Returns what stands between the last pair of these brackets.
std::string bracketed(const std::string& text, char open, char close) {
  const std::size_t start = text.rfind(open);
  return start == std::string::npos ? "" : text.substr(start + 1, text.find(close, start) - start - 1);
}

std::vector<AxisLayout> output_axes(const OutputBlock& block) {
  constexpr double kMostBins = 1e8;
  std::string sizes = bracketed(block.field("type"), '(', ')');
  std::ranges::replace(sizes, ',', ' ');
  const std::vector<double> bins = block.parse(sizes, 0);
  if (bins.empty()) return {};
  const auto limits = block.parse(block.field(bins.size() == 1 ? "xlimits" : "xylimits"), 2 * bins.size());
  std::vector<AxisLayout> axes;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    if (i > 1 || bins[i] < 1 || bins[i] > kMostBins) block.refuse("the type is not a 1-D or 2-D array");
    const std::string label = block.field_or_empty(i == 0 ? "xlabel" : "ylabel");
    axes.push_back({.unit = bracketed(label, '[', ']'),
                    .label = label,
                    .low = limits[2 * i],
                    .high = limits[2 * i + 1],
                    .bins = static_cast<int>(bins[i])});
  }
  return axes;
}

std::vector<Estimate> output_bins(const OutputBlock& data, const std::vector<AxisLayout>& axes) {
  std::vector<Estimate> bins;
  const std::size_t nx = axes[0].bins;
  if (axes.size() == 1) {
    // Each bin has a line with its centre, intensity, error and rays.
    const std::vector<double> numbers = data.parse(data.numbers, 4 * nx);
    for (std::size_t x = 0; x < nx; ++x) bins.push_back({numbers[4 * x + 1], numbers[4 * x + 2]});
    return bins;
  }
  // The file has a matrix of intensities and then one of errors, each with a line for every y.
  const std::size_t ny = axes[1].bins;
  const std::vector<double> numbers = data.parse(data.numbers, 2 * nx * ny);
  for (std::size_t x = 0; x < nx; ++x) {
    for (std::size_t y = 0; y < ny; ++y) bins.push_back({numbers[y * nx + x], numbers[(ny + y) * nx + x]});
  }
  return bins;
}

McStasDataset read_dataset(const OutputBlock& entry, const std::filesystem::path& folder) {
  McStasDataset dataset{entry.field("component"), entry.field("type").starts_with("list")};
  if (dataset.is_list) return dataset;
  const std::vector<double> values = entry.parse(entry.field("values"), 2);
  dataset.total = {values[0], values[1]};
  dataset.axes = output_axes(entry);
  if (dataset.axes.empty()) return dataset;

  // Monitors that were given one file name share that file.
  const std::string path = folder / entry.field("filename");
  for (const OutputBlock& data : read_output_blocks(path)) {
    const auto repeats = [&](const char* key) {
      return data.field_or_empty(key) == entry.field_or_empty(key);
    };
    if (!repeats("component") || !repeats("type") || !repeats("xlabel")) continue;
    dataset.bins = output_bins(data, dataset.axes);
    return dataset;
  }
  throw InputError({path}, fmt::format("the data of '{}' are not here. Give that monitor a file name of its "
                                       "own, and run McStas again.",
                                       dataset.component));
}

}  // namespace

bool is_mcstas_output(const std::string& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(std::filesystem::path(folder) / kOutputIndex, unreadable);
}

McStasOutput read_mcstas_output(const std::string& folder) {
  constexpr double kMostRays = 9e18;
  if (std::filesystem::exists(folder + "/mccode.dat") && std::filesystem::is_directory(folder + "/0")) {
    throw InputError({folder}, "this is a scan. Name one of its points, such as " + folder + "/0.");
  }
  const std::vector<OutputBlock> blocks = read_output_blocks(std::filesystem::path(folder) / kOutputIndex);
  const OutputBlock& run = blocks.front();
  const double ncount = run.parse(run.field("Ncount"), 1).front();
  if (ncount < 1 || ncount > kMostRays) run.refuse("Ncount is not a number of rays");

  McStasOutput output;
  output.ncount = static_cast<std::uint64_t>(ncount);
  output.seed = run.field_or_empty("Seed");
  output.gravity = run.field_or_empty("Gravitation") == "yes";
  for (const auto& [key, value] : run.fields) {
    const std::size_t equals = value.find('=');
    if (key == "Param") output.parameters.push_back({value.substr(0, equals), value.substr(equals + 1)});
  }
  for (std::size_t i = 1; i < blocks.size(); ++i) output.datasets.push_back(read_dataset(blocks[i], folder));
  return output;
}

}  // namespace psim
