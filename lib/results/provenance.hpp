// Whether two results come from the same data and the same models.
#pragma once

#include <string>

#include "lib/results/run_result.hpp"

namespace psim {

// What the second result's points are to those of the first.
enum class Points {
  kOnlyOne,  // both are plain runs
  kKnown,    // the first has traced them all
  kAny,
};

// What `b` has, such as "other contents in the data file 'a.dat'"; empty if their data agree.
std::string difference_in_data(const RunResult& a, const RunResult& b, Points points);

// Why their rays cannot be added, if they come from releases between which a model that they use has been
// corrected. Otherwise it is empty.
std::string difference_in_release(const RunResult& a, const RunResult& b);

// Makes the heading of a file say what data and models the part used too.
void include_provenance(RunResult& heading, const RunResult& part);

}  // namespace psim
