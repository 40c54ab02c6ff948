// A Unit is all the C of one instrument that psim compiles. It holds no value that a parameter can change.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lib/components/compiled/analysis.hpp"
#include "lib/instrument/instrument.hpp"
#include "lib/script/uservars.hpp"

namespace psim::compiled {

// The components of one class share their code. They have one type, and equal macros.
struct Class {
  const ComponentType* type;
  // A built-in type has no analysis in the catalogue, so this one holds only its parameters.
  std::shared_ptr<const Analysis> analysis;
  std::map<std::string, std::string> macros;  // These DEFINITION PARAMETERS are constants of the code.
  std::string name;                           // The class's struct is called _class_NAME.
  int number = 0;
};

// This is a piece of the instrument's own C, which sees the variables of one component.
struct OwnCode {
  enum class Kind { kExpression, kCondition, kExtend };

  Kind kind;
  int component;
  script::Source source;
};

struct Unit {
  struct Component {
    std::string name;
    int class_number;
  };

  Particle particle = Particle::kNeutron;
  std::vector<Class> classes;
  std::vector<Component> components;
  std::vector<Parameter> parameters;
  std::vector<script::UservarInC> uservars;
  Code dependencies;

  // These are empty unless the instrument's own C is compiled too.
  Code libraries, declarations, setup, finally;
  std::vector<OwnCode> own_code;

  void add(const std::string& name, const ComponentType& type,
           std::map<std::string, std::string> macros = {});
  const Class& class_of(int component) const { return classes[components[component].class_number]; }

  Code code() const;
  // Returns every name that the code of the types and of the instrument has.
  std::set<std::string> names() const;
};

// Returns a component whose script tests a variable that adds up over the rays, and says so.
std::optional<std::pair<int, std::string>> tested_counter_in(const Unit& unit);

// Returns the C of all the unit, for the CPU.
std::string host_source(const Unit& unit);

// Returns the C of one class, which ends with the function psim_trace_NUMBER.
std::string device_source(const Unit& unit, const Class& one);

}  // namespace psim::compiled
