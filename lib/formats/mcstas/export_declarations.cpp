#include "lib/formats/mcstas/export_declarations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/script/library.hpp"

namespace psim::exporter {
namespace {

using script::is_basic_type;
using script::is_qualifier;

// Returns the index after the statement that starts at word `i`.
std::size_t statement_end(WordSpan words, std::size_t i) {
  for (int ifs = 0, dos = 0; i < words.size();) {
    const std::string& text = words[i].text;
    ifs += text == "if" ? 1 : 0;
    dos += text == "do" ? 1 : 0;
    i = skip_group(words, i);
    if (i == words.size() || (text != ";" && text != "{")) continue;
    const bool goes_on = (words[i].text == "else" && ifs-- > 0) || (words[i].text == "while" && dos-- > 0);
    if (!goes_on) break;
  }
  return i;
}

// Marks, up to word `end`, the names that the declaration at `begin` declares. Returns the index of its `;`.
std::size_t mark_declared(WordSpan words, std::size_t begin, std::size_t end, std::vector<bool>& marks) {
  const WordSpan rest = words.subspan(begin);
  const WordSpan item = rest.first(find_outside_brackets(rest, ";"));
  for (const WordSpan declarator : split_at_commas(item.subspan(type_length(item)))) {
    if (name_index(declarator) == declarator.size()) continue;
    const Word& name = declarator[name_index(declarator)];
    for (auto i = static_cast<std::size_t>(&name - words.data()); i < end; ++i) {
      if (words[i].text == name.text) marks[i] = true;
    }
  }
  return begin + item.size();
}

}  // namespace

std::size_t type_length(WordSpan words) {
  bool has_type = false;
  std::size_t i = 0;
  while (i < words.size() && words[i].is_name()) {
    const std::string& word = words[i].text;
    if (has_type && !is_qualifier(word) && !is_basic_type(word)) break;
    has_type = has_type || !is_qualifier(word);
    ++i;
    if (word != "struct" && word != "enum") continue;
    if (i < words.size() && words[i].is_name()) ++i;
    if (i < words.size() && words[i].text == "{") i = skip_group(words, i);
  }
  return i;
}

std::size_t name_index(WordSpan declarator) {
  const auto is_its_name = [](const Word& word) { return word.is_name() && !is_qualifier(word.text); };
  return std::ranges::find_if(declarator, is_its_name) - declarator.begin();
}

// An expression never starts with two names, nor has a product on the left of an assignment.
bool starts_declaration(WordSpan words) {
  const std::string& first = words.front().text;
  if (is_qualifier(first) || is_basic_type(first) || first == "struct" || first == "enum") return true;
  if (!words.front().is_name() || script::is_keyword(first) || words.size() < 2) return false;
  return words[1].is_name() || words[1].text == "*";
}

std::size_t directive_length(WordSpan words) {
  const auto last = std::ranges::find_if(words, &Word::ends_line);
  return std::min<std::size_t>(last - words.begin() + 1, words.size());
}

std::vector<Uservar> uservars_in(const Words& entry) {
  std::vector<Uservar> uservars;
  for (WordSpan rest = entry; !rest.empty();) {
    const WordSpan item = rest.first(find_outside_brackets(rest, ";"));
    rest = rest.subspan(std::min(item.size() + 1, rest.size()));
    const WordSpan type = item.first(item.size() > 1 ? type_length(item) : 0);
    for (const WordSpan declarator : split_at_commas(item.subspan(type.size()))) {
      if (name_index(declarator) == declarator.size()) continue;
      const bool has_plain_type = type.empty() || (type.size() == 1 && is_basic_type(type[0].text));
      uservars.push_back(
          {declarator[name_index(declarator)].text,
           fmt::format("{} {}", type.empty() ? "double" : as_one_line(type), as_one_line(declarator)),
           has_plain_type && declarator.size() == 1});
    }
  }
  return uservars;
}

std::vector<bool> local_mentions(WordSpan script) {
  std::vector<bool> marks(script.size());
  std::vector<std::size_t> block_ends = {script.size()};
  bool starts_statement = true;
  for (std::size_t i = 0; i < script.size();) {
    while (block_ends.back() <= i) block_ends.pop_back();
    const std::string& text = script[i].text;
    if (text == "for" && i + 2 < script.size() && starts_declaration(script.subspan(i + 2)))
      mark_declared(script, i + 2, statement_end(script, i), marks);
    if (starts_statement && starts_declaration(script.subspan(i))) {
      i = mark_declared(script, i, block_ends.back(), marks);
    } else if (text == "{") {
      block_ends.push_back(skip_group(script, i++));
    } else {
      i = text == "#" ? i + directive_length(script.subspan(i)) : skip_group(script, i);
    }
    starts_statement = text == ";" || text == "{" || text == "}" || text == "#";
  }
  return marks;
}

}  // namespace psim::exporter
