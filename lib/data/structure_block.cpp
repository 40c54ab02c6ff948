#include "lib/data/structure_block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "lib/data/gemmi/elements.hpp"
#include "lib/data/text.hpp"

namespace psim {
namespace {

std::optional<double> parse_fraction(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_number(text);
  const auto top = parse_number(text.substr(0, slash)), bottom = parse_number(text.substr(slash + 1));
  return top && bottom && *bottom != 0 ? std::optional(*top / *bottom) : std::nullopt;
}

}  // namespace

StructureBlock::StructureBlock(const DataFile& file) : path_(file.path()) {
  std::vector<CifBlock> blocks = read_cif_blocks(file.path(), file.text());
  std::erase_if(blocks, [](const CifBlock& block) { return !block.contains("_atom_site_fract_x"); });
  if (blocks.size() != 1)
    refuse(fmt::format("it has {} data blocks with _atom_site_fract_x. Give it one.", blocks.size()));
  block_ = std::move(blocks[0]);
}

const CifValue* StructureBlock::find(const std::string& tag, std::size_t row) const {
  return row < rows(tag) && block_.at(tag)[row].is_known() ? &block_.at(tag)[row] : nullptr;
}

const CifValue* StructureBlock::find_any(std::initializer_list<const char*> tags, std::size_t row) const {
  for (const char* tag : tags) {
    if (const CifValue* value = find(tag, row)) return value;
  }
  return nullptr;
}

double StructureBlock::number(const std::string& tag, std::size_t row) const {
  const std::optional<double> value = number_if_known(tag, row);
  if (!value) refuse(fmt::format("it lacks a value of {}. Add that.", tag));
  return *value;
}

std::optional<double> StructureBlock::number_if_known(const std::string& tag, std::size_t row) const {
  const CifValue* value = find(tag, row);
  if (value == nullptr) return std::nullopt;
  const std::optional<double> parsed = parse_fraction(value->text.substr(0, value->text.find('(')));
  if (!parsed) refuse(*value, fmt::format("is no number, as {} must be.", tag));
  return parsed;
}

std::map<std::string, double> StructureBlock::formula() const {
  const CifValue* sum = find("_chemical_formula_sum");
  std::istringstream words(sum != nullptr ? sum->text : "");
  std::map<std::string, double> atoms;
  for (std::string word; words >> word;) {
    const std::size_t digit = std::min(word.find_first_of(".0123456789"), word.size());
    const std::string element = word.substr(0, digit);
    const std::optional<double> count = digit == word.size() ? 1 : parse_number(word.substr(digit));
    if (atomic_number(element) == 0 || !count) return {};
    atoms[element] += *count;
  }
  return atoms;
}

void StructureBlock::refuse(std::string_view reason) const { throw InputError({path_}, reason); }

void StructureBlock::refuse(const CifValue& value, std::string_view reason) const {
  throw InputError({path_, value.line}, fmt::format("{} {}", quoted_word(value.text), reason));
}

}  // namespace psim
