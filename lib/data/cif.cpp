#include "lib/data/cif.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "lib/data/text.hpp"

namespace psim {
namespace {

struct CifWord {
  enum Kind { kValue, kTag, kLoop, kBlock };

  Kind kind;
  CifValue value;
};

CifWord unquoted_cif_word(std::string_view text, int line) {
  std::string key(text);
  for (char& c : key) c = c == '.' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (text.starts_with('_')) return {CifWord::kTag, {key, line}};
  const auto kind = key == "loop_"             ? CifWord::kLoop
                    : key.starts_with("data_") ? CifWord::kBlock
                                               : CifWord::kValue;
  return {kind, {std::string(text), line}};
}

void add_cif_words(std::string_view rest, const LineReader& lines, std::vector<CifWord>& words) {
  constexpr std::string_view kSpace = " \t";
  while (!rest.empty() && rest[0] != '#') {
    std::size_t end = std::min(rest.find_first_of(kSpace), rest.size());
    if (rest[0] == '\'' || rest[0] == '"') {
      // Only a quote at the end of a word closes, as in 'O'Neil'.
      while (end < 2 || rest[end - 1] != rest[0]) {
        if (end == rest.size()) lines.refuse("a quote is not closed. Close it on this line.");
        end = std::min(rest.find_first_of(kSpace, end + 1), rest.size());
      }
      words.push_back({CifWord::kValue, {std::string(rest.substr(1, end - 2)), lines.line()}});
    } else {
      words.push_back(unquoted_cif_word(rest.substr(0, end), lines.line()));
    }
    rest.remove_prefix(std::min(rest.find_first_not_of(kSpace, end), rest.size()));
  }
}

// A text between lines that start with a semicolon is prose, and counts as unknown.
std::vector<CifWord> cif_words(const DataFile& file) {
  std::vector<CifWord> words;
  LineReader lines(file);
  bool in_prose = false;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (line->starts_with(';')) {
      in_prose = !in_prose;
      if (in_prose) words.push_back({CifWord::kValue, {"?", lines.line()}});
      if (!in_prose)
        add_cif_words(line->substr(std::min(line->find_first_not_of("; \t"), line->size())), lines, words);
    } else if (!in_prose) {
      add_cif_words(*line, lines, words);
    }
  }
  if (in_prose)
    throw InputError({file.path(), words.back().value.line}, "this text has no end. End it with a line ';'.");
  return words;
}

}  // namespace

std::vector<CifBlock> read_cif_blocks(const DataFile& file) {
  const std::vector<CifWord> words = cif_words(file);
  std::vector<CifBlock> blocks(1);
  for (auto word = words.begin(); word != words.end();) {
    if (word->kind == CifWord::kBlock) {
      blocks.emplace_back();
      ++word;
      continue;
    }
    const Location where{file.path(), word->value.line};
    const auto end_of = [&](auto from, CifWord::Kind kind) {
      return std::find_if(from, words.end(), [&](const CifWord& other) { return other.kind != kind; });
    };
    const bool is_loop = word->kind == CifWord::kLoop;
    const auto tags = is_loop ? word + 1 : word;
    const auto values = end_of(tags, CifWord::kTag);
    word = end_of(values, CifWord::kValue);
    const auto columns = values - tags;
    const auto count = word - values;
    if (columns == 0 || (is_loop ? count % columns != 0 : columns != 1 || count != 1)) {
      throw InputError(where, fmt::format("{} tag(s) have {} value(s) here. Give each tag its value, with "
                                          "quotes around any that has a space.",
                                          columns, count));
    }
    for (int i = 0; i < count; ++i) blocks.back()[tags[i % columns].value.text].push_back(values[i].value);
  }
  return blocks;
}

}  // namespace psim
