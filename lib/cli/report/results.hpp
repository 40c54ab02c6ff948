// These functions print an output file: the summary of a run, or the totals at each point of a sweep.
#pragma once

#include <iosfwd>

namespace psim {

class OutputFile;
class ResultFile;

void print_written(std::ostream& out, OutputFile& output, bool json, bool losses);
void print_stored(std::ostream& out, const ResultFile& file, bool json, bool losses);

}  // namespace psim
