#pragma once

#include <optional>
#include <vector>

#include "lib/instrument/instrument.hpp"
#include "lib/instrument/run_options.hpp"

namespace psim {

// This maps the unit cube to the values of the free parameters.
class Bounds {
 public:
  // Takes every name=low:high out of `assignments`. Throws an InputError if one is faulty.
  Bounds(const Instrument& instrument, std::vector<Assignment>& assignments);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  std::vector<script::Value> values_at(const std::vector<double>& place) const;
  std::vector<double> place_of(const std::vector<script::Value>& values) const;
  // Returns, for each parameter, how far apart its whole numbers are in the cube, or 0 if it is real.
  std::vector<double> steps() const;
  bool contain(const std::vector<script::Value>& values) const;
  // Returns the place of the instrument's defaults, if they all lie within the bounds.
  std::optional<std::vector<double>> place_of_defaults() const;

 private:
  std::vector<Parameter> parameters_;  // Their min and max are the bounds.
};

}  // namespace psim
