#include "lib/formats/mcstas/export_words.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <utility>

namespace psim::exporter {

Words words_of(std::string_view text) {
  Words words;
  std::string pending;
  while (!text.empty()) {
    std::size_t length = text[0] == '\n' ? 1 : script::space_length(text);
    if (length == 0) {
      const script::Lexeme lexeme = script::scan(text);
      length = lexeme.length;
      words.push_back({lexeme.kind, std::string(text.substr(0, length)), pending});
      pending.clear();
    } else if (words.empty() || words.back().ends_line) {
      pending += text.substr(0, length);
    } else {
      words.back().after += text.substr(0, length);
      words.back().ends_line = text[0] == '\n';
    }
    text.remove_prefix(length);
  }
  return words;
}

std::string as_lines(WordSpan words) {
  std::string text;
  for (const Word& word : words) text += word.before + word.text + word.after;
  std::erase(text, '\r');
  boost::trim_right(text);
  text.erase(0, text.find_first_not_of('\n'));
  return text.empty() ? text : text + '\n';
}

std::string as_one_line(WordSpan words) {
  std::string text;
  for (const Word& word : words) {
    const bool holds_quote =
        word.kind == script::Token::kString && word.text.find('"', 1) + 1 < word.text.size();
    text += holds_quote ? c_string(script::unquoted({word.kind, word.text})) : word.text;
    if (!word.after.empty() && word.text != "%") text += ' ';  // To McStas, % and a space start a comment.
  }
  return boost::trim_copy(text);
}

void end_statement(Words& words) {
  if (words.empty() || words.back().text == ";") return;
  if (words.back().text == "}") {  // The brace ends a block, unless its opening follows `=`.
    std::size_t open = words.size();
    for (int depth = 0; open > 0 && (open == words.size() || depth > 0);) {
      const std::string& text = words[--open].text;
      depth += text == "}" ? 1 : text == "{" ? -1 : 0;
    }
    if (open == 0 || words[open - 1].text != "=") return;
  }
  auto line = words.end() - 1;
  while (line != words.begin() && !(line - 1)->ends_line) --line;
  if (line->text == "#") return;
  Word& last = words.back();
  const Word end{script::Token::kPunctuation, ";", "", std::exchange(last.after, ""),
                 std::exchange(last.ends_line, false)};
  words.push_back(end);
}

std::size_t skip_group(WordSpan words, std::size_t i) {
  int depth = 0;
  do {
    const std::string& text = words[i].text;
    depth += words[i].opens() ? 1 : text == ")" || text == "]" || text == "}" ? -1 : 0;
  } while (++i < words.size() && depth > 0);
  return i;
}

std::size_t find_outside_brackets(WordSpan words, std::string_view text) {
  std::size_t i = 0;
  while (i < words.size() && words[i].text != text) i = skip_group(words, i);
  return i;
}

std::vector<WordSpan> split_at_commas(WordSpan words) {
  std::vector<WordSpan> parts;
  while (!words.empty()) {
    const std::size_t comma = find_outside_brackets(words, ",");
    parts.push_back(words.first(comma));
    words = words.subspan(std::min(comma + 1, words.size()));
  }
  return parts;
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '\\') literal += '\\';
    // Outside its C, McStas ends a string at any quote, even after a backslash.
    literal +=
        (c >= 0 && c < ' ') || c == '"' ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
  }
  return literal + '"';
}

}  // namespace psim::exporter
