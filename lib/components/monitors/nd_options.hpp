// This header parses Monitor_nD's `options`. docs/components/monitors.md describes the language.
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
  std::optional<VariableRequest> signal;  // Without one, the monitor records the intensity.
  std::optional<Shape> shape;
  bool incoming = false;
  bool list = false, multiple = false, borders = false;
  bool absorb = false, parallel = false;
  bool capture = false, per_cm2 = false;
  std::string file;     // This names the file in McStas's formats.
  bool mantid = false;  // A mesh's polygons are the pixels.
  double pressure = 0;  // The pressure of helium-3 is in bar.

  // The rest of the text is read as though these words were not there.
  std::vector<std::string> unknown_words;
  std::vector<std::string> errors;  // Each error is a sentence, with the remedy.
  std::vector<std::string> warnings;
  std::vector<std::string> differences;  // Each predicate says how McStas misreads the text.
};

Options parse_options(std::string_view text, Particle particle = Particle::kNeutron);

// Returns every word of the language, for spelling suggestions.
std::vector<std::string> vocabulary(Particle particle = Particle::kNeutron);

}  // namespace psim::nd
