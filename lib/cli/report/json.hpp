// Reports for programs. Numbers read back exactly, and things keep their order.
#pragma once

#include <functional>
#include <iosfwd>
#include <span>
#include <string>

namespace psim {

struct ComponentType;
struct Overview;
struct RunResult;

// The file's overview adds the run's status, and what a search found.
std::string summary_json(const RunResult& result, bool losses, const Overview& overview);

// The same heading, and the totals at each point that was tried, one to a line. Given `result_at`, their
// losses too.
void print_sweep_json(std::ostream& out, const Overview& overview,
                      const std::function<RunResult(std::size_t point)>& result_at);

// An object with an entry for each type.
std::string component_types_json(const std::vector<const ComponentType*>& types);

}  // namespace psim
