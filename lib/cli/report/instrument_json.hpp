// These describe an instrument to programs, for `psim check --json` and for the Python package.
#pragma once

#include <nlohmann/json.hpp>

#include "lib/results/run_result.hpp"
#include "lib/results/search.hpp"

namespace psim {

nlohmann::ordered_json json_of(const script::Value& value);

// Each parameter has its type, unit, default, limits and description.
nlohmann::ordered_json declarations_json(const Instrument& instrument);

// This has the values of the parameters and variables, the components with their places, and the monitors.
nlohmann::ordered_json instrument_json(const RunResult& result);

nlohmann::ordered_json search_json(const Search& search);
nlohmann::ordered_json point_values_json(const Sweep& sweep, std::size_t point);

}  // namespace psim
