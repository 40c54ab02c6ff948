// A Definition is a component type as its .comp file gives it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/base/particle.hpp"
#include "lib/script/source.hpp"

namespace psim::compiled {

// A section's C comes in pieces, since each included file keeps its own name and lines.
using Code = std::vector<script::Source>;

// An untyped parameter is one of McStas 2's DEFINITION PARAMETERS, and takes whatever it is given.
enum class CType { kDouble, kInt, kString, kVector, kUntyped };

struct ParameterDefinition {
  std::string name;
  CType type = CType::kDouble;
  std::optional<std::string> default_text;  // The text is C.
  bool is_definition = false;
  std::string unit{}, doc{};
};

struct Definition {
  std::string name, summary;
  Location where;
  std::vector<ParameterDefinition> parameters;
  Code share, uservars, declare, initialize, trace, save, finally, display;
  Code dependencies;  // Each piece holds the compiler flags of one DEPENDENCY.
  bool is_noacc = false;
  Particle particle = Particle::kNeutron;
};

}  // namespace psim::compiled
