#pragma once

#include <optional>
#include <vector>

#include "lib/instrument/instrument.hpp"
#include "lib/instrument/run_options.hpp"

namespace psim {

// The parameters that are free, as a map from the unit cube.
class Bounds {
 public:
  // Takes every name=low:high out of `assignments`. Faults are InputErrors.
  Bounds(const Instrument& instrument, std::vector<Assignment>& assignments);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  std::vector<script::Value> values_at(const std::vector<double>& place) const;
  bool contain(const std::vector<script::Value>& values) const;
  // The instrument's defaults, if all lie within.
  std::optional<std::vector<double>> place_of_defaults() const;

 private:
  std::vector<Parameter> parameters_;  // with the bounds as min and max
};

}  // namespace psim
