// Histograms of event lists of any length: one of each column, and an image of each pair of the first three.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lib/results/nexus/reader.hpp"
#include "lib/results/tally/tallies.hpp"

namespace psim::pages {

// The finite values in each column, by its name. Lists that share these get the same bins.
using ColumnRanges = std::map<std::string, Range>;

// Reads the whole list.
void include_list(const ResultFile& file, const MonitorLayout& list, ColumnRanges& ranges);

// Without sums.
std::vector<MonitorLayout> histogram_layouts(const MonitorLayout& list, const ColumnRanges& ranges);

struct ListHistograms {
  // Each one's total holds the rows that it counts. Rows with a value that is not finite are its `over`.
  std::vector<MonitorResult> histograms;
  // Some copies of a source ray lay too far apart in the list to be added before squaring.
  bool errors_may_be_low = false;
};

// Reads the list again, and hands over the histograms of each of these points, which ascend.
void histogram_list(const ResultFile& file, std::size_t monitor, const ColumnRanges& ranges,
                    const std::vector<std::size_t>& points,
                    const std::function<void(std::size_t point, const ListHistograms&)>& take);

}  // namespace psim::pages
