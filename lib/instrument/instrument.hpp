// An Instrument is as its author wrote it: nothing is evaluated, and no component type is looked up.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/particle.hpp"
#include "lib/script/source.hpp"

namespace psim {

class Catalogue;

// A Setting is one value in a file.
struct Setting {
  enum class Form {
    kNumber,
    kQuoted,      // The text is an expression where a number is expected, and literal where a string is.
    kExpression,  // The text is evaluated in either case.
    kList,        // The elements are numbers and expressions.
  };
  Form form = Form::kNumber;
  double number = 0;
  script::Source source;  // Every form has a location here, and kQuoted and kExpression also have a text.
  std::vector<Setting> elements;
};

struct NamedSetting {
  std::string name;
  Setting value;
};

struct Parameter {
  std::string name;
  std::optional<script::Value> default_value;  // Without a default, the command line must give the value.
  enum class Type { kDouble, kInt, kString } type = Type::kDouble;
  std::string unit, doc;
  std::optional<double> min, max;
  Location where;
};

// A resolved parameter has the value of one run.
struct ResolvedParameter {
  std::string name, unit;
  script::Value value;
};

// The name is "previous", "absolute" or that of an earlier component.
struct Reference {
  std::string name = "previous";
  Location where;
  int steps = 1;  // "previous" and "next" go this many components.
};

struct JumpSpec {
  Reference to;  // The target is a component's name, "previous", "myself" or "next".
  std::optional<script::Source> when;
  std::optional<Setting> iterate;
};

struct ComponentSpec {
  std::string name, type;
  Location where, type_where;
  std::array<Setting, 3> at, rotated;
  Reference relative;
  std::optional<Reference> rotated_relative;
  std::optional<Setting> repeat;
  std::optional<Setting> split;  // This is a number, an expression, or the quoted word "auto".
  std::optional<script::Source> when, extend;
  std::string group;
  std::vector<JumpSpec> jumps;  // Where several jumps apply, the last wins.
  bool on_cpu = false;
  std::vector<NamedSetting> parameters;  // These are the type's own, less any trailing `_`.
};

// A RunSetting is an entry of [run], as it would be typed on the command line.
struct RunSetting {
  std::string option, value;
  Location where;
};

// Metadata is text for other programs, which psim only keeps.
struct Metadata {
  std::string name, type, text;
  std::string component;  // This names the component that owns the text, if one does.
};

struct SourceFile {
  std::string path, media_type, text;
};

struct Instrument {
  std::string name, description;
  Particle particle = Particle::kNeutron;
  bool states_particle = false;  // If this is false, the types or the header of the file show the particle.
  bool gravity = false;
  bool mcstas_rules = false;  // psim then accepts what McStas accepts: see docs/mcstas.md.
  std::vector<script::Source> uservars;
  std::vector<script::Source> setup;    // These run in turn before the first ray.
  std::vector<script::Source> finally;  // These run after the last ray.
  std::vector<Parameter> parameters;
  std::vector<NamedSetting> variables;
  std::vector<RunSetting> run;
  std::vector<ComponentSpec> components;
  std::vector<Metadata> metadata;
  std::vector<SourceFile> sources;        // These are kept for provenance, the instrument's own file first.
  std::vector<std::string> data_folders;  // These are searched for data, relative to the instrument's folder.
  std::vector<script::Source> dependencies;  // These are flags for the C compiler.
  std::vector<script::Source>
      libraries;                 // The instrument includes these of McStas's, which scripts do without.
  bool may_be_compiled = false;  // A C compiler may then take what the script language cannot.
  // The catalogue has the types that the instrument may name. Null means the built-in ones: see catalogue_of.
  std::shared_ptr<const Catalogue> catalogue;
};

}  // namespace psim
