#include "lib/formats/toml/entry.hpp"

#include <fmt/ranges.h>
#include <boost/algorithm/string/split.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "lib/base/lookalikes.hpp"
#include "lib/base/utf8.hpp"

namespace psim {
namespace {

constexpr std::string_view kNameRule = "a name has letters, digits and '_', and does not start with a digit.";

bool is_identifier(std::string_view name) {
  const auto is_word_character = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_word_character);
}

// Returns the size of the comment or string that a text starts with, or else 1.
std::size_t item_size(std::string_view text) {
  const char first = text[0];
  if (first == '#') return std::min(text.find('\n'), text.size());
  if (first != '"' && first != '\'') return 1;
  const std::string quotes(text.starts_with(std::string(3, first)) ? 3 : 1, first);
  std::size_t i = quotes.size();
  while (i < text.size() && !text.substr(i).starts_with(quotes)) i += first == '"' && text[i] == '\\' ? 2 : 1;
  // A string in three quotes may end with more quotes.
  return quotes.size() == 1 ? i + 1 : std::min(text.find_first_not_of(first, i), text.size());
}

// Returns what the parser's own message leaves unsaid.
std::string cause_of_syntax_error(std::string_view line, std::string_view text, std::string_view bytes) {
  if (line.find("\\x") != std::string_view::npos && as_valid_utf8(bytes) != bytes)
    return " The file is not in UTF-8. Save it as UTF-8.";
  if (text.find("DEFINE INSTRUMENT") != std::string_view::npos)
    return " If this is a McStas file, end its name with .instr.";
  if (line.find(":\\") != std::string_view::npos)
    return " Within double quotes a backslash begins an escape. Write a path with /.";
  if (line.data() == text.data() && line.starts_with(kByteOrderMark))
    line.remove_prefix(kByteOrderMark.size());
  return lookalike_hint(line.substr(0, line.find('#')));
}

}  // namespace

TomlDocument::TomlDocument(std::string_view bytes, std::string path)
    : path_(std::move(path)), text_(as_source_text(bytes, path_)) {
  boost::split(lines_, text_, [](char c) { return c == '\n'; });
  refuse_deep_keys();
  try {
    table_ = toml::parse(text_);
  } catch (const toml::parse_error& error) {
    const auto number = error.source().begin.line;
    std::string message = fmt::format("not valid TOML. {}.{}", error.description(),
                                      cause_of_syntax_error(line(number), text_, bytes));
    if (!line(number).empty()) message += fmt::format("\n  {:.120}", line(number));
    throw InputError({path_, static_cast<int>(number)}, message);
  }
}

// The parser limits the nesting of brackets, but a.b.c... could overflow its stack.
void TomlDocument::refuse_deep_keys() const {
  constexpr int kMostKeyParts = 1000;
  const std::string_view text = text_;
  int parts = 1;
  for (std::size_t i = 0; i < text.size(); i += item_size(text.substr(i))) {
    if (text[i] == '=' || text[i] == ',' || text[i] == '\n') parts = 1;
    if (text[i] != '.' || i == 0 || text[i - 1] == '.' || ++parts <= kMostKeyParts) continue;
    throw InputError({path_, 1 + static_cast<int>(std::ranges::count(text.substr(0, i), '\n'))},
                     fmt::format("a key may have {} parts. Use fewer.", kMostKeyParts));
  }
}

std::string_view TomlDocument::line(std::size_t number) const {
  return number >= 1 && number <= lines_.size() ? lines_[number - 1] : "";
}

TomlEntry::TomlEntry(const TomlDocument& document, std::string key, const toml::node& node,
                     std::string component)
    : document_(&document),
      key_(std::move(key)),
      node_(&node),
      where_{document.path(), static_cast<int>(node.source().begin.line), std::move(component)} {}

bool TomlEntry::boolean() const {
  if (!node_->is_boolean()) refuse("expected true or false, without quotes.");
  return node_->as_boolean()->get();
}

double TomlEntry::number() const {
  if (node_->is_integer()) return static_cast<double>(node_->as_integer()->get());
  if (!node_->is_floating_point()) refuse("expected a number.");
  const double value = node_->as_floating_point()->get();
  if (!std::isfinite(value)) refuse("expected a finite number.");
  return value;
}

std::string TomlEntry::string() const {
  if (!node_->is_string()) refuse("expected a string in quotes.");
  const std::string& text = node_->as_string()->get();
  if (text.find('\0') != std::string::npos) refuse("a string cannot hold the character U+0000.");
  return text;
}

std::string TomlEntry::identifier() const {
  std::string name = string();
  if (name.empty() || !is_identifier('_' + name))
    refuse("a name has only letters, digits and '_'." + lookalike_hint(name));
  return name;
}

const std::string& TomlEntry::key_as_identifier() const {
  if (!is_identifier(key_))
    throw InputError(where_, fmt::format("'{}' cannot be used: {}{}", key_, kNameRule, lookalike_hint(key_)));
  return key_;
}

std::string TomlEntry::one_of(const std::vector<std::string>& words) const {
  std::string word = string();
  if (std::ranges::find(words, word) == words.end()) {
    refuse(fmt::format("expected \"{}\".{}", fmt::join(words, "\" or \""), did_you_mean(word, words)));
  }
  return word;
}

script::Source TomlEntry::source() const {
  script::Source result{string(), where_};
  // TOML drops a line break that follows the opening quotes.
  const std::string_view first = document_->line(node_->source().begin.line);
  const bool spans_lines = node_->source().end.line > node_->source().begin.line;
  if (spans_lines && (first.ends_with(R"(""")") || first.ends_with("'''"))) ++result.where.line;
  return result;
}

Setting TomlEntry::setting() const {
  if (node_->is_number()) return {Setting::Form::kNumber, number(), {"", where_}};
  if (node_->is_string()) return {Setting::Form::kQuoted, 0, source()};
  if (node_->is_table()) {
    allow_only({"expr"}, fmt::format("the value of '{}'", key_));
    if (const auto expression = find("expr")) return {Setting::Form::kExpression, 0, expression->source()};
  }
  refuse(R"(expected a number, a string or { expr = "..." }.)");
}

std::vector<TomlEntry> TomlEntry::elements(std::string_view expected) const {
  if (!node_->is_array()) refuse(fmt::format("expected {}.", expected));
  std::vector<TomlEntry> result;
  for (const toml::node& element : *node_->as_array()) {
    result.emplace_back(*document_, key_, element, where_.component);
  }
  return result;
}

std::vector<TomlEntry> TomlEntry::entries() const {
  std::vector<TomlEntry> result;
  for (const auto& [name, value] : table()) {
    result.emplace_back(*document_, std::string(name.str()), value, where_.component);
  }
  std::ranges::sort(result, std::less<>(),
                    [](const TomlEntry& entry) { return entry.node().source().begin; });
  return result;
}

std::optional<TomlEntry> TomlEntry::find(std::string_view key) const {
  const toml::node* value = table().get(key);
  if (value == nullptr) return std::nullopt;
  return TomlEntry(*document_, std::string(key), *value, where_.component);
}

void TomlEntry::allow_only(const std::vector<std::string>& keys, std::string_view table) const {
  for (const TomlEntry& entry : entries()) {
    if (std::ranges::find(keys, entry.key()) != keys.end()) continue;
    throw InputError(entry.where(),
                     fmt::format("unknown key '{}' in {}, which takes: {}.{}", entry.key(), table,
                                 fmt::join(keys, ", "), did_you_mean(entry.key(), keys)));
  }
}

void TomlEntry::refuse(std::string_view reason) const {
  throw InputError(where_, fmt::format("{} = {}: {}", key_, shown_value(), reason));
}

const toml::table& TomlEntry::table() const {
  if (!node_->is_table()) refuse("expected a table.");
  return *node_->as_table();
}

std::string TomlEntry::shown_value() const {
  if (const auto* text = node_->as_string()) return fmt::format("{:?}", text->get());
  if (const auto* integer = node_->as_integer()) return fmt::to_string(integer->get());
  if (const auto* real = node_->as_floating_point()) return fmt::to_string(real->get());
  if (const auto* flag = node_->as_boolean()) return fmt::to_string(flag->get());
  if (node_->is_table()) return "{...}";
  if (!node_->is_array()) return "(a date or time)";
  std::vector<std::string> values;
  for (const toml::node& element : *node_->as_array()) {
    constexpr std::size_t kMostShown = 12;
    values.push_back(values.size() < kMostShown ? TomlEntry(*document_, key_, element).shown_value() : "...");
    if (values.size() > kMostShown) break;
  }
  return fmt::format("[{}]", fmt::join(values, ", "));
}

std::vector<TomlEntry> one_or_several(const std::optional<TomlEntry>& entry) {
  if (!entry) return {};
  return entry->node().is_array() ? entry->elements("a list") : std::vector{*entry};
}

std::vector<TomlEntry> entries_of(const std::optional<TomlEntry>& table) {
  return table ? table->entries() : std::vector<TomlEntry>{};
}

}  // namespace psim
