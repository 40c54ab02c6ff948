#include "lib/data/crystal_structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "lib/data/cif_symmetry.hpp"
#include "lib/data/gemmi/elements.hpp"
#include "lib/data/structure_block.hpp"

namespace psim {
namespace {

constexpr const char* kAnisotropicLabel = "_atom_site_aniso_label";
constexpr std::size_t kMostOperations = 2000;  // A space group has up to 192.
constexpr std::size_t kMostAtomImages = 1000000;
constexpr double kBPerU = 8 * kernel::kPi * kernel::kPi;

// Files round 1/3 to as few as three places.
bool is_same_place(const Vector& a, const Vector& b) {
  const auto is_whole = [](double x) { return std::abs(x - std::round(x)) < 2.5e-3; };
  return is_whole(a.x - b.x) && is_whole(a.y - b.y) && is_whole(a.z - b.z);
}

// Accepts elements up to curium, beyond which no crystal is to be expected.
bool is_element(const std::string& symbol) {
  return atomic_number(symbol) > 0 && atomic_number(symbol) <= 96;
}

bool is_hydrogen(const std::string& symbol) { return atomic_number(symbol) == 1; }

// Returns R beta R^T, the tensor of an atom's image under the rotation R.
DisplacementTensor rotated_tensor(const DisplacementTensor& beta, const SymmetryOperation& operation) {
  DisplacementTensor turned;
  for (std::size_t i = 0; i < 3; ++i) {
    const Vector& row = operation.rows.at(i);
    turned.at(i) = operation.turn({dot(beta[0], row), dot(beta[1], row), dot(beta[2], row)});
  }
  return turned;
}

// Reads the atoms of a block whose cell is known.
class SiteReader {
 public:
  SiteReader(const StructureBlock& block, const CrystalStructure& cell)
      : block_(block), count_(block.rows("_atom_site_fract_x")), formula_(block.formula()) {
    std::array<double, 3> cosines{};
    for (std::size_t i = 0; i < 3; ++i) cosines.at(i) = std::cos(cell.angles.at(i) * kernel::kDegree);
    const auto [u, v, w] = cosines;
    const double unit_volume = std::sqrt(1 - u * u - v * v - w * w + 2 * u * v * w);
    for (std::size_t i = 0; i < 3; ++i)
      reciprocal_lengths_.at(i) =
          std::sin(cell.angles.at(i) * kernel::kDegree) / (cell.lengths.at(i) * unit_volume);
    match_anisotropic_rows();
  }

  std::vector<AtomSite> sites(const SpaceGroup& group) const {
    if (group.size() > kMostOperations || count_ * group.size() > kMostAtomImages) {
      block_.refuse(
          fmt::format("it has {} symmetry operations for {} sites. The limits are {} operations, "
                      "and {} for the product of the two. Give a list of reflections instead.",
                      group.size(), count_, kMostOperations, kMostAtomImages));
    }
    std::vector<AtomSite> all;
    all.reserve(count_ + 1);
    for (std::size_t row = 0; row < count_; ++row) all.push_back(site(row, group));
    return all;
  }

  // Returns whether the sites have the multiplicities that the file states, or else the atoms of its formula.
  bool is_confirmed(const std::vector<AtomSite>& sites) const {
    if (stated_multiplicity(0)) {
      for (std::size_t row = 0; row < count_; ++row) {
        const auto found = static_cast<double>(sites[row].positions.size());
        if (found > 0 && stated_multiplicity(row).value_or(found) != found) return false;
      }
      return true;
    }
    const double units = block_.number_if_known("_cell_formula_units_z").value_or(0);
    return std::abs(formula_units(sites) - units) < 0.05 * units;
  }

  // Returns the hydrogen that has no site: it is attached to other atoms, or only the formula has it.
  AtomSite missing_hydrogen(const std::vector<AtomSite>& sites) const {
    double attached = 0, with_site = 0, by_formula = 0;
    for (std::size_t row = 0; row < count_; ++row) {
      attached += sites[row].atoms * block_.number_if_known("_atom_site_attached_hydrogens", row).value_or(0);
      if (is_hydrogen(sites[row].element)) with_site += sites[row].atoms;
    }
    for (const auto& [element, atoms] : formula_) {
      if (is_hydrogen(element)) by_formula += atoms * formula_units(sites);
    }
    AtomSite hydrogen{formula_.contains("D") && !formula_.contains("H") ? "D" : "H"};
    hydrogen.scattering_length = stated_length(hydrogen.element);
    // A formula's numbers are rounded.
    hydrogen.atoms = std::max(attached, by_formula > 1.05 * with_site ? by_formula - with_site : 0);
    return hydrogen;
  }

 private:
  void match_anisotropic_rows() {
    std::map<std::string, std::size_t> site_rows;
    for (std::size_t row = 0; row < count_; ++row) {
      if (const CifValue* label = block_.find("_atom_site_label", row)) site_rows.emplace(label->text, row);
      // Without labels of their own, the tensors stand in the loop of the sites.
      if (block_.rows(kAnisotropicLabel) == 0) anisotropic_rows_[row] = row;
    }
    for (std::size_t row = 0; row < block_.rows(kAnisotropicLabel); ++row) {
      const CifValue* label = block_.find(kAnisotropicLabel, row);
      if (label == nullptr) continue;
      if (!site_rows.contains(label->text))
        block_.refuse(*label, "has an anisotropic displacement but no site. Use an _atom_site_label.");
      anisotropic_rows_[site_rows.at(label->text)] = row;
    }
  }

  AtomSite site(std::size_t row, const SpaceGroup& group) const {
    const CifValue* type = block_.find("_atom_site_type_symbol", row);
    const CifValue* name = type != nullptr ? type : block_.find("_atom_site_label", row);
    if (name == nullptr)
      block_.refuse(fmt::format("atom {} has no element. Give it an _atom_site_type_symbol.", row + 1));
    AtomSite site = site_of_element_in(name->text, type == nullptr);
    site.scattering_length = stated_length(name->text);
    if (!site.scattering_length) site.scattering_length = stated_length(site.element);
    site.occupancy = block_.number_if_known("_atom_site_occupancy", row).value_or(1);
    if (site.occupancy < 0) block_.refuse(*name, "has a negative occupancy. Give one from 0 to 1.");
    if (is_dummy(row)) {
      // A dummy site that names no element marks a point, such as the centre of a ring.
      if (is_element(site.element))
        site.atoms = site.occupancy * stated_multiplicity(row).value_or(static_cast<double>(group.size()));
      return site;
    }
    const Vector first{block_.number("_atom_site_fract_x", row), block_.number("_atom_site_fract_y", row),
                       block_.number("_atom_site_fract_z", row)};
    const std::optional<DisplacementTensor> beta = tensor(row);
    for (const SymmetryOperation& operation : distinct_operations(group, first)) {
      site.positions.push_back(operation.of(first));
      if (beta) site.tensors.push_back(rotated_tensor(*beta, operation));
    }
    site.atoms = site.occupancy * static_cast<double>(site.positions.size());
    if (!beta) site.displacement = isotropic_displacement(row);
    return site;
  }

  bool is_dummy(std::size_t row) const {
    const CifValue* flag = block_.find("_atom_site_calc_flag", row);
    return (flag != nullptr && (flag->text == "dum" || flag->text == "DUM")) ||
           block_.find_any({"_atom_site_fract_x", "_atom_site_fract_y", "_atom_site_fract_z"}, row) ==
               nullptr;
  }

  std::optional<double> stated_multiplicity(std::size_t row) const {
    const auto value = block_.number_if_known("_atom_site_symmetry_multiplicity", row);
    return value ? value : block_.number_if_known("_atom_site_site_symmetry_multiplicity", row);
  }

  std::optional<double> stated_length(const std::string& type) const {
    for (std::size_t row = 0; row < block_.rows("_atom_type_symbol"); ++row) {
      if (const CifValue* symbol = block_.find("_atom_type_symbol", row);
          symbol != nullptr && symbol->text == type)
        return block_.number_if_known("_atom_type_scat_length_neutron", row);
    }
    return std::nullopt;
  }

  double isotropic_displacement(std::size_t row) const {
    if (const auto u = block_.number_if_known("_atom_site_u_iso_or_equiv", row)) return *u;
    return block_.number_if_known("_atom_site_b_iso_or_equiv", row).value_or(0) / kBPerU;
  }

  // The tensor's element beta_ij is 2 pi^2 a*_i a*_j U_ij.
  std::optional<DisplacementTensor> tensor(std::size_t site_row) const {
    if (!anisotropic_rows_.contains(site_row)) return std::nullopt;
    const std::size_t row = anisotropic_rows_.at(site_row);
    for (const std::string_view form : {"u", "b", "beta"}) {
      if (block_.find(fmt::format("_atom_site_aniso_{}_11", form), row) == nullptr) continue;
      const auto element = [&](std::size_t i, std::size_t j) {
        const std::string tag = fmt::format("_atom_site_aniso_{}_{}{}", form, i + 1, j + 1);
        const double value = i == j ? block_.number(tag, row) : block_.number_if_known(tag, row).value_or(0);
        if (form == "beta") return value;
        return (form == "u" ? kBPerU : 1) * value * reciprocal_lengths_.at(i) * reciprocal_lengths_.at(j) / 4;
      };
      return DisplacementTensor{{{element(0, 0), element(0, 1), element(0, 2)},
                                 {element(0, 1), element(1, 1), element(1, 2)},
                                 {element(0, 2), element(1, 2), element(2, 2)}}};
    }
    return std::nullopt;
  }

  // Counts the formula units in the cell by the atoms other than hydrogen. Returns 0 without a formula.
  double formula_units(const std::vector<AtomSite>& sites) const {
    double in_cell = 0, in_formula = 0;
    for (const AtomSite& site : sites) in_cell += is_hydrogen(site.element) ? 0 : site.atoms;
    for (const auto& [element, atoms] : formula_) in_formula += is_hydrogen(element) ? 0 : atoms;
    return in_formula > 0 ? in_cell / in_formula : 0;
  }

  const StructureBlock& block_;
  std::size_t count_;
  std::map<std::string, double> formula_;
  std::array<double, 3> reciprocal_lengths_{};           // These lack the factor 2 pi.
  std::map<std::size_t, std::size_t> anisotropic_rows_;  // The key is the row of the site.
};

void find_shared_places(const StructureBlock& block, std::vector<AtomSite>& sites) {
  // A refinement may fill a site somewhat beyond 1.
  constexpr double kMostOccupancy = 1.5;
  std::vector<double> filled(sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i) {
    AtomSite& site = sites[i];
    site.place = i;
    if (site.positions.empty()) continue;
    const auto is_here = [&](const Vector& position) { return is_same_place(position, site.positions[0]); };
    for (std::size_t j = 0; j < i && site.place == i; ++j) {
      if (std::ranges::any_of(sites[j].positions, is_here)) site.place = sites[j].place;
    }
    filled[site.place] += site.occupancy;
    if (filled[site.place] > kMostOccupancy) {
      block.refuse(
          fmt::format("with atom {}, the occupancies of one place add up to {:.3g}. List only one "
                      "of the atoms that symmetry relates, and give shared sites their occupancies.",
                      i + 1, filled[site.place]));
    }
  }
}

}  // namespace

SpaceGroup distinct_operations(const SpaceGroup& group, const Vector& point) {
  SpaceGroup distinct;
  std::vector<Vector> images;
  for (const SymmetryOperation& operation : group) {
    const Vector image = operation.of(point);
    const auto is_there = [&](const Vector& other) { return is_same_place(image, other); };
    if (std::ranges::any_of(images, is_there)) continue;
    images.push_back(image);
    distinct.push_back(operation);
  }
  return distinct;
}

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

CrystalStructure::CrystalStructure(const DataFile& file) {
  const StructureBlock block(file);
  lengths = {block.number("_cell_length_a"), block.number("_cell_length_b"), block.number("_cell_length_c")};
  const auto angle = [&](const char* tag) { return block.number_if_known(tag).value_or(90); };
  angles = {angle("_cell_angle_alpha"), angle("_cell_angle_beta"), angle("_cell_angle_gamma")};
  const SiteReader reader(block, *this);
  const std::vector<SpaceGroup> groups = possible_space_groups(block, lengths, angles);
  sites = reader.sites(groups[0]);
  if (groups.size() > 1) {
    std::vector<AtomSite> about_second_origin = reader.sites(groups[1]);
    const bool is_second = reader.is_confirmed(about_second_origin);
    if (is_second == reader.is_confirmed(sites)) {
      block.refuse(
          "its space group has two choices of origin, and nothing says which. End the group's name in ':1' "
          "or ':2'.");
    }
    if (is_second) sites = std::move(about_second_origin);
  }
  if (AtomSite hydrogen = reader.missing_hydrogen(sites); hydrogen.atoms > 0)
    sites.push_back(std::move(hydrogen));
  find_shared_places(block, sites);
}

}  // namespace psim
