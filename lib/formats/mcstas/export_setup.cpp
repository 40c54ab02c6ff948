#include "lib/formats/mcstas/export_setup.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "lib/formats/mcstas/export_declarations.hpp"
#include "lib/script/library.hpp"

namespace psim::exporter {
namespace {

bool contains_word(WordSpan words, std::string_view text) {
  return std::ranges::any_of(words, [&](const Word& word) { return word.text == text; });
}

std::string declared_name(WordSpan declarator) {
  const std::size_t at = name_index(declarator);
  return at < declarator.size() ? declarator[at].text : "";
}

class SetupSplitter {
 public:
  explicit SetupSplitter(const std::set<std::string>& given) : given_(given) {}

  Sections split(WordSpan words) {
    while (!words.empty()) {
      const WordSpan item = words.first(item_length(words));
      words = words.subspan(item.size());
      if (item.front().text == "#") {
        add_directive(item);
      } else if (starts_declaration(item)) {
        add_declaration(with_constant_sizes(item));
      } else {
        sections_.initialize += as_lines(item);
      }
    }
    // Both sections hold every directive, so INITIALIZE must start without the setup's own macros. One that
    // #if has left out may be a system header's, and must stay.
    for (const std::string& macro : macros_)
      sections_.initialize.insert(0, fmt::format("#undef {}\n", macro));
    for (const std::string& macro : conditional_macros_)
      sections_.initialize.insert(0, fmt::format("#ifdef DECLARE_DEFINES_{0}\n#undef {0}\n#endif\n", macro));
    return sections_;
  }

 private:
  // Statements keep their order, so it does no harm to cut one before its `else`.
  static std::size_t item_length(WordSpan words) {
    if (words.front().text == "#") return directive_length(words);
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
    open_conditions_ += directive.starts_with("if") ? 1 : directive == "endif" ? -1 : 0;
    if (directive != "define" || line.size() < 3) return;
    (open_conditions_ > 0 ? conditional_macros_ : macros_).insert(line[2].text);
    if (open_conditions_ > 0) sections_.declare += fmt::format("#define DECLARE_DEFINES_{}\n", line[2].text);
    sections_.declared.names.insert(line[2].text);
    sections_.declared.functions.insert(line[2].text);
  }

  void add_declaration(WordSpan item) {
    const WordSpan type = item.first(type_length(item));
    WordSpan rest = item.subspan(type.size());
    if (!rest.empty() && rest.back().text == ";") rest = rest.first(rest.size() - 1);
    note_enumerators(type);
    const std::vector<WordSpan> declarators = split_at_commas(rest);
    const auto must_move = [&](WordSpan declarator) {
      return is_computed(declarator) || is_repeated(type, declarator);
    };
    if (std::ranges::none_of(declarators, must_move)) {
      for (const WordSpan declarator : declarators) note_name(declarator);
      sections_.declare += as_lines(item);
      return;
    }
    std::vector<std::string> bare;
    for (const WordSpan declarator : declarators) {
      if (given_.contains(declared_name(declarator))) {
        assign_to_given(declarator);
      } else {
        bare.push_back(must_move(declarator) ? move_initialiser(type, declarator) : as_one_line(declarator));
      }
      note_name(declarator);
    }
    if (bare.empty()) return;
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

  void note_name(WordSpan declarator) {
    const std::size_t at = name_index(declarator);
    if (at == declarator.size()) return;
    const std::string& name = declarator[at].text;
    const std::string next = at + 1 < declarator.size() ? declarator[at + 1].text : "";
    if (next == "(" && declarator.back().text != "}" && script::is_library_call(name))
      return;  // This is a prototype of the library's function.
    Declared& declared = sections_.declared;
    declared.names.insert(name);
    if (next == "(") declared.functions.insert(name);
  }

  // C lets only one declaration of a global have a value. Constants and arrays cannot be assigned to, and are
  // taken to stand in the branches of an #if.
  bool is_repeated(WordSpan type, WordSpan declarator) const {
    const std::string name = declared_name(declarator);
    const WordSpan head = declarator.first(find_outside_brackets(declarator, "="));
    const bool assigns =
        head.size() < declarator.size() && !contains_word(type, "const") && !contains_word(head, "[");
    return given_.contains(name) || (assigns && sections_.declared.names.contains(name));
  }

  void assign_to_given(WordSpan declarator) {
    const std::size_t equals = find_outside_brackets(declarator, "=");
    if (equals == declarator.size()) return;
    sections_.initialize += assignment_text(
        declared_name(declarator), as_one_line(declarator.subspan(equals + 1)), declarator[0].text == "*");
  }

  // To C a const variable is no constant, so its value takes its place in the sizes of arrays, and in enums.
  Words with_constant_sizes(WordSpan item) {
    Words words(item.begin(), item.end());
    const WordSpan type = item.first(type_length(item));
    const WordSpan rest = item.subspan(type.size());
    const auto replace_in = [&](WordSpan part, int depth) {
      for (const Word& word : part) {
        depth += word.text == "[" ? 1 : word.text == "]" ? -1 : 0;
        if (depth > 0 && constants_.contains(word.text))
          words[&word - item.data()].text = constants_.at(word.text);
      }
    };
    replace_in(type, contains_word(type.first(find_outside_brackets(type, "{")), "enum") ? 1 : 0);
    for (const WordSpan declarator : split_at_commas(rest.first(find_outside_brackets(rest, ";")))) {
      const std::size_t equals = find_outside_brackets(declarator, "=");
      if (equals == 1 && contains_word(type, "const")) note_constant(type, declarator);
      if (find_outside_brackets(declarator.first(equals), "{") == equals)
        replace_in(declarator.first(equals), 0);
    }
    return words;
  }

  void note_constant(WordSpan type, WordSpan declarator) {
    constexpr std::size_t kLongestValue = 1000;  // Each further constant could double a value's length.
    Words value(declarator.begin() + std::min<std::ptrdiff_t>(2, std::ssize(declarator)), declarator.end());
    for (Word& word : value)
      word.text = constants_.contains(word.text) ? constants_.at(word.text) : word.text;
    const std::string& name = declarator[0].text;
    const std::string text = fmt::format("({})({})", unqualified(type), as_one_line(value));
    // A constant with a value in each branch of an #if keeps its name.
    constants_[name] = constants_.contains(name) || text.size() > kLongestValue ? name : text;
  }

  static bool is_computed(WordSpan declarator) {
    const WordSpan value = declarator.subspan(find_outside_brackets(declarator, "="));
    return std::ranges::any_of(value, [](const Word& word) {
      return word.is_name() && !script::library_constant(word.text) && word.text != "NULL";
    });
  }

  static std::string unqualified(WordSpan words) {
    Words kept(words.begin(), words.end());
    std::erase_if(kept, [](const Word& word) { return script::is_qualifier(word.text); });
    return as_one_line(kept);
  }

  // Returns the declarator as it stays in DECLARE.
  std::string move_initialiser(WordSpan type, WordSpan declarator) {
    const WordSpan head = declarator.first(find_outside_brackets(declarator, "="));
    if (name_index(head) == head.size() || head.size() + 1 >= declarator.size())
      return as_one_line(declarator);
    const WordSpan value = declarator.subspan(head.size() + 1);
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

  const std::set<std::string>& given_;
  Sections sections_;
  std::map<std::string, std::string> constants_;  // This maps a constant's name to its value.
  std::set<std::string> macros_, conditional_macros_;
  int open_conditions_ = 0;
};

}  // namespace

Sections split_setup(const Words& setup, const std::set<std::string>& given) {
  return SetupSplitter(given).split(setup);
}

std::string assignment_text(const std::string& name, const std::string& value, bool is_text) {
  return is_text ? fmt::format("strncpy({}, {}, {});\n", name, value, kStringRoom - 1)
                 : fmt::format("{} = {};\n", name, value);
}

}  // namespace psim::exporter
