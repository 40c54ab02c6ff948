// This header checks a list of reflections against the list's own header. docs/data-files.md has the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/material.hpp"
#include "lib/data/reflections.hpp"

namespace psim {

// These parameters give a list and the unit of its |F|^2.
struct ListParameters {
  std::string_view file, barns;
};

struct CheckedList {
  double barns_per_f2 = 1;
  // If the rows contradict the header, this has the cell and reflections of the header's structure.
  std::optional<ncrystal::Material> replacement;
};

// `volume` is that of the cell to which the lines belong, or 0 if it is unknown. `fault` is a contradiction
// that the caller has found. A list that contradicts its header, and cannot be replaced, is refused.
CheckedList check_list(const Arguments& arguments, const ListParameters& parameters,
                       const MaterialHeader& header, std::span<const PowderLine> lines, double volume,
                       std::string fault = "");

// Tells the user how the list that `parameter` names contradicts its header, and what psim does about it.
void report_corrected_list(const Arguments& arguments, std::string_view parameter, std::string_view fault,
                           std::string_view remedy);

// Without a `multiplicity`, a header may still show that a cell holds several formula units, by its density
// and molar mass. Its cross-sections then become those of the cell. `volume` serves if the header has none.
void count_formula_units(const Arguments& arguments, MaterialHeader& header, double volume);

}  // namespace psim
