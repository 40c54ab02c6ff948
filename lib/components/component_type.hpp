// An entry of the catalogue holds all that psim knows of one type of component.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/components/kernel.hpp"

namespace psim {

class Arguments;
namespace compiled {
struct Analysis;
}

namespace draw {
struct Subject;
struct Drawing;
}  // namespace draw

// A domain is the set of values that a parameter may take. Every number must be finite, unless it says
// otherwise.
enum class Domain {
  kAny,
  kExtended,  // The number may also be infinite, or not a number.
  kRadius,    // An infinite radius of curvature is given to the builder as 0.
  kNonNegative,
  kPositive,
  kFraction,  // A fraction runs from 0 to 1.
  kInteger,
  kCount,  // A count is a whole number from 1.
  kFlag,   // A flag is true unless it is 0.
  kList,   // A list holds numbers, and its default is kUnset.
  kText,
  kFile,     // The text names a data file.
  kUntyped,  // The value is a number, a text or a list.
};
using enum Domain;  // The entries name a domain for every parameter.

inline bool takes_whole_number(Domain domain) { return domain == kInteger || domain == kCount; }
inline bool takes_text(Domain domain) { return domain == kText || domain == kFile; }

struct Required {};
struct Unset {};  // The parameter has no value unless one is given.
inline constexpr Required kRequired;
inline constexpr Unset kUnset;

struct ParameterType {
  std::string_view name, unit;
  // Text as the default of a number is an expression.
  std::variant<Required, Unset, double, std::string_view> default_value;
  Domain domain;
  std::string_view doc;
  bool left_out = false;  // Only McStas has the parameter, so psim refuses any value but the default.
  // Where McStas's default is a convention and not the physics, its dialect counts this value as given. A
  // conversion writes out the default of either dialect.
  std::optional<double> mcstas_default{};
  bool mcstas_requires = false;  // McStas has no default for it, so an export writes psim's.
  bool mcstas_lacks = false;
};
inline constexpr bool kLeftOut = true;

constexpr ParameterType required_by_mcstas(ParameterType parameter) {
  parameter.mcstas_requires = true;
  return parameter;
}
constexpr ParameterType not_in_mcstas(ParameterType parameter) {
  parameter.mcstas_lacks = true;
  return parameter;
}

using ParameterTypes = std::vector<ParameterType>;

// Joins lists, so that several types can share one.
inline ParameterTypes operator+(ParameterTypes a, const ParameterTypes& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// A sample is a body that scatters. web/view/model.js has a name and a colour for each role, in this order.
enum class Role { kSource, kGuide, kAperture, kChopper, kReflector, kSample, kMonitor, kOther, kMarker };

struct ComponentType {
  std::string_view name, summary;
  ParameterTypes parameters;
  std::string_view example;  // These lines of TOML make a valid component.
  std::function<Kernel(Arguments&)> build;
  std::vector<std::string> outputs;  // These name the elements of Ray::outputs in `extend`.
  bool cpu_only = false;
  Role role = Role::kMarker;
  // Draws the component for `psim view`, in place of a point. drawing/shapes.hpp has the usual shapes.
  std::function<void(const draw::Subject&, draw::Drawing&)> outline;
  bool starts_at_z0 = false;       // The kernel first flies to z = 0, so ALLOW_BACKPROP applies.
  bool leaves_rays_alone = false;  // If so, the component's place says nothing about the beam's path.
  std::map<std::string, std::string> extend_names{};  // In `extend`, each of these names stands for its text.
  std::shared_ptr<const compiled::Analysis> compiled{};  // This is set if the type comes from a .comp file.
};

}  // namespace psim
