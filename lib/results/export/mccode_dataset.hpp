// McStas's text files and its HDF5 file hold the same datasets, under the same headers.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "lib/results/export/result_source.hpp"

namespace psim::mccode {

// Readers look for the version of McStas whose formats these are.
inline constexpr const char* kMcStasVersion = "3.7.25";
std::string creator();

using Header = std::vector<std::pair<std::string, std::string>>;

// These hold the mean and the standard deviation of an axis, weighted by the bins.
struct Moments {
  double centre = 0, width = 0;
};

struct Dataset {
  MonitorLayout layout;  // Its axes have McStas's units, labels and names, and none has only one bin.
  std::string file;
  std::vector<double> intensity, error, rays;  // The first axis varies slowest.
  Estimate total;
  std::uint64_t total_rays = 0, ncount = 0;
  std::array<Moments, 2> moments{};
  Header header;

  bool is_list() const { return layout.kind == MonitorLayout::Kind::kEvents; }
  // Returns the list's column names, each followed by a space.
  std::string column_names() const;
};

// Each dataset gets a file name of its own, for which `is_free` is true.
std::vector<Dataset> datasets_of(const RunResult& result,
                                 const std::function<bool(const std::string&)>& is_free);

// Gives a list's rows with McStas's columns, some at a time.
void scan_rows(const ResultSource& source, std::size_t point, const Dataset& list,
               const std::function<void(std::vector<double>& rows)>& reader);

const char* type_of(const script::Value& value);
Header instrument_header(const RunResult& result);
// This one ends with a `Param` for each parameter.
Header simulation_header(const RunResult& result, const std::string& folder, const std::string& format);

// Returns the time now, as C's ctime writes it.
std::string date_now();
// A line break in a user's text would start another field of the header.
std::string on_one_line(std::string text);

}  // namespace psim::mccode
