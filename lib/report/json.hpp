// Reports for programs. Numbers read back exactly, and things keep their order.
#pragma once

#include <span>
#include <string>

namespace psim {

struct ComponentType;
struct RunResult;

std::string summary_json(const RunResult& result, bool losses);

// An object with an entry for each type.
std::string component_types_json(std::span<const ComponentType> types);

}  // namespace psim
