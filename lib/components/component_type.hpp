// An entry of the catalogue holds all that psim knows of one type of component.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/components/kernel.hpp"

namespace psim {

class Arguments;

namespace draw {
struct Subject;
struct Drawing;
}  // namespace draw

// The values that a parameter may take. Every number must be finite.
enum class Domain {
  kAny,
  kNonNegative,
  kPositive,
  kFraction,  // 0 to 1
  kInteger,
  kCount,  // a whole number from 1
  kFlag,   // true unless 0
  kList,   // of numbers. Its default is kUnset
  kText,
  kFile,  // the name of a data file
};

inline bool takes_whole_number(Domain domain) {
  return domain == Domain::kInteger || domain == Domain::kCount;
}
inline bool takes_text(Domain domain) { return domain == Domain::kText || domain == Domain::kFile; }

struct Required {};
struct Unset {};  // no value unless given
inline constexpr Required kRequired;
inline constexpr Unset kUnset;

struct ParameterType {
  std::string_view name, unit;
  // Text as the default of a number is an expression.
  std::variant<Required, Unset, double, std::string_view> default_value;
  Domain domain;
  std::string_view doc;
  bool left_out = false;  // McStas has it and psim does not, so that any value but the default is refused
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

// For lists that several types share.
inline ParameterTypes operator+(ParameterTypes a, const ParameterTypes& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// A sample is a body that scatters. web/view/model.js has a name and a colour for each role, in this order.
enum class Role { kSource, kGuide, kAperture, kChopper, kReflector, kSample, kMonitor, kOther, kMarker };

struct ComponentType {
  std::string_view name, summary;
  ParameterTypes parameters;
  std::string_view example;  // lines of TOML that make a valid component
  std::function<Kernel(Arguments&)> build;
  std::vector<std::string> outputs;  // the names of Ray::outputs in `extend`
  bool cpu_only = false;
  Role role = Role::kMarker;
  // This draws it for `psim view`, which otherwise shows a point. drawing/shapes.hpp has the usual shapes.
  std::function<void(const draw::Subject&, draw::Drawing&)> outline;
  bool starts_at_z0 = false;       // It first flies to its plane z = 0, and so heeds ALLOW_BACKPROP.
  bool leaves_rays_alone = false;  // Its place then says nothing about where the beam goes.
};

}  // namespace psim
