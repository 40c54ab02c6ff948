// This file finds what a piece of C does with the variables that it is given.
#include <fmt/core.h>

#include <algorithm>

#include "lib/components/compiled/c_text.hpp"
#include "lib/script/library.hpp"

namespace psim::compiled {
namespace {

bool is_type_word(const Word& word) {
  return script::is_basic_type(word.text) || script::is_qualifier(word.text) ||
         word.is_any_of({"struct", "union", "enum"});
}

// A name that another follows, with or without stars between them, must be a type's.
bool starts_declaration(const Words& words, std::size_t first) {
  if (is_type_word(words[first])) return true;
  if (!words[first].is_name() || script::is_keyword(words[first].text) || words[first].text == "goto")
    return false;
  std::size_t name = first + 1;
  while (words[name].text == "*") ++name;
  const bool is_macro = words[name].line != words[first].line;  // A macro may lack its semicolon.
  return words[name].is_name() && !is_macro && words[name + 1].is_any_of({"=", ";", ",", "[", "("});
}

bool ends_operand(const Word& word) {
  return word.is_any_of({")", "]"}) ||
         (word.kind != script::Token::kPunctuation && !script::is_keyword(word.text));
}

class UseFinder {
 public:
  UseFinder(const Words& words, const std::set<std::string>& names) : words_(words), names_(names) {}

  Uses find() {
    for (std::size_t i = 0; i + 1 < words_.size(); ++i) {
      if (words_[i].directive != 0) {
        see_directive(i);
      } else {
        follow_structure(i);
        previous_ = i;
      }
      if (words_[i].is_name() && names_.contains(words_[i].text)) see_name(i);
    }
    uses_.outer_locals = brackets_.front().locals;
    return std::move(uses_);
  }

 private:
  struct Bracket {
    std::set<std::string> locals{};
    bool is_declaring = false;    // A declaration is under way at this depth,
    bool in_initialiser = false;  // and has come to the value of one of its variables.
    std::string call{};           // This name stands before the bracket.
    int argument = 0;
    std::size_t opening = 0;
  };

  void see_directive(std::size_t i) {
    if (words_[i].text != "#") return;
    if (words_[i + 1].text.starts_with("if")) ++open_conditions_;
    if (words_[i + 1].text == "endif") --open_conditions_;
  }

  void follow_structure(std::size_t i) {
    const Word& word = words_[i];
    Bracket& inner = brackets_.back();
    const bool follows_statement = previous_ == kNone || words_[previous_].is_any_of({";", "{", "}"}) ||
                                   (words_[previous_].text == "(" && inner.call == "for");
    const bool is_parameter = lists_parameters() && words_[previous_].is_any_of({"(", ","});
    if ((follows_statement && !inner.in_initialiser) || is_parameter) {
      if (starts_declaration(words_, i)) inner.is_declaring = true;
    }
    if (word.is_any_of({"(", "[", "{"})) {
      Bracket opened{.in_initialiser = word.text == "{" && inner.in_initialiser,
                     .call = word.text == "(" && previous_ != kNone ? words_[previous_].text : "",
                     .opening = i};
      // What a loop or a function declares in its round brackets holds in its body.
      if (word.text == "{" && previous_ != kNone && words_[previous_].text == ")") {
        opened.locals = inner_locals_;
        inner.is_declaring = inner.is_declaring && inner.in_initialiser;
      }
      brackets_.push_back(std::move(opened));
    } else if (word.is_any_of({")", "]", "}"}) && brackets_.size() > 1) {
      inner_locals_ = std::move(inner.locals);
      const bool lacks_body = inner.call == "for" && words_[i + 1].text != "{";
      brackets_.pop_back();
      if (lacks_body) statement_locals_.merge(inner_locals_);
    } else if (word.text == ";") {
      inner.is_declaring = inner.in_initialiser = false;
      if (inner.call != "for") statement_locals_.clear();
    } else if (word.text == ",") {
      ++inner.argument;
      inner.in_initialiser = inner.in_initialiser && !inner.is_declaring;
    } else if (word.text == "=" && inner.is_declaring) {
      inner.in_initialiser = true;
    }
  }

  bool lists_parameters() const {
    if (brackets_.size() < 2 || brackets_.back().call.empty()) return false;
    const Bracket& outer = brackets_.end()[-2];
    return outer.is_declaring && !outer.in_initialiser;
  }

  void see_name(std::size_t i) {
    const std::string& name = words_[i].text;
    Bracket& inner = brackets_.back();
    const bool is_member = i > 0 && words_[i - 1].is_any_of({".", "->", "struct", "goto"});
    const bool is_key = inner.call.find("_GETPAR") != std::string::npos &&
                        (inner.call != "COMP_GETPAR3" || inner.argument != 1);
    const bool is_in_directive = words_[i].directive != 0;
    const bool is_function = words_[i + 1].text == "(";
    if (!is_in_directive && !is_member && !is_function && inner.is_declaring && !inner.in_initialiser)
      inner.locals.insert(name);
    const auto hides = [&](const Bracket& bracket) { return bracket.locals.contains(name); };
    if (is_in_directive && i > 1 && words_[i - 2].text == "#")
      return;  // The directive defines or tests this name.
    if (is_member || is_key || statement_locals_.contains(name) || std::ranges::any_of(brackets_, hides)) {
      uses_.ambiguous.insert(name);
    } else if (is_in_directive ||
               !(inner.call.ends_with("STORE_NEUTRON") || inner.call.ends_with("STORE_XRAY"))) {
      add_use(i);
    }
  }

  void add_use(std::size_t first) {
    Use use{words_[first].text, words_[first].text, Use::Kind::kRead, first, first + 1};
    use.is_conditional = open_conditions_ > 0 || words_[first].directive != 0;
    for (std::size_t& i = use.end; i + 1 < words_.size();) {
      if (words_[i].text == "[") {
        ++use.subscripts;
        i = std::min(closing_bracket(words_, i) + 1, words_.size() - 1);
      } else if (words_[i].is_any_of({".", "->"}) && words_[i + 1].is_name()) {
        use.is_indirect = use.is_indirect || use.subscripts > 0 || words_[i].text == "->";
        use.path += words_[i].text + words_[i + 1].text;
        i += 2;
      } else {
        break;
      }
    }
    if (first != repeated_operand_) {
      use.kind = kind_of(use);
      use.is_tested = is_tested(use);
    } else {
      use.kind = Use::Kind::kAdd;
    }
    uses_.all.push_back(std::move(use));
  }

  Use::Kind kind_of(const Use& use) {
    const Word none, &before = use.word > 0 ? words_[use.word - 1] : none, &after = words_[use.end];
    const Bracket& inner = brackets_.back();
    const bool is_unary =
        use.word < 2 || !ends_operand(words_[use.word - 2]) || words_[use.word - 2].text == ")";
    if (before.text == "&" && is_unary) return Use::Kind::kAddress;
    if (inner.argument < 3 && (inner.call == "vec_prod" || inner.call == "rotate" || inner.call == "NORM"))
      return inner.call == "NORM" ? Use::Kind::kChange : Use::Kind::kAssign;
    if (before.is_any_of({"++", "--"}) || after.is_any_of({"++", "--", "+=", "-="})) return Use::Kind::kAdd;
    if (after.is_any_of({"*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})) return Use::Kind::kChange;
    if (after.text != "=") return Use::Kind::kRead;
    const auto target = std::span(words_).subspan(use.word, use.end - use.word);
    const auto rest = std::span(words_).subspan(use.end + 1);
    const auto value = rest.first(std::ranges::find(rest, ";", &Word::text) - rest.begin());
    const auto again = std::search(value.begin(), value.end(), target.begin(), target.end(),
                                   [](const Word& a, const Word& b) { return a.text == b.text; });
    if (again == value.end()) return Use::Kind::kAssign;
    if (again != value.begin() || value.size() == target.size() ||
        !value[target.size()].is_any_of({"+", "-"}))
      return Use::Kind::kChange;
    repeated_operand_ = use.end + 1;
    return Use::Kind::kAdd;
  }

  // A count that only limits how often a warning is printed changes no result.
  bool is_tested(const Use& use) const {
    const auto is_condition = [](const Bracket& bracket) {
      return bracket.call == "if" || bracket.call == "while";
    };
    const auto condition = std::find_if(brackets_.rbegin(), brackets_.rend(), is_condition);
    if (condition == brackets_.rend())
      return words_[use.end].is_any_of({"<", ">", "<=", ">=", "==", "!=", "%", "?"});
    std::size_t i = std::min(closing_bracket(words_, condition->opening) + 1, words_.size() - 1);
    const bool has_braces = words_[i].text == "{";
    const std::size_t end = has_braces ? closing_bracket(words_, i++) : words_.size() - 1;
    for (; i < end; ++i) {
      if (words_[i].directive != 0) continue;
      if (!words_[i].is_any_of({"printf", "fprintf", "fflush", "MPI_MASTER", use.name})) return true;
      while (i < end && words_[i].text != ";") i = words_[i].text == "(" ? closing_bracket(words_, i) : i + 1;
      if (!has_braces) break;
    }
    return i + 1 < words_.size() && words_[i + 1].text == "else";
  }

  static constexpr std::size_t kNone = SIZE_MAX;

  const Words& words_;
  const std::set<std::string>& names_;
  Uses uses_;
  std::vector<Bracket> brackets_{1};
  std::set<std::string> inner_locals_;      // The last bracket to close declared these.
  std::set<std::string> statement_locals_;  // A loop without braces declared these.
  std::size_t previous_ = kNone;            // This is the last word outside directives.
  std::size_t repeated_operand_ = kNone;    // This word is the second `a` of a = a + b.
  int open_conditions_ = 0;
};

}  // namespace

bool Uses::has(const std::string& name, std::initializer_list<Use::Kind> kinds) const {
  return std::ranges::any_of(all, [&](const Use& use) {
    return use.name == name && std::ranges::find(kinds, use.kind) != kinds.end();
  });
}

Uses uses_in(const Words& words, const std::set<std::string>& names) {
  return UseFinder(words, names).find();
}

// As in McStas, a name is a macro, which other macros may use. Only an ambiguous name is replaced in the
// text.
std::string with_variables(const std::string& text, const std::map<std::string, std::string>& replacements) {
  Words words = words_of(text);
  std::set<std::string> names;
  for (const auto& entry : replacements) names.insert(entry.first);
  const Uses uses = uses_in(words, names);
  for (const Use& use : uses.all) {
    if (uses.ambiguous.contains(use.name)) words[use.word].text = replacements.at(use.name);
  }
  std::string before, after;
  for (const auto& [name, replacement] : replacements) {
    if (uses.ambiguous.contains(name)) continue;
    before += fmt::format("\n#pragma push_macro(\"{0}\")\n#undef {0}\n#define {0} {1}", name, replacement);
    after += fmt::format("\n#pragma pop_macro(\"{}\")", name);
  }
  return before + '\n' + joined(words) + after + '\n';
}

}  // namespace psim::compiled
