#include "lib/data/crystal_structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "lib/data/cif.hpp"
#include "lib/data/text.hpp"

namespace psim {
namespace {

constexpr const char* kAnisotropicLabel = "_atom_site_aniso_label";
constexpr std::size_t kMostOperations = 2000;  // a space group has up to 192
constexpr std::size_t kMostAtomImages = 1000000;

// One coordinate of a symmetry operation, such as -x+y+1/2.
struct AffineCoordinate {
  Vector factors{0, 0, 0};
  double shift = 0;

  double of(const Vector& point) const { return dot(factors, point) + shift; }
};
using SymmetryOperation = std::array<AffineCoordinate, 3>;

std::optional<double> parse_fraction(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_number(text);
  const auto top = parse_number(text.substr(0, slash)), bottom = parse_number(text.substr(slash + 1));
  return top && bottom && *bottom != 0 ? std::optional(*top / *bottom) : std::nullopt;
}

std::optional<AffineCoordinate> parse_coordinate(std::string_view text) {
  AffineCoordinate coordinate;
  while (!text.empty()) {
    const double sign = text[0] == '-' ? -1 : 1;
    if (text[0] == '-' || text[0] == '+') text.remove_prefix(1);
    const std::string_view term = text.substr(0, text.find_first_of("+-"));
    text.remove_prefix(term.size());
    if (term == "x" || term == "X") {
      coordinate.factors.x += sign;
    } else if (term == "y" || term == "Y") {
      coordinate.factors.y += sign;
    } else if (term == "z" || term == "Z") {
      coordinate.factors.z += sign;
    } else if (const std::optional<double> shift = parse_fraction(term)) {
      coordinate.shift += sign * *shift;
    } else {
      return std::nullopt;
    }
  }
  return length(coordinate.factors) > 0 ? std::optional(coordinate) : std::nullopt;
}

// Files round 1/3 to as few as three places.
bool is_same_place(const Vector& a, const Vector& b) {
  const auto is_whole = [](double x) { return std::abs(std::remainder(x, 1.0)) < 2.5e-3; };
  return is_whole(a.x - b.x) && is_whole(a.y - b.y) && is_whole(a.z - b.z);
}

// Up to curium, beyond which no crystal is to be expected.
bool is_element(const std::string& symbol) {
  constexpr std::string_view kSymbols =
      " H D He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr"
      " Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb"
      " Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm ";
  return kSymbols.find(' ' + symbol + ' ') != std::string_view::npos;
}

// From a type such as "Fe3+" or "FE", or from a label such as "Fe1", "FE1" or "OW2".
AtomSite site_of_element_in(const std::string& text, bool is_label) {
  const auto letter = [&](std::size_t i) {
    return static_cast<unsigned char>(i < text.size() ? text[i] : ' ');
  };
  const std::string one(1, static_cast<char>(std::toupper(letter(0))));
  if (std::isalpha(letter(1)) == 0) return {one};
  const std::string two = one + static_cast<char>(std::tolower(letter(1)));
  if (!is_label || std::islower(letter(1)) != 0) return {two};
  if (!is_element(two)) return {one};
  return {two, is_element(one) ? one : ""};
}

class StructureBlock {
 public:
  explicit StructureBlock(const DataFile& file) : path_(file.path()) {
    std::vector<CifBlock> blocks = read_cif_blocks(file);
    std::erase_if(blocks, [](const CifBlock& block) { return !block.contains("_atom_site_fract_x"); });
    if (blocks.size() != 1) {
      throw InputError(
          {path_}, fmt::format("it has {} data blocks with _atom_site_fract_x. Give it one.", blocks.size()));
    }
    block_ = std::move(blocks[0]);
    for (std::size_t row = 0; row < rows(kAnisotropicLabel); ++row) {
      if (const CifValue* label = find(kAnisotropicLabel, row)) anisotropic_rows_.emplace(label->text, row);
    }
  }

  double number(const std::string& tag, std::size_t row = 0) const {
    const std::optional<double> value = number_if_known(tag, row);
    if (!value) throw InputError({path_}, fmt::format("it lacks a value of {}. Add that.", tag));
    return *value;
  }

  // Without its uncertainty, as in 5.5367(1).
  std::optional<double> number_if_known(const std::string& tag, std::size_t row = 0) const {
    const CifValue* value = find(tag, row);
    if (value == nullptr) return std::nullopt;
    const std::optional<double> parsed = parse_fraction(value->text.substr(0, value->text.find('(')));
    if (!parsed) refuse(*value, fmt::format("is no number, as {} must be.", tag));
    return parsed;
  }

  std::vector<AtomSite> sites() const {
    const std::vector<SymmetryOperation> operations = symmetry();
    const std::size_t count = rows("_atom_site_fract_x");
    if (operations.size() > kMostOperations || count * operations.size() > kMostAtomImages) {
      throw InputError(
          {path_}, fmt::format("it has {} symmetry operations for {} sites. The limits are {} operations, "
                               "and {} for the product of the two. Give a list of reflections instead.",
                               operations.size(), count, kMostOperations, kMostAtomImages));
    }
    std::vector<AtomSite> all(count);
    for (std::size_t row = 0; row < all.size(); ++row) {
      AtomSite& site = all[row];
      site = site_of_element(row);
      site.occupancy = number_if_known("_atom_site_occupancy", row).value_or(1);
      site.displacement = displacement(row);
      const Vector first{number("_atom_site_fract_x", row), number("_atom_site_fract_y", row),
                         number("_atom_site_fract_z", row)};
      for (const SymmetryOperation& operation : operations) {
        const Vector image{operation[0].of(first), operation[1].of(first), operation[2].of(first)};
        const auto is_there = [&](const Vector& other) { return is_same_place(image, other); };
        if (std::none_of(site.positions.begin(), site.positions.end(), is_there))
          site.positions.push_back(image);
      }
    }
    return all;
  }

 private:
  std::size_t rows(const std::string& tag) const { return block_.contains(tag) ? block_.at(tag).size() : 0; }

  const CifValue* find(const std::string& tag, std::size_t row) const {
    return row < rows(tag) && block_.at(tag)[row].is_known() ? &block_.at(tag)[row] : nullptr;
  }

  [[noreturn]] void refuse(const CifValue& value, std::string_view reason) const {
    throw InputError({path_, value.line}, fmt::format("{} {}", quoted_word(value.text), reason));
  }

  AtomSite site_of_element(std::size_t row) const {
    if (const CifValue* type = find("_atom_site_type_symbol", row))
      return site_of_element_in(type->text, false);
    if (const CifValue* label = find("_atom_site_label", row)) return site_of_element_in(label->text, true);
    throw InputError({path_},
                     fmt::format("atom {} has no element. Give it an _atom_site_type_symbol.", row + 1));
  }

  // An anisotropic one counts with the mean of its diagonal.
  double displacement(std::size_t row) const {
    const CifValue* label = find("_atom_site_label", row);
    for (const auto& [letter, factor] : {std::pair{'u', 1.0}, {'b', 1 / (8 * kernel::kPi * kernel::kPi)}}) {
      if (const auto value = number_if_known(fmt::format("_atom_site_{}_iso_or_equiv", letter), row))
        return *value * factor;
      const std::string stem = fmt::format("_atom_site_aniso_{}_", letter);
      if (label == nullptr || !anisotropic_rows_.contains(label->text)) continue;
      if (const std::size_t i = anisotropic_rows_.at(label->text); find(stem + "11", i) != nullptr)
        return (number(stem + "11", i) + number(stem + "22", i) + number(stem + "33", i)) / 3 * factor;
    }
    return 0;
  }

  SymmetryOperation operation_in(const CifValue& value) const {
    std::string text = value.text;
    std::erase(text, ' ');
    SymmetryOperation operation;
    for (AffineCoordinate& coordinate : operation) {
      const std::size_t end = &coordinate == &operation.back() ? text.size() : text.find(',');
      const std::optional<AffineCoordinate> parsed = parse_coordinate(text.substr(0, end));
      if (!parsed || end == std::string::npos)
        refuse(value, "is no symmetry operation. Write it like '-x, y+1/2, z'.");
      coordinate = *parsed;
      text.erase(0, end + 1);
    }
    return operation;
  }

  std::vector<SymmetryOperation> symmetry() const {
    for (const char* tag : {"_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"}) {
      std::vector<SymmetryOperation> operations(rows(tag));
      for (std::size_t i = 0; i < operations.size(); ++i) operations[i] = operation_in(block_.at(tag)[i]);
      if (!operations.empty()) return operations;
    }
    throw InputError(
        {path_},
        "it lists no symmetry operations, and psim has no table of space groups. Add a loop of "
        "_space_group_symop_operation_xyz, or convert the file with NCrystal's ncrystal_cif2ncmat.");
  }

  std::string path_;
  CifBlock block_;
  std::map<std::string, std::size_t> anisotropic_rows_;  // by label
};

}  // namespace

CrystalStructure::CrystalStructure(const DataFile& file) {
  const StructureBlock block(file);
  lengths = {block.number("_cell_length_a"), block.number("_cell_length_b"), block.number("_cell_length_c")};
  const auto angle = [&](const char* tag) { return block.number_if_known(tag).value_or(90); };
  angles = {angle("_cell_angle_alpha"), angle("_cell_angle_beta"), angle("_cell_angle_gamma")};
  sites = block.sites();
}

}  // namespace psim
