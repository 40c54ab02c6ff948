// psim does not parse the C that it compiles. These functions find the little that it must know in the
// tokens.
#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lib/components/compiled/definition.hpp"
#include "lib/script/lexer.hpp"

namespace psim::compiled {

// A word is a token with the space and comments before it, so that the words of a text join up to that text.
struct Word {
  script::Token::Kind kind = script::Token::kEnd;
  std::string text, gap;
  int line = 0;       // Lines count from 0.
  int directive = 0;  // The words of one directive share a number, which is 0 outside directives.

  bool is_name() const { return kind == script::Token::kName; }
  bool is_any_of(std::initializer_list<std::string_view> texts) const;
};
using Words = std::vector<Word>;

// The last word is always an empty one, of kind kEnd.
Words words_of(std::string_view text);
std::string joined(std::span<const Word> words);

// Returns the index of the bracket that closes the one at `opening`, or else that of the last word.
std::size_t closing_bracket(std::span<const Word> words, std::size_t opening);

// Returns a string literal of C.
std::string c_string(std::string_view text);

// Returns the code with #line directives, by which the compiler's messages name the user's files.
std::string with_line_marks(const Code& code);

std::set<std::string> names_in(const Code& code);

// An item is one declaration, definition or directive at the top level.
struct Item {
  enum class Kind { kDirective, kType, kPrototype, kFunction, kVariables };
  struct Variable {
    std::size_t word;  // This is the index of its name.
    bool is_initialised = false;
  };

  Kind kind;
  Words words;
  std::string function;
  std::vector<Variable> variables;
};
std::vector<Item> items_in(const Words& words);

// A use is one mention of a variable, with the members and subscripts that follow it.
struct Use {
  // kAdd only adds to the variable, as += does. kChange is any other assignment that reads it first.
  enum class Kind { kRead, kAssign, kAdd, kChange, kAddress };

  std::string name;
  std::string path;  // The path leaves its subscripts out, as in "info.counts".
  Kind kind = Kind::kRead;
  std::size_t word = 0, end = 0;
  int subscripts = 0;
  bool is_indirect = false;     // The path has a ->, or a member of an element.
  bool is_conditional = false;  // The use stands under an #if.
  bool is_tested = false;       // The value is compared, and more than a message depends on that.
};

struct Uses {
  std::vector<Use> all;
  std::set<std::string> ambiguous;     // The text also has these names for a member or a local variable.
  std::set<std::string> outer_locals;  // It declares these outside all braces.

  bool has(const std::string& name, std::initializer_list<Use::Kind> kinds) const;
};
Uses uses_in(const Words& words, const std::set<std::string>& names);

// Returns C in which each of the names stands for its replacement, except where it means something else.
std::string with_variables(const std::string& text, const std::map<std::string, std::string>& replacements);

// Replaces each path, such as "hkl_info.type", that the text has outside comments and strings.
std::string with_paths_replaced(const std::string& text,
                                const std::map<std::string, std::string>& replacements);

}  // namespace psim::compiled
