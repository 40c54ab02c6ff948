// An event list of any length gets a histogram of each column, and an image of each pair of the first three.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lib/results/nexus/reader.hpp"
#include "lib/results/tally/tallies.hpp"

namespace psim::pages {

// This maps a column's name to the range of its finite values. Lists that share it get the same bins.
using ColumnRanges = std::map<std::string, Range>;

// Reads the whole list, and widens the ranges to hold it.
void include_list(const ResultFile& file, const MonitorLayout& list, ColumnRanges& ranges);

std::vector<MonitorLayout> histogram_layouts(const MonitorLayout& list, const ColumnRanges& ranges);

struct ListHistograms {
  // A histogram's total holds the rows that it counts. Rows with a value that is not finite are its `over`.
  std::vector<MonitorResult> histograms;
  // This is set if copies of a source ray lay too far apart in the list to be added before squaring.
  bool errors_may_be_low = false;
};

// Reads the list again, and gives `take` the histograms of each of these points, which must ascend.
void histogram_list(const ResultFile& file, std::size_t monitor, const ColumnRanges& ranges,
                    const std::vector<std::size_t>& points,
                    const std::function<void(std::size_t point, const ListHistograms&)>& take);

}  // namespace psim::pages
