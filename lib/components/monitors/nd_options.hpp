// Monitor_nD's `options` text, understood. docs/components/monitors.md describes the language.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/components/monitors/nd_variables.hpp"

namespace psim::nd {

enum class Shape { kSquare, kDisk, kSphere, kCylinder, kBanana, kBox, kPrevious, kMesh };

struct VariableRequest {
  const VariableType* type = nullptr;
  bool absolute = false, logarithmic = false, automatic = false;
  std::optional<double> low, high, bins;
};

struct Options {
  std::vector<VariableRequest> variables;
  std::optional<VariableRequest> signal;  // none for the intensity
  std::optional<Shape> shape;
  bool incoming = false;
  bool list = false, multiple = false, borders = false;
  bool absorb = false, parallel = false;
  bool capture = false, per_cm2 = false;
  bool mantid = false;  // a mesh's polygons are the pixels
  double pressure = 0;  // bar, of helium-3

  // All the rest is read as though these were not there.
  std::vector<std::string> unknown_words;
  std::vector<std::string> errors;  // sentences, with the remedy
  std::vector<std::string> warnings;
  std::vector<std::string> differences;  // how McStas misreads the text, each as a predicate
};

Options parse_options(std::string_view text);

// Every word of the language, for spelling suggestions.
std::vector<std::string> vocabulary();

}  // namespace psim::nd
