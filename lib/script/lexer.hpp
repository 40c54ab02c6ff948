#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/error.hpp"

namespace psim::script {

struct Token {
  // kInvalid is an error only if it reaches the compiler: anything may stand in a #pragma or after #if 0.
  enum Kind { kName, kNumber, kString, kCharacter, kPunctuation, kInvalid, kEnd };

  Kind kind = kEnd;
  std::string text;  // The text is as written, with any quotes.
  int line = 0;      // Lines count from 0 at the start of the source.
  bool starts_line = false;
  bool follows_space = false;
  bool is_final = false;  // A macro's name within its own expansion is not expanded again.
};
using Tokens = std::vector<Token>;

Tokens tokenize(std::string_view text);

// Returns the length of the space or comment that a text starts with, or 0. A line's end is not space.
std::size_t space_length(std::string_view text);

// A Lexeme describes the token that a text starts with.
struct Lexeme {
  Token::Kind kind;
  std::size_t length;
};
Lexeme scan(std::string_view text);

// Writes 1/2 as 1.0/2: two decimal whole numbers that begin a term, and leave a remainder, mean a fraction.
std::string with_real_fractions(std::string_view text);

// Says what is wrong with the text of a kInvalid token.
std::string fault_in(std::string_view invalid);

// Returns the characters that a string or character literal stands for.
std::string unquoted(const Token& literal);

// Returns the place `line` lines below the start of a source.
Location below(Location start, int line);

}  // namespace psim::script
