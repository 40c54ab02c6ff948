#include "lib/components/diffraction/list_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/photon.hpp"
#include "lib/components/diffraction/lattice.hpp"
#include "lib/components/diffraction/structure_factors.hpp"
#include "lib/components/diffraction/sum_rule.hpp"
#include "lib/data/gemmi/elements.hpp"
#include "lib/data/list_description.hpp"

namespace psim {
namespace {

// Returns the formula units in a cell from the header's density, or 0 if the header does not say.
double units_by_density(const MaterialHeader& header, double volume) {
  if (header.density <= 0 || header.molar_mass <= 0) return 0;
  return (header.cell_volume > 0 ? header.cell_volume : volume) /
         volume_of_formula_unit(header.density, header.molar_mass);
}

// Returns the formula units in a cell, or 0 if their number is unknown.
double units_in_cell(const MaterialHeader& header, double volume) {
  return header.formula_units > 0 ? header.formula_units : std::round(units_by_density(header, volume));
}

void refuse_contradicting_density(const Arguments& arguments, std::string_view parameter,
                                  const MaterialHeader& header) {
  const double by_density = units_by_density(header, 0), stated = header.formula_units;
  // A powder may be packed loosely.
  if (by_density == 0 || stated <= 0 || (by_density < 1.5 * stated && by_density > 0.4 * stated)) return;
  arguments.refuse(
      parameter, fmt::format("its header has {} formula units in a cell, but its density, weight and Vc make "
                             "{:.2f}. Correct one of them, so that all refer to the same unit.",
                             stated, by_density));
}

// Returns the sum over the cell's atoms of a power of |b|, with b^2 in barn.
double sum_of_lengths(const CrystalStructure& structure, int power) {
  double sum = 0;
  for (const AtomSite& site : structure.sites)
    sum += site.atoms * std::pow(std::abs(coherent_scattering_length(site.element)) / 10, power);
  return sum;
}

// Returns the only structure that has the header's volume and coherent cross-section, or null.
const CrystalStructure* confirmed_structure(const ListDescription& description, const MaterialHeader& header,
                                            double volume) {
  const CrystalStructure* confirmed = nullptr;
  for (const CrystalStructure& structure : description.structures) {
    if (!is_possible_cell(structure)) continue;
    const double own_volume = volume_of(cell_with(structure.lengths, structure.angles));
    if (header.cell_volume > 0 && std::abs(own_volume / header.cell_volume - 1) > 0.05) continue;
    const double barns = std::max(units_in_cell(header, volume), 1.0) * header.coherent;
    if (std::abs(4 * kernel::kPi * sum_of_lengths(structure, 2) - barns) > 0.25 * barns) continue;
    if (confirmed != nullptr) return nullptr;  // Both choices of origin would fit.
    confirmed = &structure;
  }
  return confirmed;
}

// The strengths are values of |F|^2 in the list's own unit.
struct ListStrength {
  double mean = 0;      // The mean is over the reciprocal lattice, by the sum rule's weight.
  double mean_at_rest;  // This mean has no thermal motion, and extends the list to any q.
  double strongest = 0;
  double reflections = 0, q_max = 0;

  ListStrength(std::span<const PowderLine> lines, double volume) {
    double strongest_q = 0;
    for (const PowderLine& line : lines) {
      mean += line.multiplicity * line.f2 * sum_rule_weight(line.q) * std::pow(2 * kernel::kPi, 3) / volume;
      if (line.f2 > 0) reflections += line.multiplicity;
      q_max = std::max(q_max, line.q);
      if (line.f2 <= strongest) continue;
      strongest = line.f2;
      strongest_q = line.q;
    }
    // The mean square displacement shows in how the strongest lines fall off.
    PowderLine outer{};
    for (const PowderLine& line : lines) {
      if (line.q > 1.99 * strongest_q && line.f2 > outer.f2) outer = line;
    }
    const double displacement =
        outer.f2 > 0 ? std::log(strongest / outer.f2) / (outer.q * outer.q - strongest_q * strongest_q) : 0;
    mean_at_rest = mean * std::pow(1 + displacement / kSumRuleArea, 1.5) / sum_rule_weight_below(q_max);
  }
};

// Returns "" if the list is as strong as sigma_coh allows.
std::string fault_in_strength(const ListStrength& list, double barns_per_f2, const MaterialHeader& header,
                              double volume, const CrystalStructure* structure) {
  constexpr double kLeastAtomicVolume = 5;  // Diamond has this many Å³ per atom.
  const double per_unit = header.coherent / (4 * kernel::kPi) / barns_per_f2;
  const double units = units_in_cell(header, volume);
  const double least = per_unit * std::max(units, 1.0);
  const double most = units > 0 ? least : per_unit * std::max(volume / kLeastAtomicVolume, 1.0);
  // Without the atoms, it is uncertain to which formula unit sigma_coh refers.
  if (list.mean > (structure != nullptr ? 2 : 4) * most)
    return fmt::format("its reflections are {:.3g} times as strong as its sigma_coh allows",
                       list.mean / most);
  if (structure != nullptr) {
    const double in_phase = kernel::square(sum_of_lengths(*structure, 1)) / barns_per_f2;
    if (list.strongest > 2 * in_phase) {
      return fmt::format("a reflection is {:.3g} times as strong as all its atoms could make it",
                         list.strongest / in_phase);
    }
  }
  // A list may leave reflections out, so its strongest must be weak too.
  if (list.reflections >= 8 && list.mean_at_rest < 0.3 * least && list.strongest < 2 * least) {
    return fmt::format("its reflections have {:.2g} of the strength that its sigma_coh implies",
                       list.mean_at_rest / least);
  }
  return "";
}

// By Lindemann's rule, the mean square displacement at the melting point is the same share of the square of
// the atoms' spacing in all solids. That matches measurements of Al, Cu, Ge, Pb, Pt and Si to within a third.
double displacement_at_room_temperature(const CrystalStructure& structure, double melting_point) {
  constexpr double kShareAtMelting = 0.005, kRoomTemperature = 293;
  if (melting_point <= 0) return 0;
  const double atomic_volume =
      volume_of(cell_with(structure.lengths, structure.angles)) / sum_of_lengths(structure, 0);
  return kShareAtMelting * std::pow(atomic_volume, 2.0 / 3) * std::min(kRoomTemperature / melting_point, 1.0);
}

// The computed reflections reach as far in q as the list did, within limits.
ncrystal::Material material_of_header(const Arguments& arguments, CrystalStructure structure,
                                      const MaterialHeader& header, double q_max) {
  const double displacement = displacement_at_room_temperature(structure, header.melting_point);
  std::vector<double> lengths;
  for (AtomSite& site : structure.sites) {
    site.displacement = displacement;
    lengths.push_back(coherent_scattering_length(site.element));
  }
  ncrystal::Material material{structure.lengths, structure.angles,
                              volume_of(cell_with(structure.lengths, structure.angles))};
  const double spacing = std::clamp(2 * kernel::kPi / q_max, kLeastSpacing, 2 * kLeastSpacing);
  material.families = reflections_of(
      structure, [&](std::size_t site, double /*q*/) { return lengths[site]; },
      affordable_spacing(arguments, material.cell_volume, spacing));
  return material;
}

std::string_view unit_name(double barns_per_f2) { return barns_per_f2 == 1 ? "barn" : "fm^2"; }

}  // namespace

// A list for X-rays counts electrons. One for neutrons would pass for a very weak one.
static CheckedList check_list_for_photons(const Arguments& arguments, std::string_view parameter,
                                          const MaterialHeader& header, std::span<const PowderLine> lines,
                                          const std::string& fault) {
  if (!fault.empty()) arguments.object_to(parameter, fault + ". Give a CIF file.");
  const double electrons =
      arguments.read<Table>(parameter).header.number("At_number").value_or(0) * header.formula_units;
  const double strongest = lines.empty() ? 0 : std::sqrt(std::ranges::max(lines, {}, &PowderLine::f2).f2);
  if (strongest < 0.15 * electrons) {
    arguments.object_to(
        parameter, fmt::format("its largest |F| is {:.3g} for a cell of {} electrons, so this is a list for "
                               "neutrons. Give a CIF file.",
                               strongest, electrons));
  }
  return {kernel::square(kernel::kElectronRadius) * 1e8};
}

CheckedList check_list(const Arguments& arguments, const ListParameters& parameters,
                       const MaterialHeader& header, std::span<const PowderLine> lines, double volume,
                       std::string fault) {
  if (arguments.has_photons())
    return check_list_for_photons(arguments, parameters.file, header, lines, fault);
  refuse_contradicting_density(arguments, parameters.file, header);
  const auto& description = arguments.read<ListDescription>(parameters.file);
  const double by_parameter = arguments.flag(parameters.barns) ? 1 : 0.01;
  const bool is_given = arguments.given(parameters.barns);
  double unit = is_given ? by_parameter : description.barns_per_f2.value_or(by_parameter);
  const bool is_overruled = unit != description.barns_per_f2.value_or(unit);
  if (is_overruled) {
    arguments.warn(fmt::format(
        "the list says that |F|^2 is in {}, so Bragg scattering is 100 times too {}. Leave {} out.",
        unit_name(*description.barns_per_f2), unit == 1 ? "strong" : "weak", parameters.barns));
  }
  const CrystalStructure* structure = confirmed_structure(description, header, volume);
  const ListStrength strength(lines, volume);
  if (fault.empty() && !is_overruled && header.coherent > 0 && volume > 0) {
    fault = fault_in_strength(strength, unit, header, volume, structure);
    // If nothing names the unit, the strength shows it.
    if (const double other = unit == 1 ? 0.01 : 1;
        !fault.empty() && !is_given && !description.barns_per_f2 &&
        fault_in_strength(strength, other, header, volume, structure).empty()) {
      unit = other;
      fault.clear();
    }
  }
  if (fault.empty()) {
    if (unit != by_parameter) {
      arguments.note_correction("the unit of a list's |F|^2");
      arguments.correct_mcstas(fmt::format("which reads {} in {}, whatever its header says; it is in {}",
                                           arguments.text(parameters.file), unit_name(by_parameter),
                                           unit_name(unit)));
    }
    return {unit};
  }
  if (structure == nullptr) {
    arguments.refuse(
        parameters.file,
        fault + ". Correct the list or its header, or name a CIF file or a material of NCrystal's.");
  }
  report_corrected_list(arguments, parameters.file, fault,
                        "psim computes the reflections from the header's CELL, SPCGRP and ATOM instead");
  return {1, material_of_header(arguments, *structure, header, strength.q_max)};
}

void report_corrected_list(const Arguments& arguments, std::string_view parameter, std::string_view fault,
                           std::string_view remedy) {
  arguments.note_correction("a list that contradicts its header");
  arguments.warn(
      fmt::format("{} contradicts its header: {}. {}{}.", arguments.text(parameter), fault, remedy,
                  arguments.follows_mcstas() ? ", so expect another result than McStas 3.7's" : ""));
}

void count_formula_units(const Arguments& arguments, MaterialHeader& header, double volume) {
  const double units = units_in_cell(header, volume);
  if (header.formula_units > 0 || units < 2 || header.absorption + header.incoherent + header.coherent == 0)
    return;
  arguments.note_correction("the formula units in a list's cell");
  arguments.correct_mcstas("which counts one formula unit in a cell where a header has no multiplicity");
  header.absorption *= units;
  header.incoherent *= units;
  header.coherent *= units;
}

}  // namespace psim
