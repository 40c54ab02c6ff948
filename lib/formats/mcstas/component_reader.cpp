#include "lib/formats/mcstas/component_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "lib/base/limits.hpp"
#include "lib/formats/mcstas/block_text.hpp"
#include "lib/formats/mcstas/code_block.hpp"
#include "lib/script/library.hpp"

namespace psim::mcstas {
namespace {

constexpr std::size_t kMostCopiedMegabytes = 512;

bool is_any_of(const Word& word, std::initializer_list<std::string_view> keywords) {
  return std::ranges::any_of(keywords, [&](std::string_view keyword) { return word.is(keyword); });
}

bool starts_component(const Word& word) {
  return is_any_of(word, {"COMPONENT", "SPLIT", "REMOVABLE", "CPU"});
}

bool ends_expression(const Word& word) {
  return starts_component(word) ||
         is_any_of(word, {",", ")", "}", "AT", "ROTATED", "RELATIVE", "GROUP", "EXTEND", "JUMP", "METADATA",
                          "SEARCH", "DEFINE", "SAVE", "FINALLY", "END"});
}

script::Source joined(const std::vector<Word>& expression) {
  script::Source source{"", expression[0].where};
  for (const Word& word : expression)
    source.text += (word.follows_space && !source.text.empty() ? " " : "") + word.text;
  return source;
}

// Reads a plain decimal number. Octal, hexadecimal and suffixes are left to the script language.
std::optional<double> as_number(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits.find_first_of("0123456789.") != 0) return std::nullopt;
  if (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') return std::nullopt;
  double number = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), number);
  return parsed.ec == std::errc() && parsed.ptr == text.end() ? std::optional(number) : std::nullopt;
}

std::size_t bytes_in(const script::Source& source) {
  return sizeof(NamedSetting) + source.text.size() + source.where.file.size() + source.where.component.size();
}

// Estimates the memory that a copy takes.
std::size_t bytes_in(const ComponentSpec& spec) {
  std::size_t bytes = bytes_in(spec.when.value_or(script::Source{}));
  for (const NamedSetting& parameter : spec.parameters) {
    bytes += bytes_in(parameter.value.source);
    for (const Setting& element : parameter.value.elements) bytes += bytes_in(element.source);
  }
  for (const JumpSpec& jump : spec.jumps) bytes += bytes_in(jump.when ? *jump.when : jump.iterate->source);
  return bytes;
}

// Makes the messages about a copy's settings name the copy.
void relabel_settings(ComponentSpec& spec) {
  for (NamedSetting& parameter : spec.parameters) parameter.value.source.where.component = spec.name;
  if (spec.when) spec.when->where.component = spec.name;
}

}  // namespace

bool ComponentReader::at_component() { return starts_component(words_.peek()); }

void ComponentReader::read_component(bool is_included) {
  ComponentSpec spec;
  ++count_;
  bool is_removable = false;
  while (!words_.at("COMPONENT")) {
    if (!at_component()) words_.fail_expecting("COMPONENT", {"COMPONENT"});
    const Word prefix = words_.take();
    is_removable = is_removable || prefix.is("REMOVABLE");
    spec.on_cpu = spec.on_cpu || prefix.is("CPU");
    if (prefix.is("SPLIT"))
      spec.split =
          at_component() ? Setting{Setting::Form::kNumber, kBareSplit, {"", prefix.where}} : read_setting();
  }
  spec.where = words_.take().where;
  if (count_ > kMostComponents)
    throw InputError(spec.where,
                     fmt::format("an instrument may have {} components. Use fewer.", kMostComponents));
  spec.name = spec.where.component = name_ = read_name();
  if (spec.split) spec.split->source.where.component = name_;
  words_.set_component(name_);
  words_.expect("=");
  read_type(spec);
  read_arguments(spec);
  if (words_.accept("WHEN")) spec.when = read_condition();
  read_placement(spec);
  if (words_.accept("GROUP")) {
    spec.group = read_group();
  } else if (!spec.group.empty()) {
    warn(spec.where, fmt::format("this copy joins the GROUP {0} of its original. McStas 3.7 ends the group "
                                 "before it, and so gives another result. Write GROUP {0} here.",
                                 spec.group));
  }
  read_extend(spec);
  if (words_.at("JUMP")) spec.jumps.clear();
  while (words_.accept("JUMP")) spec.jumps.push_back(read_jump());
  while (words_.accept("METADATA")) read_metadata(name_);
  words_.set_component("");
  if (is_removable && is_included) {
    removed_[name_] = std::move(spec);
  } else {
    indices_.emplace(name_, instrument_.components.size());
    instrument_.components.push_back(std::move(spec));
  }
}

std::string ComponentReader::read_name() {
  const Word word = words_.expect(Word::kName, "the component's name");
  if (is_any_of(word, {"PREVIOUS", "NEXT", "ABSOLUTE"})) {
    throw InputError(word.where, fmt::format("'{}' is a keyword, and cannot name a component.", word.text));
  }
  if (!word.is("COPY") && !word.is("MYSELF")) return word.text;
  std::string stem = "Comp";
  if (word.is("COPY") && words_.accept("(")) {
    stem = words_.expect(Word::kName, "a name").text;
    words_.expect(")");
  }
  return fmt::format("{}_{}", stem, count_);
}

// A label in quotes may hold anything, but a group's name is an identifier.
std::string ComponentReader::read_group() {
  const std::string label = words_.expect_label("the group's name");
  std::string& name = groups_[label];
  if (name.empty() && !label.empty()) {
    name = std::isdigit(static_cast<unsigned char>(label[0])) != 0 ? "group_" + label : label;
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    while (!group_names_.insert(name).second) name += '_';
  }
  return name;
}

// A copy has its original's parameters, WHEN, GROUP and JUMP.
void ComponentReader::read_type(ComponentSpec& spec) {
  const Word type = words_.expect(Word::kName, "a component type");
  spec.type_where = type.where;
  if (!type.is("COPY")) {
    spec.type = type.text;
    return;
  }
  words_.expect("(");
  const ComponentSpec& copied = original(read_reference());
  words_.expect(")");
  if ((copied_bytes_ += bytes_in(copied)) > kMostCopiedMegabytes * kMegabyte) {
    throw InputError(
        type.where,
        fmt::format("the copies up to here take more than {} MB. Make fewer, or copy a shorter component.",
                    kMostCopiedMegabytes));
  }
  spec.type = copied.type;
  spec.parameters = copied.parameters;
  spec.when = copied.when;
  spec.group = copied.group;
  spec.extend = copied.extend;
  spec.jumps = copied.jumps;
  relabel_settings(spec);
}

const ComponentSpec& ComponentReader::original(const Reference& reference) const {
  const std::vector<ComponentSpec>& earlier = instrument_.components;
  if (reference.name == "previous" && reference.steps <= std::ssize(earlier))
    return earlier.end()[-reference.steps];
  if (const auto found = indices_.find(reference.name); found != indices_.end())
    return earlier[found->second];
  if (const auto removed = removed_.find(reference.name); removed != removed_.end()) return removed->second;
  std::vector<std::string> names;
  names.reserve(earlier.size());
  for (const ComponentSpec& spec : earlier) names.push_back(spec.name);
  throw InputError(reference.where, fmt::format("no component '{}' comes before. Name an earlier one.{}",
                                                reference.name, did_you_mean(reference.name, names)));
}

void ComponentReader::read_arguments(ComponentSpec& spec) {
  if (!words_.accept("(")) return;
  std::set<std::string> given;
  std::vector<NamedSetting> own;
  while (!words_.accept(")")) {
    const Word name = words_.expect(Word::kName, "a parameter's name");
    words_.expect("=");
    Setting value{Setting::Form::kList, 0, {"", name.where}};
    if (words_.accept("{")) {
      do {
        value.elements.push_back(read_setting());
      } while (words_.accept(",") && !words_.at("}"));
      words_.expect("}");
    } else {
      value = read_setting();
    }
    if (given.insert(name.text).second) {
      own.push_back({name.text, std::move(value)});
    } else {
      warn(name.where, fmt::format("'{}' is given twice. As in McStas, the first value counts.", name.text));
    }
    if (!words_.at(")") && !words_.accept(",")) words_.fail_expecting("',' or ')'");
  }
  std::erase_if(spec.parameters, [&](const NamedSetting& copied) { return given.contains(copied.name); });
  std::move(own.begin(), own.end(), std::back_inserter(spec.parameters));
}

void ComponentReader::read_placement(ComponentSpec& spec) {
  words_.expect("AT");
  spec.at = read_triple();
  spec.relative = read_frame();
  spec.rotated.fill({.source = {"", spec.where}});
  if (!words_.accept("ROTATED")) return;
  spec.rotated = read_triple();
  const Reference frame = read_frame();
  if (frame.name != spec.relative.name || frame.steps != spec.relative.steps) spec.rotated_relative = frame;
}

void ComponentReader::read_extend(ComponentSpec& spec) {
  if (words_.accept("EXTEND")) {
    spec.extend = statements_in(words_.expect_code(), files_);
  } else if (spec.extend) {
    warn(spec.where,
         fmt::format("as in McStas 3.7, this copy does not get the EXTEND of '{}'. Give it its own, "
                     "or an empty one.",
                     spec.extend->where.component));
    spec.extend.reset();
  }
}

JumpSpec ComponentReader::read_jump() {
  JumpSpec jump{read_reference()};
  if (words_.accept("WHEN")) {
    jump.when = read_condition();
  } else if (words_.accept("ITERATE")) {
    jump.iterate = read_setting();
  } else {
    words_.fail_expecting("WHEN or ITERATE", {"WHEN", "ITERATE"});
  }
  return jump;
}

void ComponentReader::read_metadata(const std::string& component) {
  Metadata metadata{.component = component};
  metadata.type = words_.expect_label("the metadata's type");
  metadata.name = words_.expect_label("the metadata's name");
  metadata.text = unescaped_text(words_.expect(Word::kBlock, "%{").text);
  if (metadata.text.starts_with('\n')) metadata.text.erase(0, 1);  // That line end belongs to the %{.
  instrument_.metadata.push_back(std::move(metadata));
}

Reference ComponentReader::read_reference() {
  const Word word = words_.expect(Word::kName, "a component's name");
  if (word.is("MYSELF")) return {"myself", word.where};
  if (word.is("ABSOLUTE")) return {"absolute", word.where};
  if (!word.is("PREVIOUS") && !word.is("NEXT")) return {word.text, word.where};
  Reference reference{word.is("NEXT") ? "next" : "previous", word.where};
  if (words_.accept("(")) {
    const std::string& steps = words_.peek().text;
    const auto parsed = std::from_chars(steps.data(), steps.data() + steps.size(), reference.steps);
    if (parsed.ec != std::errc() || *parsed.ptr != '\0' || reference.steps < 1)
      words_.fail_expecting("a whole number from 1");
    words_.take();
    words_.expect(")");
  }
  return reference;
}

Reference ComponentReader::read_frame() {
  if (!words_.at("ABSOLUTE") && !words_.accept("RELATIVE"))
    words_.fail_expecting("RELATIVE or ABSOLUTE", {"RELATIVE", "ABSOLUTE"});
  return read_reference();
}

std::array<Setting, 3> ComponentReader::read_triple() {
  std::array<Setting, 3> triple;
  for (std::size_t i = 0; i < triple.size(); ++i) {
    words_.expect(i == 0 ? "(" : ",");
    triple[i] = read_setting();
  }
  words_.expect(")");
  return triple;
}

Setting ComponentReader::read_setting() {
  const std::vector<Word> expression = read_expression();
  const Word& first = expression[0];
  if (expression.size() == 1 && first.kind == Word::kString)
    return {Setting::Form::kQuoted, 0, {first.unquoted(), first.where}};
  const script::Source source = joined(expression);
  if (const auto number = as_number(source.text)) return {Setting::Form::kNumber, *number, {"", first.where}};
  return {Setting::Form::kExpression, 0, source};
}

// In a condition, an instrument's parameter hides the ray's variable of the same name.
script::Source ComponentReader::read_condition() {
  std::vector<Word> expression = read_expression();
  for (std::size_t i = 0; i < expression.size(); ++i) {
    std::string& text = expression[i].text;
    const bool is_qualified = (i > 0 && is_any_of(expression[i - 1], {".", "->"})) ||
                              (i > 1 && expression[i - 2].text == "INSTRUMENT_GETPAR");
    if (!is_qualified && parameter_names_.contains(text) &&
        (script::is_ray_name(text, Particle::kNeutron) || script::is_ray_name(text, Particle::kXray)))
      text = fmt::format("INSTRUMENT_GETPAR({})", text);
  }
  return joined(expression);
}

// PREVIOUS and MYSELF become names, which a copy then keeps.
std::vector<Word> ComponentReader::read_expression() {
  std::vector<Word> expression;
  for (int depth = 0; depth > 0 || !ends_expression(words_.peek());) {
    Word word = words_.peek();
    if (word.kind == Word::kEnd || word.kind == Word::kBlock || word.is("COMPONENT")) {
      if (depth == 0) break;
      throw InputError(expression[0].where, "a bracket in this expression is never closed.");
    }
    if (word.is("PREVIOUS") || word.is("MYSELF")) {
      const Reference reference = read_reference();
      word.text = word.is("MYSELF") ? name_ : original(reference).name;
    } else {
      words_.take();
    }
    depth += is_any_of(word, {"(", "["}) ? 1 : is_any_of(word, {")", "]"}) ? -1 : 0;
    expression.push_back(std::move(word));
  }
  if (expression.empty()) words_.fail_expecting("a value");
  return expression;
}

}  // namespace psim::mcstas
