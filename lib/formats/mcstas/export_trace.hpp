#pragma once

#include <string>

#include "lib/formats/mcstas/export_names.hpp"

namespace psim::exporter {

// Returns the body of TRACE, and adds to `sections` what the components need there.
std::string trace_text(const Instrument& instrument, const Names& names, Sections& sections);

// Returns a setting, where a number is expected, as C on one line.
std::string number_text(const Setting& setting, const Names& names, const Place& place);

// Warns, and returns the same words as a line of comment.
std::string noted(const Location& where, const std::string& message);

// Returns a section or script with its keyword, or "" if there is no code.
std::string code_block(std::string_view keyword, const std::string& code);

// Returns the METADATA of one component, or of the instrument if `component` is empty.
std::string metadata_text(const Instrument& instrument, const std::string& component);

}  // namespace psim::exporter
