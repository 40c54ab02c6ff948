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

// psim has these two libraries of McStas's in its own.
bool is_built_in(const std::string& library) {
  return library.starts_with("read_table-lib") || library.starts_with("ref-lib");
}

// A name without an ending stands for a library's header and source.
std::vector<std::string> paths_of(const std::string& name, const Location& where, SourceFiles& files) {
  files.count_inclusion(where);
  std::vector<std::string> paths;
  if (is_built_in(name)) return paths;
  for (const char* ending : {"", ".h", ".c"}) {
    if (const auto path = files.find_nearby(name + ending, where)) paths.push_back(*path);
  }
  if (!paths.empty()) return paths;
  if (files.find_library(name, where) || files.find_library(name + ".h", where)) {
    // Only compiled C can use the library, so its files are not among the instrument's sources.
    Instrument apart{.sources = {files.instrument().sources.at(0)}};
    SourceFiles its_files(apart);
    std::ranges::copy(with_included_files({fmt::format("%include \"{}\"", name), where}, its_files),
                      std::back_inserter(files.instrument().libraries));
  } else {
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
        files.declared.push_back(path);
        add_declarations(files.load(path, where), files, includers, all);
      }
    }
    if (const auto piece = trimmed(pieces[i])) all.push_back(*piece);
  }
}

// A file that #include names is left to the compiler, unless it lies beside the code.
std::vector<std::string> paths_for_compiler(const Inclusion& inclusion, const Location& where,
                                            SourceFiles& files) {
  files.count_inclusion(where);
  std::vector<std::string> paths;
  for (const char* ending : {"", ".h", ".c"}) {
    if (*ending != 0 && (!inclusion.is_once || inclusion.name.find('.') != std::string::npos)) break;
    const std::string name = inclusion.name + ending;
    if (const auto path =
            inclusion.is_once ? files.find_library(name, where) : files.find_nearby(name, where))
      paths.push_back(*path);
  }
  if (paths.empty() && inclusion.is_once) {
    throw InputError(
        where, fmt::format("%include \"{}\": there is no such file. Name its folder with -I, or set {}.",
                           inclusion.name, names_of(files.instrument().particle).variable));
  }
  return paths;
}

void add_for_compiler(const script::Source& code, SourceFiles& files, std::vector<std::string> includers,
                      std::vector<script::Source>& all, std::vector<script::Source>* libraries) {
  includers.push_back(code.where.file);
  const std::vector<Inclusion> inclusions = inclusions_in(code.text);
  const std::vector<script::Source> pieces = cut_at(inclusions, code);
  all.push_back(pieces[0]);
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const Inclusion& inclusion = inclusions[i - 1];
    const Location& where = pieces[i].where;
    // A library's source includes its own header only if McStas has not put that before it.
    const bool is_skipped = is_built_in(inclusion.name) ||
                            (!inclusion.is_once && where.file.ends_with(".c") &&
                             where.file.substr(0, where.file.size() - 1)
                                 .ends_with('/' + inclusion.name.substr(0, inclusion.name.size() - 1)) &&
                             std::ranges::any_of(all, [&](const script::Source& piece) {
                               return piece.where.file.ends_with('/' + inclusion.name);
                             }));
    const std::vector<std::string> paths =
        is_skipped ? std::vector<std::string>{} : paths_for_compiler(inclusion, where, files);
    if (paths.empty() && !is_skipped) all.push_back({fmt::format("#include \"{}\"", inclusion.name), where});
    const bool is_library = libraries != nullptr && inclusion.name.find('.') == std::string::npos;
    for (const std::string& path : paths) {
      if (std::ranges::none_of(includers,
                               [&](const std::string& includer) { return is_same_file(includer, path); }))
        add_for_compiler(files.load(path, where), files, includers, is_library ? *libraries : all, libraries);
    }
    all.push_back(pieces[i]);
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

bool includes_files(const script::Source& code) { return !inclusions_in(code.text).empty(); }

std::vector<script::Source> declarations_in(const script::Source& block, SourceFiles& files) {
  std::vector<script::Source> pieces;
  add_declarations(block, files, {}, pieces);
  return pieces;
}

std::vector<script::Source> with_included_files(const script::Source& code, SourceFiles& files,
                                                std::vector<script::Source>* libraries) {
  std::vector<script::Source> pieces;
  add_for_compiler(code, files, {}, pieces, libraries);
  return pieces;
}

void warn_of_shell(const Word& command) {
  warn(command.where,
       fmt::format("SHELL {} is not run: psim starts no programs. Run it yourself if it is needed.",
                   command.text));
}

std::optional<script::Source> statements_in(const script::Source& block, SourceFiles& files) {
  const std::vector<Inclusion> inclusions = inclusions_in(block.text);
  const std::vector<script::Source> pieces = cut_at(inclusions, block);
  script::Source code = pieces[0];
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    for (const std::string& path : paths_of(inclusions[i - 1].name, pieces[i].where, files)) {
      // A file that DECLARE has included would only declare the same again.
      const auto is_from_it = [&](const std::string& declared) { return is_same_file(declared, path); };
      if (inclusions[i - 1].is_once && std::ranges::any_of(files.declared, is_from_it)) continue;
      code.text += on_one_line(files.load(path, pieces[i].where));
    }
    code.text += pieces[i].text;
  }
  return trimmed(code);
}

}  // namespace psim::mcstas
