// A setup mixes declarations with statements, and may compute a global's first value. C allows neither.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lib/mcstas/export_words.hpp"

namespace psim::exporter {

// What a setup declares at top level.
struct Declared {
  std::set<std::string> names;      // of everything
  std::set<std::string> functions;  // and macros
  std::set<std::string> texts;      // strings, and functions that return one
};

struct Sections {
  std::string declare, initialize;
  Declared declared;
};

Sections split_setup(const Words& setup);

// A uservar entry, such as "path" or "int hits[3], bounces".
struct Uservar {
  std::string name;
  std::string declaration;  // of it alone, without the `;`
  bool is_plain_number;     // McStas's USERVARS can hold nothing else
};
std::vector<Uservar> uservars_in(const Words& entry);

}  // namespace psim::exporter
