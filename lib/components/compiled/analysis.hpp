// This is what the text of a .comp file shows about its type.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lib/components/compiled/c_text.hpp"
#include "lib/components/component_type.hpp"

namespace psim::compiled {

struct Analysis {
  explicit Analysis(Definition source);

  Definition definition;

  // An item of DECLARE keeps the place of its first line.
  std::vector<std::pair<Item, Location>> declarations;
  std::set<std::string> variables;  // These are the parameters, and the variables of DECLARE.
  std::vector<Use> trace_uses;      // TRACE uses them so.

  std::set<std::string> trace_locals;  // TRACE declares these outside all braces, where an EXTEND sees them.

  Role role = Role::kOther;
  unsigned traits = 0;
  bool starts_at_z0 = false;
  bool adds_phases = false;  // The type is a monitor that reads a photon's phase.

  // Each of these says why the type's rays may depend on one another, or is empty. A pilot run finds most
  // such cases, but not those that take many rays to show. The second holds only if no pilot ray reaches the
  // type.
  std::string carried_state, suspected_state;

  bool has_local_of(const script::Source& extend) const;

  // Returns "double" or "int" if the variable is a plain number of that type, and otherwise "".
  std::string scalar_type_of(const std::string& variable) const;
};

// Says which variable adds up over the rays and is tested too, or returns "".
std::string tested_counter_among(const std::vector<Use>& uses);

// McStas has these names for the fields of a ray.
std::set<std::string> ray_variables(Particle particle);

}  // namespace psim::compiled
