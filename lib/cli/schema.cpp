#include "lib/cli/schema.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "lib/cli/options.hpp"
#include "lib/cli/report/component_reference.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/data/text.hpp"
#include "lib/instrument/component_keys.hpp"

namespace psim {
namespace {

using Schema = nlohmann::ordered_json;

// These are the kinds of value, which other entries name as their "shape". They are written out wherever they
// are used, since editors show no description that stands beside a "$ref" or an "allOf".
constexpr std::string_view kShapes = R"json({
"name": {"type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_]*$"},
"computable": {"if": {"type": "object"}, "then": {"$ref": "#/definitions/computed"}},
"number": {"type": ["number", "string", "object"], "shape": "computable"},
"value": {"type": ["number", "boolean", "string", "object"], "shape": "computable"},
"text": {"minimum": 0, "maximum": 0, "shape": "number"},
"list": {"type": ["array", "number", "string", "object"], "items": {"shape": "number"}, "shape": "text"},
"triple": {"type": "array", "minItems": 3, "maxItems": 3, "items": {"shape": "number"}}
})json";

// This part of the schema depends on neither the catalogue nor the options.
constexpr std::string_view kFrame = R"json({
"$schema": "http://json-schema.org/draft-07/schema#",
"title": "psim instrument",
"description": "An instrument for psim. `psim check` finds the faults that a schema cannot.",
"type": "object", "required": ["component"], "additionalProperties": false,
"if": {"required": ["instrument"], "properties": {"instrument": {
  "required": ["particle"], "properties": {"particle": {"const": "xray"}}}}},
"then": {"properties": {"component": {"items": {"$ref": "#/definitions/xray_component"}}}},
"else": {"properties": {"component": {"items": {"$ref": "#/definitions/component"}}}},
"properties": {
  "instrument": {"description": "What holds for the whole instrument",
    "type": "object", "additionalProperties": false, "properties": {
    "name": {"description": "Names the run and its output, NAME.nxs. By default the file's name",
             "type": "string", "minLength": 1},
    "description": {"description": "Stored in the output", "type": "string"},
    "particle": {"description": "The kind of the rays, which decides the types of component",
                 "enum": ["neutron", "xray"], "default": "neutron"},
    "dialect": {"description": "\"mcstas\" lets pass what McStas does, as in a converted file",
                "enum": ["psim", "mcstas"], "default": "psim"},
    "gravity": {"description": "9.81 m/s^2 along absolute -y", "type": "boolean", "default": false},
    "uservars": {"description": "Variables that each ray carries: names, or C declarations",
                 "type": "array", "items": {"type": "string"}},
    "setup": {"description": "A script that runs once, before any ray; or a list of them",
              "type": ["string", "array"], "items": {"type": "string"}},
    "dependency": {"description": "Flags for the C compiler, where .comp files are used; or a list of them",
                   "type": ["string", "array"], "items": {"type": "string"}},
    "finally": {"description": "A script that runs after the last ray of a run or point; or a list of them",
                "type": ["string", "array"], "items": {"type": "string"}}}},
  "parameters": {"description": "What the command line may set, as name=value",
    "type": "object", "propertyNames": {"shape": "name"},
    "additionalProperties": {"description": "A parameter's default, or a table that describes it",
      "type": ["number", "string", "object"], "additionalProperties": false, "properties": {
      "default": {"description": "Not an expression. Without it, the command line must give the value",
                  "type": ["number", "string"]},
      "type": {"description": "A number is a double unless this says \"int\"",
               "enum": ["double", "int", "string"]},
      "unit": {"description": "Stored in the output", "type": "string"},
      "doc": {"description": "What the parameter means", "type": "string"},
      "min": {"description": "The least value allowed", "type": "number"},
      "max": {"description": "The greatest value allowed", "type": "number"}}}},
  "variables": {"description": "Numbers and expressions with names. They may use each other, in any order",
    "type": "object", "propertyNames": {"shape": "name"},
    "additionalProperties": {"shape": "number"}},
  "run": {"description": "Options of `psim run`. The command line wins",
    "type": "object", "additionalProperties": false, "properties": {}},
  "component": {"description": "The components, in the order in which rays meet them",
    "type": "array", "minItems": 1},
  "metadata": {"description": "Text for other programs, which is stored in the output",
    "if": {"type": "array"}, "then": {"items": {"$ref": "#/definitions/metadata"}},
    "else": {"$ref": "#/definitions/metadata"}}},
"definitions": {
  "computed": {"required": ["expr"], "additionalProperties": false,
    "properties": {"expr": {"description": "An expression in C", "type": "string"}}},
  "jump": {"type": "object", "required": ["to"], "minProperties": 2, "maxProperties": 2,
    "additionalProperties": false, "properties": {
    "to": {"description": "A component's name, \"previous\", \"myself\", \"next\" or \"next(3)\"",
           "type": "string"},
    "when": {"description": "The ray jumps where this condition holds",
             "shape": "value"},
    "iterate": {"description": "In place of `when`: the number of passes in all, counted for each ray",
                "shape": "number"}}},
  "metadata": {"type": "object", "additionalProperties": false, "properties": {
    "name": {"description": "What the text is called", "type": "string"},
    "type": {"description": "Its format", "type": "string"},
    "text": {"description": "The text itself", "type": "string"},
    "component": {"description": "The component that it belongs to, if any", "type": "string"}}},
  "component": {"type": "object", "required": ["name", "type"], "if": {"required": ["type"]}, "properties": {
    "name": {"description": "Used once in an instrument. It also names a monitor's output",
             "type": "string", "pattern": "^[A-Za-z0-9_]+$",
             "not": {"enum": ["previous", "absolute", "myself", "next"]}},
    "type": {"description": "A type that `psim components` lists, or the name of a .comp file",
             "anyOf": [{"enum": []}, {"type": "string"}]},
    "at": {"description": "[x, y, z] in metres; z is along the beam and y is up",
           "default": [0, 0, 0], "shape": "triple"},
    "relative": {"description": "The frame of `at`: \"previous\", \"previous(2)\", \"absolute\" or a name",
                 "type": "string", "default": "previous"},
    "rotated": {"description": "Degrees about x, then the new y, then the new z",
                "default": [0, 0, 0], "shape": "triple"},
    "rotated_relative": {"description": "The frame of `rotated`; by default that of `at`", "type": "string"},
    "repeat": {"description": "That many instances, NAME_0 onward, with their number as `i`",
               "shape": "number"},
    "when": {"description": "A condition. Where it is false, the ray skips the component",
             "shape": "value"},
    "extend": {"description": "A script that runs after the component, for rays that survive it",
               "type": "string"},
    "group": {"description": "A name that adjacent components share, to be alternatives",
              "shape": "name"},
    "split": {"description": "A number of copies of each ray, or \"auto\"",
              "shape": "number"},
    "jump": {"description": "Sends the ray to another component; or a list of jumps",
             "if": {"type": "array"}, "then": {"items": {"$ref": "#/definitions/jump"}},
             "else": {"$ref": "#/definitions/jump"}},
    "device": {"description": "\"cpu\" runs this component on the CPU, which selects funnel mode",
               "enum": ["auto", "cpu"], "default": "auto"}}}}
})json";

void write_out_shapes(Schema& schema, const Schema& shapes) {
  if (!schema.is_structured()) return;
  // A component's parameter may be called "shape" too.
  while (schema.contains("shape") && schema["shape"].is_string()) {
    const Schema& shape = shapes.at(schema["shape"].get<std::string>());
    schema.erase("shape");
    for (const auto& item : shape.items()) schema.emplace(item.key(), Schema(item.value()));
  }
  for (Schema& part : schema) write_out_shapes(part, shapes);
}

// Whole numbers are not demanded, since McStas's dialect cuts a fraction off.
Schema schema_of(Domain domain) {
  Schema schema;
  schema["shape"] = domain == Domain::kList ? "list" : "value";
  if (takes_text(domain)) schema["shape"] = "text";
  if (domain == Domain::kNonNegative || domain == Domain::kFraction) schema["minimum"] = 0;
  if (domain == Domain::kFraction) schema["maximum"] = 1;
  if (domain == Domain::kPositive) schema["exclusiveMinimum"] = 0;
  if (domain == Domain::kCount) schema["minimum"] = 1;
  return schema;
}

std::string description_of(const ParameterType& parameter) {
  const std::string unit = parameter.unit.empty() ? "" : fmt::format(" Unit: {}.", parameter.unit);
  return fmt::format("{}.{} Default: {}.{}", parameter.doc, unit, default_text(parameter),
                     parameter.left_out ? " Left out: psim refuses any value but the default." : "");
}

Schema schema_of(const ParameterType& parameter) {
  Schema schema = schema_of(parameter.domain);
  schema["description"] = description_of(parameter);
  if (const auto* number = std::get_if<double>(&parameter.default_value)) schema["default"] = *number;
  if (const auto* text = std::get_if<std::string_view>(&parameter.default_value)) schema["default"] = *text;
  return schema;
}

Schema schema_of(const ComponentType& type) {
  Schema schema{{"description", type.summary}, {"additionalProperties", false}};
  for (const std::string& key : component_keys()) schema["properties"][key] = Schema::object();
  for (const ParameterType& parameter : type.parameters) {
    const std::string key = parameter_key(std::string(parameter.name));
    schema["properties"][key] = schema_of(parameter);
    if (std::holds_alternative<Required>(parameter.default_value)) schema["required"].push_back(key);
  }
  return schema;
}

void add_to_component(const ComponentType& type, const std::string& definition, Schema& component) {
  Schema rule;
  rule["if"]["properties"]["type"]["const"] = type.name;
  rule["then"]["$ref"] = "#/definitions/" + definition;
  component["then"]["allOf"].push_back(rule);
  component["properties"]["type"]["anyOf"][0]["enum"].push_back(type.name);

  // Taplo checks by such rules, but takes no hints from them. So each key also lists all its meanings.
  for (const ParameterType& parameter : type.parameters) {
    Schema& text = component["properties"][parameter_key(std::string(parameter.name))]["description"];
    text = fmt::format("{}- {}: {}\n", text.is_null() ? "" : text.get<std::string>(), type.name,
                       description_of(parameter));
  }
}

// Returns the X of "(default X)". A help text writes a default that is not a value as "(default: ...)".
Schema default_in(std::string_view help) {
  constexpr std::string_view kOpening = "(default ";
  const std::size_t opening = help.find(kOpening);
  if (opening == std::string_view::npos) return {};
  help.remove_prefix(opening + kOpening.size());
  const std::string_view word = help.substr(0, help.find_first_of(":)"));
  if (const std::optional<double> number = parse_number(word)) return *number;
  return word;
}

Schema schema_of(const Option& option) {
  Schema schema{{"description", option.help}};
  if (option.is_flag()) {
    schema["type"] = "boolean";
  } else if (const std::vector<std::string> choices = option.choices(); !choices.empty()) {
    schema["enum"] = choices;
  } else {
    schema["type"] = Schema::array({"string", "number"});
    if (option.repeatable || option.value_name == "LIST") schema["type"].push_back("array");
  }
  if (const Schema usual = default_in(option.help); !usual.is_null()) schema["default"] = usual;
  return schema;
}

}  // namespace

std::string instrument_schema() {
  Schema schema = Schema::parse(kFrame);
  for (const Option& option : instrument_options()) {
    for (const std::string_view name : {option.name, option.alias}) {
      if (!name.empty()) schema["properties"]["run"]["properties"][std::string(name)] = schema_of(option);
    }
  }
  Schema& definitions = schema["definitions"];
  definitions["xray_component"] = Schema(definitions["component"]);
  for (const auto& [particle, prefix] : {std::pair{Particle::kNeutron, ""}, {Particle::kXray, "xray_"}}) {
    for (const ComponentType* type : Catalogue::built_in(particle).types()) {
      const std::string name = fmt::format("{}{}", prefix, type->name);
      definitions[name] = schema_of(*type);
      add_to_component(*type, name, definitions[fmt::format("{}component", prefix)]);
    }
  }
  write_out_shapes(schema, Schema::parse(kShapes));
  return schema.dump(1) + '\n';
}

}  // namespace psim
