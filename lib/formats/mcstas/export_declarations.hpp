// These functions find what C text declares, from its form alone.
#pragma once

#include <string>
#include <vector>

#include "lib/formats/mcstas/export_words.hpp"

namespace psim::exporter {

bool starts_declaration(WordSpan words);
// Counts the words of a declaration that come before its first declarator.
std::size_t type_length(WordSpan words);
// Returns the index of the name that a declarator declares, or the size if there is none.
std::size_t name_index(WordSpan declarator);
// Counts the words of the directive that the words start with.
std::size_t directive_length(WordSpan words);

// A Uservar is one variable of an entry such as "path" or "int hits[3], bounces".
struct Uservar {
  std::string name;
  std::string declaration;  // This declares the one variable, without the `;`.
  bool is_plain_number;     // McStas's USERVARS can hold nothing else.
};
std::vector<Uservar> uservars_in(const Words& entry);

// Returns, for each word of a script, whether it names one of the script's own variables.
std::vector<bool> local_mentions(WordSpan script);

}  // namespace psim::exporter
