// A StructureBlock is the data block of a CIF file that holds the atoms.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "lib/data/files.hpp"
#include "lib/data/gemmi/cif.hpp"

namespace psim {

class StructureBlock {
 public:
  explicit StructureBlock(const DataFile& file);

  std::size_t rows(const std::string& tag) const { return block_.contains(tag) ? block_.at(tag).size() : 0; }
  // These return null if the value is missing or unknown.
  const CifValue* find(const std::string& tag, std::size_t row = 0) const;
  const CifValue* find_any(std::initializer_list<const char*> tags, std::size_t row = 0) const;

  // These drop an uncertainty, as in 5.5367(1).
  double number(const std::string& tag, std::size_t row = 0) const;
  std::optional<double> number_if_known(const std::string& tag, std::size_t row = 0) const;

  // Returns each element's atoms in _chemical_formula_sum, or none if that is missing or is no plain formula.
  std::map<std::string, double> formula() const;

  [[noreturn]] void refuse(std::string_view reason) const;
  [[noreturn]] void refuse(const CifValue& value, std::string_view reason) const;

 private:
  std::string path_;
  CifBlock block_;
};

}  // namespace psim
