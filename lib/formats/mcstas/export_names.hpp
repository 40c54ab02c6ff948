// This translates the names of an instrument into those that McStas gets.
//
// McStas makes one C file of an instrument, its own library and all the components, so a global there could
// clash with any of thousands of names. Every global therefore gains a final `_`. Functions and EXTEND cannot
// see McStas's parameters, so those that scripts use are copied to such globals.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "lib/components/component_type.hpp"
#include "lib/formats/mcstas/export_setup.hpp"
#include "lib/instrument/instrument.hpp"

namespace psim::exporter {

// A Place says where in the instrument a text stands.
struct Place {
  bool sees_ray = false;
  const ComponentType* extended = nullptr;  // The text sees this type's parameters and outputs.
  std::optional<int> copy;                  // This is the value of `i`.
  std::function<std::string(const std::string&)> component;  // This gives a component's name in McStas.
};

class Names {
 public:
  // Warns of each name on the command line or in the output that must change.
  Names(const Instrument& instrument, Declared by_setup);

  const Declared& by_setup() const { return by_setup_; }

  const std::string& parameter(const std::string& name) const { return parameters_.at(name); }
  // Returns nothing for a parameter that needs no copy.
  std::optional<std::string> global(const std::string& name) const;
  // A name that is not a uservar's is returned as it is.
  std::string uservar(const std::string& name) const;

  Words translated(const Words& words, const Place& place) const;
  Words translated(const script::Source& source, const Place& place) const;

 private:
  std::string unused(std::string name);
  std::string shared(const std::string& name) const;
  std::string local(const std::string& name, const Place& place) const;
  std::string parameter_query(const std::string& name) const;
  std::string translated_name(const std::string& name, const Place& place) const;

  Declared by_setup_;
  bool from_mcstas_;
  Particle particle_;
  std::set<std::string> taken_;
  std::map<std::string, std::string> parameters_, globals_, uservars_;
};

// Returns whether the name is a word of McStas's grammar, in any letter case.
bool is_mcstas_keyword(const std::string& name);

// McStas has a compiler flag in place of this parameter.
bool is_ess_pulse(std::string_view type, const std::string& parameter);

// Returns null if the type is null, or has no such parameter.
const ParameterType* parameter_of(const ComponentType* type, const std::string& name);

}  // namespace psim::exporter
