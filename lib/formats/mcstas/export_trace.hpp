#pragma once

#include <string>

#include "lib/formats/mcstas/export_names.hpp"

namespace psim::exporter {

// The body of TRACE. It adds to `sections` what the components need there.
std::string trace_text(const Instrument& instrument, const Names& names, Sections& sections);

// A setting where a number is expected, as C on one line.
std::string number_text(const Setting& setting, const Names& names, const Place& place);

// Warns, and returns the same words as a line of comment.
std::string noted(const Location& where, const std::string& message);

// A section or script, with its keyword; nothing for no code.
std::string code_block(std::string_view keyword, const std::string& code);

// The METADATA of one component, or for "" of the instrument.
std::string metadata_text(const Instrument& instrument, const std::string& component);

}  // namespace psim::exporter
