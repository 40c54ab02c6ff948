// These functions say whether two results come from the same data and the same models.
#pragma once

#include <string>

#include "lib/results/run_result.hpp"

namespace psim {

// This says how the second result's points relate to those of the first.
enum class Points {
  kOnlyOne,  // Both results are plain runs.
  kKnown,    // The first result has traced all the points of the second.
  kAny,
};

// Returns what `b` has, such as "other contents in the data file 'a.dat'", or "" if the data agree.
std::string difference_in_data(const RunResult& a, const RunResult& b, Points points);

// Says why the rays cannot be added, if a model in use was corrected between their releases, or returns "".
std::string difference_in_release(const RunResult& a, const RunResult& b);

// Makes the heading of a file say what data and models the part used too.
void include_provenance(RunResult& heading, const RunResult& part);

}  // namespace psim
