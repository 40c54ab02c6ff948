// A setup mixes declarations with statements, and may compute a global's first value. C allows neither.
#pragma once

#include <set>
#include <string>

#include "lib/formats/mcstas/export_words.hpp"

namespace psim::exporter {

// This holds what a setup declares at top level.
struct Declared {
  std::set<std::string> names;      // This has the names of everything.
  std::set<std::string> functions;  // Macros count as functions.
};

struct Sections {
  std::string dependency, declare, initialize;
  Declared declared;
};

// `given` are globals that are declared elsewhere. To declare one again only assigns to it.
Sections split_setup(const Words& setup, const std::set<std::string>& given = {});

// A global string has room for this many characters, as in McStas's components.
inline constexpr int kStringRoom = 16384;
// Returns the statement that gives a global its value.
std::string assignment_text(const std::string& name, const std::string& value, bool is_text);

}  // namespace psim::exporter
