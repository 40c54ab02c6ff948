#include "lib/formats/mcstas/code_block.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/script/lexer.hpp"

namespace psim::mcstas {
namespace {

// An Inclusion is a line such as %include "name" or #include "name".
struct Inclusion {
  int line;  // Lines count from the start of the code.
  std::string name;
  bool is_once;  // %include reads a file only the first time.
};

std::vector<Inclusion> inclusions_in(const std::string& code) {
  const script::Tokens tokens = script::tokenize(code);
  std::vector<Inclusion> found;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].starts_line && (tokens[i].text == "%" || tokens[i].text == "#") &&
        tokens[i + 1].text == "include" && tokens[i + 2].kind == script::Token::kString) {
      found.push_back({tokens[i].line, script::unquoted(tokens[i + 2]), tokens[i].text == "%"});
    }
  }
  return found;
}

// A name without an ending stands for a library's header and source.
std::vector<std::string> paths_of(const std::string& name, const Location& where, SourceFiles& files) {
  files.count_inclusion(where);
  std::vector<std::string> paths;
  for (const char* ending : {"", ".h", ".c"}) {
    if (const auto path = files.find_nearby(name + ending, where)) paths.push_back(*path);
  }
  if (paths.empty()) {
    warn(where, fmt::format("\"{}\" is not beside the instrument, and psim has no such C library. It is left "
                            "out, so its names are unknown.",
                            name));
  }
  return paths;
}

// Returns the code before each inclusion, and after the last. The pieces keep their line ends.
std::vector<script::Source> cut_at(const std::vector<Inclusion>& inclusions, const script::Source& code) {
  std::vector<script::Source> pieces = {{"", code.where}};
  int line = 0;
  bool is_skipped = false;
  for (const char c : code.text) {
    if (pieces.size() <= inclusions.size() && inclusions[pieces.size() - 1].line == line) {
      pieces.push_back({"", script::below(code.where, line)});
      is_skipped = true;
    }
    if (c == '\n') {
      ++line;
      is_skipped = false;
    }
    if (!is_skipped) pieces.back().text += c;
  }
  return pieces;
}

// Removes blank lines from both ends. Returns nothing if there are only comments.
std::optional<script::Source> trimmed(script::Source code) {
  if (script::tokenize(code.text).empty()) return std::nullopt;
  std::string& text = code.text;
  text.erase(text.find_last_not_of(" \t\n") + 1);
  const std::size_t start = text.rfind('\n', text.find_first_not_of(" \t\n")) + 1;
  code.where.line += static_cast<int>(std::count(text.begin(), text.begin() + start, '\n'));
  text.erase(0, start);
  return code;
}

// `includers` are the files that are being read: none of them is read again within itself.
void add_declarations(const script::Source& code, SourceFiles& files, std::vector<std::string> includers,
                      std::vector<script::Source>& all) {
  includers.push_back(code.where.file);
  const std::vector<Inclusion> inclusions = inclusions_in(code.text);
  const std::vector<script::Source> pieces = cut_at(inclusions, code);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Location& where = pieces[i].where;
    if (i > 0) {
      for (const std::string& path : paths_of(inclusions[i - 1].name, where, files)) {
        const auto is_it = [&](const std::string& includer) { return is_same_file(includer, path); };
        if (inclusions[i - 1].is_once ? files.has_loaded(path) : std::ranges::any_of(includers, is_it))
          continue;
        add_declarations(files.load(path, where), files, includers, all);
      }
    }
    if (const auto piece = trimmed(pieces[i])) all.push_back(*piece);
  }
}

// Joins the code into one line, so that the lines after it keep their numbers.
std::string on_one_line(const script::Source& code) {
  std::string line;
  for (const script::Token& token : script::tokenize(code.text)) {
    if (token.text == "#" || token.text == "include") {
      throw InputError(script::below(code.where, token.line),
                       "a file with directives can be included only in DECLARE. Include it there.");
    }
    line += token.text + ' ';
  }
  return line;
}

}  // namespace

std::vector<script::Source> declarations_in(const Word& block, SourceFiles& files) {
  std::vector<script::Source> pieces;
  add_declarations({block.text, block.where}, files, {}, pieces);
  return pieces;
}

std::optional<script::Source> statements_in(const Word& block, SourceFiles& files) {
  const std::vector<Inclusion> inclusions = inclusions_in(block.text);
  const std::vector<script::Source> pieces = cut_at(inclusions, {block.text, block.where});
  script::Source code = pieces[0];
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    for (const std::string& path : paths_of(inclusions[i - 1].name, pieces[i].where, files)) {
      code.text += on_one_line(files.load(path, pieces[i].where));
    }
    code.text += pieces[i].text;
  }
  return trimmed(code);
}

}  // namespace psim::mcstas
