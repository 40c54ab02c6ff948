// A setup mixes declarations with statements, and may compute a global's first value. C allows neither.
#pragma once

#include <set>
#include <string>

#include "lib/formats/mcstas/export_words.hpp"

namespace psim::exporter {

// What a setup declares at top level.
struct Declared {
  std::set<std::string> names;      // of everything
  std::set<std::string> functions;  // and macros
};

struct Sections {
  std::string dependency, declare, initialize;
  Declared declared;
};

// `given` are globals that are declared elsewhere. To declare one again only assigns to it.
Sections split_setup(const Words& setup, const std::set<std::string>& given = {});

// Of a string's global, as in McStas's components.
inline constexpr int kStringRoom = 16384;
// The statement that gives a global its value.
std::string assignment_text(const std::string& name, const std::string& value, bool is_text);

}  // namespace psim::exporter
