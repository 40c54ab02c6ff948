#pragma once

#include <string>
#include <vector>

#include "lib/script/source.hpp"

namespace psim {

inline constexpr std::size_t kMostPoints = 1000000;

struct SweptParameter {
  std::string name, unit;
  std::vector<script::Value> values;

  bool operator==(const SweptParameter&) const = default;
};

// A sweep is the points at which an instrument is run: the rows of a table, or a grid numbered with the last
// parameter varying fastest. A plain run is the sweep of no parameters, which has one point.
struct Sweep {
  std::vector<SweptParameter> parameters;
  bool is_table = false;

  bool operator==(const Sweep&) const = default;

  bool is_plain_run() const { return parameters.empty(); }
  std::vector<std::size_t> shape() const;
  std::size_t size() const;
  // Returns null if the parameter is not swept.
  const SweptParameter* find(const std::string& name) const;
  // Returns one value for each parameter.
  std::vector<script::Value> values_at(std::size_t point) const;
  // Returns a text such as "point 7 (m=2, length=30)".
  std::string label(std::size_t point) const;
};

// Writes a value as name=value takes it: numbers read back exactly, and text has no quotes.
std::string plain_text(const script::Value& value);

}  // namespace psim
