#include "lib/mcstas/export_setup.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "lib/script/library.hpp"

namespace psim::exporter {
namespace {

bool is_qualifier(const std::string& word) {
  static const std::set<std::string> qualifiers = {"const",  "static",   "extern",  "volatile",
                                                   "inline", "register", "typedef", "auto"};
  return qualifiers.contains(word);
}

bool is_arithmetic_type(const std::string& word) {
  static const std::set<std::string> types = {"void",  "char",   "short",  "int",      "long",
                                              "float", "double", "signed", "unsigned", "_Bool"};
  return types.contains(word);
}

bool contains_word(WordSpan words, std::string_view text) {
  return std::any_of(words.begin(), words.end(), [&](const Word& word) { return word.text == text; });
}

// How many words of a declaration come before its first declarator.
std::size_t type_length(WordSpan words) {
  bool has_type = false;
  std::size_t i = 0;
  while (i < words.size() && words[i].is_name()) {
    const std::string& word = words[i].text;
    if (has_type && !is_qualifier(word) && !is_arithmetic_type(word)) break;
    has_type = has_type || !is_qualifier(word);
    ++i;
    if (word != "struct" && word != "enum") continue;
    if (i < words.size() && words[i].is_name()) ++i;
    if (i < words.size() && words[i].text == "{") i = skip_group(words, i);
  }
  return i;
}

// Of the name that a declarator declares; the size if there is none.
std::size_t name_index(WordSpan declarator) {
  const auto is_its_name = [](const Word& word) { return word.is_name() && !is_qualifier(word.text); };
  return std::find_if(declarator.begin(), declarator.end(), is_its_name) - declarator.begin();
}

// An expression never starts with two names, nor has a product on the left of an assignment.
bool starts_declaration(WordSpan words) {
  const std::string& first = words.front().text;
  if (is_qualifier(first) || is_arithmetic_type(first) || first == "struct" || first == "enum") return true;
  if (!words.front().is_name() || script::is_keyword(first) || words.size() < 2) return false;
  return words[1].is_name() || words[1].text == "*";
}

class SetupSplitter {
 public:
  Sections split(WordSpan words) {
    while (!words.empty()) {
      const WordSpan item = words.first(item_length(words));
      words = words.subspan(item.size());
      if (item.front().text == "#") {
        add_directive(item);
      } else if (starts_declaration(item)) {
        add_declaration(item);
      } else {
        sections_.initialize += as_lines(item);
      }
    }
    // Both sections hold every directive, so INITIALIZE must start with no macro defined.
    for (const std::string& macro : macros_)
      sections_.initialize.insert(0, fmt::format("#undef {}\n", macro));
    return sections_;
  }

 private:
  // Statements keep their order, so it does no harm to cut one before its `else`.
  static std::size_t item_length(WordSpan words) {
    if (words.front().text == "#") {
      const auto last =
          std::find_if(words.begin(), words.end(), [](const Word& word) { return word.ends_line; });
      return std::min<std::size_t>(last - words.begin() + 1, words.size());
    }
    if (words.front().text == "MPI_MASTER" && words.size() > 1) return skip_group(words, 1);
    const bool is_declaration = starts_declaration(words);
    for (std::size_t i = 0; i < words.size(); i = skip_group(words, i)) {
      const bool is_body = words[i].text == "{" && (!is_declaration || words[i - 1].text == ")");
      if (is_body || words[i].text == ";") return skip_group(words, i);
    }
    return words.size();
  }

  void add_directive(WordSpan line) {
    const std::string directive = line.size() > 1 ? line[1].text : "";
    sections_.declare += as_lines(line);
    if (directive == "include" || directive == "pragma") return;
    sections_.initialize += as_one_line(line) + '\n';
    if (directive != "define" || line.size() < 3) return;
    macros_.insert(line[2].text);
    sections_.declared.names.insert(line[2].text);
    sections_.declared.functions.insert(line[2].text);
  }

  void add_declaration(WordSpan item) {
    const WordSpan type = item.first(type_length(item));
    WordSpan rest = item.subspan(type.size());
    if (!rest.empty() && rest.back().text == ";") rest = rest.first(rest.size() - 1);
    note_enumerators(type);
    const std::vector<WordSpan> declarators = split_at_commas(rest);
    for (const WordSpan declarator : declarators) note_name(type, declarator);
    if (std::none_of(declarators.begin(), declarators.end(), is_computed)) {
      sections_.declare += as_lines(item);
      return;
    }
    std::vector<std::string> bare;
    bare.reserve(declarators.size());
    for (const WordSpan declarator : declarators) bare.push_back(move_initialiser(type, declarator));
    const Word line{.text = fmt::format("{} {};", unqualified(type), fmt::join(bare, ", ")),
                    .before = item.front().before,
                    .after = item.back().after};
    sections_.declare += as_lines({&line, 1});
  }

  void note_enumerators(WordSpan type) {
    const std::size_t open = find_outside_brackets(type, "{");
    if (open == type.size() || !contains_word(type.first(open), "enum")) return;
    for (const WordSpan enumerator : split_at_commas(type.subspan(open + 1))) {
      if (!enumerator.empty() && enumerator[0].is_name()) sections_.declared.names.insert(enumerator[0].text);
    }
  }

  void note_name(WordSpan type, WordSpan declarator) {
    const std::size_t at = name_index(declarator);
    if (at == declarator.size()) return;
    const std::string& name = declarator[at].text;
    const std::string next = at + 1 < declarator.size() ? declarator[at + 1].text : "";
    Declared& declared = sections_.declared;
    declared.names.insert(name);
    if (next == "(") declared.functions.insert(name);
    if (!type.empty() && type.back().text == "char" && (at > 0 || next == "[")) declared.texts.insert(name);
  }

  static bool is_computed(WordSpan declarator) {
    const WordSpan value = declarator.subspan(find_outside_brackets(declarator, "="));
    return std::any_of(value.begin(), value.end(), [](const Word& word) {
      return word.is_name() && !script::library_constant(word.text) && word.text != "NULL";
    });
  }

  static std::string unqualified(WordSpan words) {
    Words kept(words.begin(), words.end());
    std::erase_if(kept, [](const Word& word) { return is_qualifier(word.text); });
    return as_one_line(kept);
  }

  // Returns the declarator as it stays in DECLARE.
  std::string move_initialiser(WordSpan type, WordSpan declarator) {
    if (!is_computed(declarator)) return as_one_line(declarator);
    const WordSpan head = declarator.first(find_outside_brackets(declarator, "="));
    const WordSpan value = declarator.subspan(head.size() + 1);
    if (name_index(head) == head.size()) return as_one_line(declarator);
    const std::string& name = head[name_index(head)].text;
    std::string bare = unqualified(head);
    if (value.front().text != "{") {
      sections_.initialize += fmt::format("{} = {};\n", name, as_one_line(value));
      return bare;
    }
    // C has brace lists only in declarations, so a local takes this one.
    Words local(head.begin(), head.end());
    local[name_index(head)].text = "psim_first";
    const std::size_t body = find_outside_brackets(type, "{");
    const bool has_tag = body < type.size() && type[body - 1].text != "struct";
    sections_.initialize +=
        fmt::format("{{\n  {1} {2} = {3};\n  memcpy(&{0}, &psim_first, sizeof {0});\n}}\n", name,
                    unqualified(has_tag ? type.first(body) : type), unqualified(local), as_one_line(value));
    if (const std::size_t unsized = bare.find("[]"); unsized != std::string::npos) {
      bare.insert(unsized + 1, std::to_string(split_at_commas(value.subspan(1, value.size() - 2)).size()));
    }
    return bare;
  }

  Sections sections_;
  std::set<std::string> macros_;
};

}  // namespace

Sections split_setup(const Words& setup) { return SetupSplitter().split(setup); }

std::vector<Uservar> uservars_in(const Words& entry) {
  std::vector<Uservar> uservars;
  for (WordSpan rest = entry; !rest.empty();) {
    const WordSpan item = rest.first(find_outside_brackets(rest, ";"));
    rest = rest.subspan(std::min(item.size() + 1, rest.size()));
    const WordSpan type = item.first(item.size() > 1 ? type_length(item) : 0);
    for (const WordSpan declarator : split_at_commas(item.subspan(type.size()))) {
      if (name_index(declarator) == declarator.size()) continue;
      const bool has_plain_type = type.empty() || (type.size() == 1 && is_arithmetic_type(type[0].text));
      uservars.push_back(
          {declarator[name_index(declarator)].text,
           fmt::format("{} {}", type.empty() ? "double" : as_one_line(type), as_one_line(declarator)),
           has_plain_type && declarator.size() == 1});
    }
  }
  return uservars;
}

}  // namespace psim::exporter
