#include "lib/components/compiled/device_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/script/library.hpp"

namespace psim::compiled {
namespace {

// Returns the names by which other items can refer to this one.
std::set<std::string> names_declared_by(const Item& item) {
  if (item.kind == Item::Kind::kFunction) return {item.function};
  std::set<std::string> names;
  for (const Item::Variable& variable : item.variables) names.insert(item.words[variable.word].text);
  const Words& words = item.words;
  for (std::size_t i = 0; i + 2 < words.size(); ++i) {
    const bool has_tag = words[i + 1].is_name();
    if (!words[i].is_any_of({"struct", "union", "enum"}) ||
        !words[i + (has_tag ? 2 : 1)].is_any_of({"{", ";"}))
      continue;
    if (has_tag) names.insert(words[i + 1].text);
    for (std::size_t j = i + 1; words[i].text == "enum" && j + 1 < words.size() && words[j].text != "}";
         ++j) {
      if (words[j].is_any_of({"{", ","})) names.insert(words[j + 1].text);
    }
  }
  return names;
}

// Lists the words of a plain statement that stand in no brackets, up to its semicolon.
std::vector<std::size_t> outer_words_of_statement(const Words& words, std::size_t first) {
  std::vector<std::size_t> outer;
  for (std::size_t i = first; i < words.size() && !words[i].is_any_of({"{", "}"}); ++i) {
    outer.push_back(i);
    if (words[i].text == ";") return outer;
    if (words[i].is_any_of({"(", "["})) i = closing_bracket(words, i);
  }
  return {};
}

// A plain name is a local variable, and the ray is the thread's own.
bool may_be_shared(std::span<const Word> target) {
  const auto root = std::ranges::find_if(target, &Word::is_name);
  if (root == target.end() || root->text == "_particle" || script::is_keyword(root->text)) return false;
  return std::ranges::any_of(target, [](const Word& word) { return word.is_any_of({"->", "[", "*"}); });
}

// Turns `a += b;`, `++a;`, `a = a + b;` and the like into a call of psim_add.
void rewrite_addition(Words& words, std::size_t first) {
  const std::vector<std::size_t> outer = outer_words_of_statement(words, first);
  const auto count_of = [&](std::initializer_list<std::string_view> texts) {
    return std::ranges::count_if(outer, [&](std::size_t i) { return words[i].is_any_of(texts); });
  };
  if (count_of({"+=", "-=", "++", "--", "="}) != 1 || count_of({","}) > 0) return;
  const std::size_t sign = *std::ranges::find_if(outer, [&](std::size_t i) {
    return words[i].is_any_of({"+=", "-=", "++", "--", "="});
  });
  const std::size_t last = outer.back();
  const auto target = sign == first ? std::span(words).subspan(first + 1, last - first - 1)
                                    : std::span(words).subspan(first, sign - first);
  const bool is_step = words[sign].is_any_of({"++", "--"});
  // In *p++ it is the pointer that moves.
  if (!may_be_shared(target) || (is_step && sign != first && (sign + 1 != last || words[first].text == "*")))
    return;
  if (target.size() > 1 && target[0].is_name() && (target[1].is_name() || target[1].is_any_of({"*", "("})))
    return;
  std::size_t amount = sign + 1;
  if (words[sign].text == "=") {
    amount += target.size();
    if (amount >= last ||
        !std::ranges::equal(target, std::span(words).subspan(sign + 1, target.size()), {}, &Word::text,
                            &Word::text) ||
        !words[amount].is_any_of({"+", "-"}) ||
        count_of({"?", "<", ">", "<=", ">=", "==", "!=", "&&", "||", "&", "|", "^", "<<", ">>"}) > 0)
      return;
  }
  const std::string value = is_step ? "1" : joined(std::span(words).subspan(amount, last - amount));
  const std::string call =
      fmt::format("psim_add({}, {}({}))", joined(target), words[sign].text[0] == '-' ? "-" : "", value);
  for (std::size_t i = first; i < last; ++i) words[i].text = i == first ? call : "";
}

std::string as_member_function(Words words) {
  std::set<std::size_t> starts;
  const std::size_t body = std::ranges::find(words, "{", &Word::text) - words.begin();
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (i < body && words[i].is_any_of({"static", "inline", "extern"})) words[i].text.clear();
    if (i < body) continue;
    if (words[i].is_any_of({";", "{", "}", "else", "do", ":"})) starts.insert(i + 1);
    if (!words[i].is_any_of({"if", "for", "while"})) continue;
    const std::size_t closing = closing_bracket(words, i + 1);
    starts.insert(closing + 1);
    if (words[i].text == "while" && !(words[i + 2].text == "0" && closing == i + 3))
      words[i + 1].text = "(psim_goes_on() && (", words[closing].text = "))";
    for (std::size_t j = i; words[i].text == "for" && j < closing; ++j) {
      if (words[j].text == ";" && words[j + 1].text == ";") words[j + 1].gap = "psim_goes_on()";
    }
    i = closing;
  }
  for (const std::size_t first : starts) {
    if (first < words.size() && !words[first].text.empty() &&
        (words[first].is_name() || words[first].is_any_of({"(", "*", "++", "--"})))
      rewrite_addition(words, first);
  }
  return joined(words);
}

class DeviceWriter {
 public:
  DeviceWriter(const Program& program, const Class& one) : unit_(program.unit()), class_(one) {
    Words words = words_of(preprocess(device_source(unit_, one), program.flags()));
    std::erase_if(words, [](const Word& word) { return word.directive != 0; });
    for (Word& word : words) {
      if (word.is_any_of({"register", "restrict"})) word.text.clear();
      if (word.text == "_Bool") word.text = "bool";
      if (word.is_any_of({"new",       "delete",   "class",    "this",     "template",  "private",  "public",
                          "protected", "operator", "virtual",  "friend",   "namespace", "using",    "try",
                          "catch",     "throw",    "typename", "export",   "concept",   "requires", "and",
                          "or",        "not",      "xor",      "explicit", "mutable"}))
        word.text += '_';
    }
    items_ = items_in(words);
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (items_[i].kind == Item::Kind::kPrototype) continue;
      for (const std::string& name : names_declared_by(items_[i])) declarers_.emplace(name, i);
    }
    // kernels/compiled/interface.h has declared these already.
    for (const char* name : {"Coords", "psim_ray", "psim_cell", "psim_component", "psim_instrument"})
      declarers_.erase(name);
  }

  DeviceCode write(long component_bytes) {
    reach("_instrument_struct");
    reach(fmt::format("psim_trace_{}", class_.number));
    std::string outside, members;
    for (const std::size_t i : reached_) {
      const Item& item = items_[i];
      if (item.kind == Item::Kind::kVariables) require_constant(item);
      if (item.kind == Item::Kind::kFunction) require_plain_function(item);
      (item.kind == Item::Kind::kFunction ? members : outside) +=
          item.kind == Item::Kind::kFunction ? as_member_function(item.words) : joined(item.words);
    }
    const std::string space = fmt::format("psim_type_{}", class_.number);
    return {fmt::format("psim::kernel::Compiled<{}::Code>", space),
            fmt::format(R"(#include "kernels/compiled/device.hpp"
namespace {0} {{{1}
static_assert(sizeof(_class_{2}) == {3}, "the component has another size than on the CPU");
struct Code : psim::kernel::CRuntime {{{4}
  _instrument_struct* instrument = (_instrument_struct*)((psim_component*)psim_current)->_instrument;
  PSIM_FN void psim_trace(void* component, psim_ray* ray, psim_cell* cells, double* outputs) {{
    psim_trace_{5}(component, ray, cells, outputs);
  }}
}};
}}
)",
                        space, outside, class_.name, component_bytes, members, class_.number),
            refusal_};
  }

 private:
  void refuse(std::string reason) {
    if (refusal_.empty()) refusal_ = std::move(reason);
  }

  void reach(const std::string& name) {
    for (auto [found, end] = declarers_.equal_range(name); found != end; ++found) {
      const Item& item = items_[found->second];
      const bool is_function = item.kind == Item::Kind::kFunction;
      if (is_function && callers_.contains(name)) refuse(fmt::format("its function {} is recursive", name));
      if (!reached_.insert(found->second).second) continue;
      if (is_function) callers_.insert(name);
      const Words& words = item.words;
      const std::size_t own_name =
          is_function ? std::ranges::find(words, name, &Word::text) - words.begin() : words.size();
      // A member, or a local variable, may have the name of a function or a global one.
      std::set<std::string> mentioned;
      for (const Word& word : words) mentioned.insert(word.text);
      Words ended = words;
      ended.emplace_back();
      for (const Use& use : uses_in(ended, mentioned).all) {
        if (use.word != own_name &&
            (is_function || !names_something_to_run(use.name) || item.kind == Item::Kind::kVariables))
          reach(use.name);
      }
      for (const std::string& other : mentioned) {
        if (!names_something_to_run(other)) reach(other);
      }
      callers_.erase(name);
    }
  }

  bool names_something_to_run(const std::string& name) const {
    const auto found = declarers_.find(name);
    if (found == declarers_.end()) return false;
    const Item& item = items_[found->second];
    const auto is_it = [&](const Item::Variable& variable) { return item.words[variable.word].text == name; };
    return item.kind == Item::Kind::kFunction ||
           (item.kind == Item::Kind::kVariables && std::ranges::any_of(item.variables, is_it));
  }

  void require_plain_function(const Item& function) {
    const Words& words = function.words;
    for (std::size_t i = std::ranges::find(words, "{", &Word::text) - words.begin(); i + 4 < words.size();
         ++i) {
      if (words[i].text == "static" && words[i + 1].text != "const")
        refuse(fmt::format("its function {} has a static variable", function.function));
      const bool calls_member =
          words[i].is_any_of({".", "->"}) &&
          (words[i + 2].text == "(" ||
           (words[i + 2].text == ")" && words[i + 3].text == "(" && !is_in_condition(words, i)));
      const bool calls_pointer = words[i].text == "(" && words[i + 1].text == "*" && words[i + 2].is_name() &&
                                 words[i + 3].text == ")" && words[i + 4].text == "(" &&
                                 !words[i - 1].is_any_of({"if", "while"});
      if (calls_member || calls_pointer) refuse("it calls a function through a pointer");
    }
  }

  // Returns whether the word stands just within the brackets of an if, for or while.
  static bool is_in_condition(const Words& words, std::size_t at) {
    for (int depth = 0; at > 0; --at) {
      depth += words[at].text == ")" ? 1 : words[at].text == "(" ? -1 : 0;
      if (depth < 0) break;
    }
    return at > 0 && words[at - 1].is_any_of({"if", "for", "while"});
  }

  // The card gets a global variable with its initial value, so no code may change it.
  void require_constant(const Item& item) {
    const auto qualifiers = std::span(item.words).first(item.variables.front().word);
    if (std::ranges::count(qualifiers, "const", &Word::text) > 0) return;
    std::string code;
    for (const Item& other : items_) code += other.kind == Item::Kind::kFunction ? joined(other.words) : "";
    for (const Class& one : unit_.classes)
      code += with_line_marks(one.analysis->definition.initialize) +
              with_line_marks(one.analysis->definition.trace);
    code += with_line_marks(unit_.declarations) + with_line_marks(unit_.setup);
    for (const OwnCode& own : unit_.own_code) code += own.source.text + ";\n";
    for (const Item::Variable& variable : item.variables) {
      const std::string& name = item.words[variable.word].text;
      const bool is_array = item.words[variable.word + 1].text == "[";
      const auto changes = [&](const Use& use) {
        return use.kind != Use::Kind::kRead || (is_array && use.subscripts == 0 && !variable.is_initialised);
      };
      if (std::ranges::any_of(uses_in(words_of(code), {name}).all, changes))
        refuse(fmt::format("it uses the global variable '{}'", name));
    }
  }

  const Unit& unit_;
  const Class& class_;
  std::vector<Item> items_;
  std::multimap<std::string, std::size_t> declarers_;
  std::set<std::size_t> reached_;
  std::set<std::string> callers_;
  std::string refusal_;
};

}  // namespace

DeviceCode device_code_of(const Program& program, const Class& one, long component_bytes) {
  if (one.analysis->definition.is_noacc) return {.refusal = "its type has NOACC"};
  try {
    return DeviceWriter(program, one).write(component_bytes);
  } catch (const CompileError&) {
    return {.refusal = "its code needs the system's headers"};
  }
}

}  // namespace psim::compiled
