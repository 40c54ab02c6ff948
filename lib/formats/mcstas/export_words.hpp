// These tokens of C keep their spaces and comments, so that rewritten text can still be read.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/script/lexer.hpp"

namespace psim::exporter {

struct Word {
  script::Token::Kind kind = script::Token::kEnd;
  std::string text;
  std::string before, after;  // `after` reaches no further than the end of the line.
  bool ends_line = false;

  bool is_name() const { return kind == script::Token::kName; }
  bool opens() const { return text == "(" || text == "[" || text == "{"; }
};
using Words = std::vector<Word>;
using WordSpan = std::span<const Word>;

Words words_of(std::string_view text);

// Keeps comments and layout, but no blank lines at the start. The text ends with a line break unless empty.
std::string as_lines(WordSpan words);
// Drops the comments.
std::string as_one_line(WordSpan words);

// Adds the last `;`, which a script may leave out.
void end_statement(Words& words);

// Returns the index after word `i` or, if that opens a bracket, after the word that closes it.
std::size_t skip_group(WordSpan words, std::size_t i);
// Returns the index of the first such word outside brackets, or the size if there is none.
std::size_t find_outside_brackets(WordSpan words, std::string_view text);
std::vector<WordSpan> split_at_commas(WordSpan words);

std::string c_string(std::string_view text);

}  // namespace psim::exporter
