// An HTML page holds all that it needs: its data, its scripts from web/, and plotly.js.
#pragma once

#include <iosfwd>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "lib/base/output_lock.hpp"
#include "lib/results/run_result.hpp"

namespace psim::pages {

using Json = nlohmann::json;

// Returns little-endian doubles in base 64, which web/common/data.js unpacks. They stay exact, NaN included.
Json packed(std::span<const double> numbers);

Json value_json(const script::Value& value);
Json parameters_json(const std::vector<ResolvedParameter>& parameters);

// Throws an InputError if -o cannot name this page.
std::unique_ptr<OutputLock> lock_page(const std::string& path, bool force);

// `folder` names the page's own scripts in web/. Text from users appears nowhere but in `data`.
void write_page(const std::string& path, bool force, const std::string& folder, const Json& data);
void print_page(std::ostream& page, const std::string& folder, const Json& data);

}  // namespace psim::pages
