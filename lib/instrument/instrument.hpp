// An instrument as its author wrote it: nothing is evaluated, and no component type is looked up.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "lib/script/source.hpp"

namespace psim {

// One value in a file.
struct Setting {
  enum class Form {
    kNumber,
    kQuoted,      // an expression where a number is expected, and itself where a string is
    kExpression,  // computed in either case
  };
  Form form = Form::kNumber;
  double number = 0;
  script::Source source;  // the text of the other two forms; the location of all three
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

// "previous", "absolute" or the name of an earlier component.
struct Reference {
  std::string name = "previous";
  Location where;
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
  std::optional<JumpSpec> jump;
  bool on_cpu = false;
  std::vector<NamedSetting> parameters;  // the type's own, less any trailing `_`
};

// An entry of [run], as it would be typed on the command line.
struct RunSetting {
  std::string option, value;
  Location where;
};

struct SourceFile {
  std::string path, media_type, text;
};

struct Instrument {
  std::string name, description;
  bool gravity = false;
  std::vector<script::Source> uservars;
  std::optional<script::Source> setup;
  std::vector<Parameter> parameters;
  std::vector<NamedSetting> variables;
  std::vector<RunSetting> run;
  std::vector<ComponentSpec> components;
  std::vector<SourceFile> sources;        // for provenance; the instrument's own file is the first
  std::vector<std::string> data_folders;  // where it wants data files sought, from its own folder
};

}  // namespace psim
