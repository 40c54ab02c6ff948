// These reports are for programs. Numbers read back exactly, and entries keep their order.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace psim {

struct ComponentType;
struct Instrument;
struct Overview;
struct RunResult;

// The file's overview adds the run's status, and what a search found.
std::string summary_json(const RunResult& result, bool losses, const Overview& overview);

// Prints the same heading, and a line of totals for each point that was tried. If `result_at` is given, each
// line has the point's losses too.
void print_sweep_json(std::ostream& out, const Overview& overview,
                      const std::function<RunResult(std::size_t point)>& result_at);

// The heading is the instrument's empty result.
std::string check_json(const Instrument& instrument, const RunResult& heading);

// Returns an object with an entry for each type.
std::string component_types_json(const std::vector<const ComponentType*>& types);

}  // namespace psim
