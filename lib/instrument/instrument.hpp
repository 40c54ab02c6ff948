// An instrument as its author wrote it: nothing is evaluated, and no component type is looked up.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/script/source.hpp"

namespace psim {

class Catalogue;

// One value in a file.
struct Setting {
  enum class Form {
    kNumber,
    kQuoted,      // an expression where a number is expected, and itself where a string is
    kExpression,  // computed in either case
    kList,        // of numbers and expressions
  };
  Form form = Form::kNumber;
  double number = 0;
  script::Source source;  // the text of kQuoted and kExpression; the location of every form
  std::vector<Setting> elements;
};

struct NamedSetting {
  std::string name;
  Setting value;
};

struct Parameter {
  std::string name;
  std::optional<script::Value> default_value;  // without one, the command line must give it
  enum class Type { kDouble, kInt, kString } type = Type::kDouble;
  std::string unit, doc;
  std::optional<double> min, max;
  Location where;
};

// A parameter with the value that it has in one run.
struct ResolvedParameter {
  std::string name, unit;
  script::Value value;
};

// "previous", "absolute" or the name of an earlier component.
struct Reference {
  std::string name = "previous";
  Location where;
  int steps = 1;  // how far "previous" and "next" go
};

struct JumpSpec {
  Reference to;  // a component's name, "previous", "myself" or "next"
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
  std::optional<Setting> split;  // a number, an expression, or the quoted word "auto"
  std::optional<script::Source> when, extend;
  std::string group;
  std::vector<JumpSpec> jumps;  // where several apply, the last wins
  bool on_cpu = false;
  std::vector<NamedSetting> parameters;  // the type's own, less any trailing `_`
};

// An entry of [run], as it would be typed on the command line.
struct RunSetting {
  std::string option, value;
  Location where;
};

// Text for other programs, which psim only keeps.
struct Metadata {
  std::string name, type, text;
  std::string component;  // whose it is, if any's
};

struct SourceFile {
  std::string path, media_type, text;
};

struct Instrument {
  std::string name, description;
  bool gravity = false;
  bool mcstas_rules = false;  // let pass what McStas lets pass: see docs/mcstas.md
  std::vector<script::Source> uservars;
  std::vector<script::Source> setup;    // run in turn, before the first ray
  std::vector<script::Source> finally;  // and after the last
  std::vector<Parameter> parameters;
  std::vector<NamedSetting> variables;
  std::vector<RunSetting> run;
  std::vector<ComponentSpec> components;
  std::vector<Metadata> metadata;
  std::vector<SourceFile> sources;        // for provenance; the instrument's own file is the first
  std::vector<std::string> data_folders;  // where it wants data files sought, from its own folder
  // The types that it may name. Without a catalogue it has the built-in ones: see catalogue_of.
  std::shared_ptr<const Catalogue> catalogue;
};

}  // namespace psim
