#pragma once

#include <functional>

#include "lib/results/event_spool.hpp"
#include "lib/results/overview.hpp"

namespace psim {

class OutputFile;
class ResultFile;

// A source gives a result to those who pass it on, whether it is stored or has just been traced.
struct ResultSource {
  explicit ResultSource(const ResultFile& file);
  explicit ResultSource(OutputFile& output);

  const Overview& overview;
  // Both need a point that has a result. The second gives a list's rows, some at a time.
  std::function<RunResult(std::size_t point)> result;
  std::function<void(const MonitorLayout& list, std::size_t point, const EventSpool::Reader&)> scan_events;
};

// Returns the indices of the named monitors, or of all if none is named. Throws an InputError for an unknown
// name.
std::vector<std::size_t> chosen_monitors(const RunResult& heading, const std::vector<std::string>& names);

// Returns the value that users see in a cell of an event list.
inline double value_in(const kernel::Cell& cell, const EventColumn& column, std::uint64_t ncount) {
  return column.is_integer ? static_cast<double>(cell.integer)
                           : column.value_of(cell.real, static_cast<double>(ncount));
}

}  // namespace psim
