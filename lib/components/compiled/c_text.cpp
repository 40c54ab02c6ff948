#include "lib/components/compiled/c_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lib/script/library.hpp"

namespace psim::compiled {
namespace {

// Returns the index of the word that ends the item at `first`: a semicolon, or a function's closing brace.
std::size_t last_of_item(const Words& words, std::size_t first) {
  bool has_initialiser = false;
  for (std::size_t i = first, previous = first; i + 1 < words.size(); ++i) {
    if (words[i].directive != 0) continue;
    if (words[i].text == ";") return i;
    has_initialiser = has_initialiser || words[i].text == "=";
    const bool is_body = words[i].text == "{" && words[previous].text == ")" && !has_initialiser;
    if (words[i].is_any_of({"(", "[", "{"})) i = closing_bracket(words, i);
    if (is_body) return i;
    previous = i;
  }
  return words.size() - 2;
}

// Adds the name that one declarator declares. The words before it may hold the type.
void read_declarator(Item& item, std::size_t first, std::size_t end) {
  const Words& words = item.words;
  std::optional<std::size_t> name;
  std::size_t i = first;
  for (bool is_found = false; i < end && words[i].text != "="; ++i) {
    const Word& word = words[i];
    if (word.directive != 0) continue;
    if (word.is_any_of({"struct", "union", "enum"}) && words[i + 1].is_name()) {
      ++i;
    } else if (word.text == "__attribute__") {
      i = closing_bracket(words, i + 1);
    } else if (word.is_name() && !is_found && !script::is_keyword(word.text) && word.text != "union") {
      name = i;
    } else if (word.text == "(" && words[i + 1].text == "*" && !is_found) {
      continue;  // The name of a pointer to a function or an array stands within the brackets.
    } else if (word.is_any_of({"(", "[", "{", ")"})) {
      if (word.text == "(" && name && !is_found && item.function.empty()) item.function = words[*name].text;
      is_found = word.text != "{";
      if (word.text != ")") i = closing_bracket(words, i);
    }
  }
  if (name) item.variables.push_back({*name, i < end});
}

Item item_from(Words words) {
  Item item{Item::Kind::kVariables, std::move(words)};
  const std::size_t last = item.words.size() - 1;
  const bool has_body = item.words[last].text == "}";
  for (std::size_t i = 0, first = 0; i <= last; ++i) {
    if (item.words[i].is_any_of({"(", "[", "{"})) i = closing_bracket(item.words, i);
    if (i == last || (item.words[i].text == "," && item.words[i].directive == 0))
      read_declarator(item, std::exchange(first, i + 1), i);
  }
  if (item.words[0].text == "typedef" || item.variables.empty()) {
    item.kind = Item::Kind::kType;
  } else if (!item.function.empty() || item.words[0].text == "extern") {
    item.kind = has_body ? Item::Kind::kFunction : Item::Kind::kPrototype;
  }
  return item;
}

}  // namespace

bool Word::is_any_of(std::initializer_list<std::string_view> texts) const {
  return std::ranges::find(texts, text) != texts.end();
}

Words words_of(std::string_view text) {
  Words words;
  int line = 0, directives = 0, directive = 0;
  bool starts_line = true;
  for (std::string gap;;) {
    if (text.empty()) {
      words.push_back({script::Token::kEnd, "", gap, line});
      return words;
    }
    const std::size_t space = text[0] == '\n' ? 1 : script::space_length(text);
    const script::Lexeme lexeme = space > 0 ? script::Lexeme{script::Token::kEnd, space} : script::scan(text);
    const std::string_view piece = text.substr(0, lexeme.length);
    if (piece == "\n") {
      starts_line = true;
      directive = 0;
    }
    if (space > 0) {
      gap += piece;
    } else {
      if (std::exchange(starts_line, false) && piece == "#") directive = ++directives;
      words.push_back({lexeme.kind, std::string(piece), std::exchange(gap, ""), line, directive});
    }
    line += static_cast<int>(std::ranges::count(piece, '\n'));
    text.remove_prefix(piece.size());
  }
}

std::string joined(std::span<const Word> words) {
  std::string text;
  for (const Word& word : words) text.append(word.gap).append(word.text);
  return text;
}

std::size_t closing_bracket(std::span<const Word> words, std::size_t opening) {
  int depth = 0;
  for (std::size_t i = opening; i < words.size(); ++i) {
    if (words[i].directive != words[opening].directive) continue;
    depth += words[i].is_any_of({"(", "[", "{"}) ? 1 : words[i].is_any_of({")", "]", "}"}) ? -1 : 0;
    if (depth <= 0) return i;
  }
  return words.size() - 1;
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c != '"' && c != '\\' && c != '?';
    literal += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

std::string with_line_marks(const Code& code) {
  std::string text;
  for (const auto& [piece, where] : code) {
    const auto mark = [&, &where = where](int below) {
      return fmt::format("\n#line {} {}\n", std::max(where.line + below, 1), c_string(where.file));
    };
    text += mark(0);
    // The compiler skips that mark if the piece starts within an #if that fails, so the #endif gets another.
    Words words = code.size() > 1 ? words_of(piece) : Words();
    int open_conditions = 0;
    for (std::size_t i = 0; i + 2 < words.size(); ++i) {
      if (words[i].directive == 0 || words[i].text != "#") continue;
      const std::string directive = words[i + 1].text;
      if (directive.starts_with("if")) ++open_conditions;
      if ((directive != "endif" && directive != "else") || words[i + 2].directive == words[i].directive)
        continue;
      if (open_conditions == 0) words[i + 1].text += mark(words[i].line);
      if (directive == "endif" && open_conditions > 0) --open_conditions;
    }
    text.append(words.empty() ? piece : joined(words)).append("\n");
  }
  return text;
}

std::set<std::string> names_in(const Code& code) {
  std::set<std::string> names;
  for (const script::Source& piece : code) {
    for (script::Token& token : script::tokenize(piece.text)) {
      if (token.kind == script::Token::kName) names.insert(std::move(token.text));
    }
  }
  return names;
}

std::vector<Item> items_in(const Words& words) {
  std::vector<Item> items;
  for (std::size_t first = 0, last = 0; first + 1 < words.size(); first = last + 1) {
    const int directive = words[first].directive;
    last = directive == 0 ? std::min(last_of_item(words, first), words.size() - 2) : first;
    while (directive != 0 && words[last + 1].directive == directive) ++last;
    const auto own = std::span(words).subspan(first, last + 1 - first);
    if (directive != 0) {
      items.push_back({Item::Kind::kDirective, {own.begin(), own.end()}});
    } else if (own.size() > 1) {
      items.push_back(item_from({own.begin(), own.end()}));
    }
  }
  return items;
}

std::string with_paths_replaced(const std::string& text,
                                const std::map<std::string, std::string>& replacements) {
  Words words = words_of(text);
  std::set<std::string> names;
  for (const auto& entry : replacements) names.insert(entry.first.substr(0, entry.first.find('.')));
  for (const Use& use : uses_in(words, names).all) {
    const auto found = replacements.find(use.path);
    if (found == replacements.end() || use.subscripts > 0) continue;
    for (std::size_t i = use.word; i < use.end; ++i) words[i].text = i == use.word ? found->second : "";
  }
  return joined(words);
}

}  // namespace psim::compiled
