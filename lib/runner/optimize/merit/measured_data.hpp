#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/data/table.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim::optimize {

struct Datum {
  std::size_t bin = 0;
  Estimate measured;
  double one_count = 0;  // If the datum was counted, each count adds this much to it, and it has no error.

  // Returns the datum's variance, where the model expects that value.
  double variance_at(double expected) const;
};

// These are the data that chi2 compares a monitor with: a table, or a monitor of a NeXus file.
class MeasuredData {
 public:
  // Of a NeXus file, this takes the first monitor that has one of the names. Throws an InputError.
  MeasuredData(const std::string& file, const std::vector<std::string>& names, DataFiles& files);

  // Gives each datum to the bin in which it lies. Throws an InputError if the data do not suit the monitor.
  std::vector<Datum> in_bins_of(const MonitorLayout& monitor) const;

 private:
  void take_monitor(const std::vector<std::string>& names);

  Table table_;
  std::optional<std::size_t> axes_;  // A NeXus file says how many axes its data have.
  double one_count_ = 1;
};

}  // namespace psim::optimize
