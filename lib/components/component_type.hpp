// A registry entry: all that psim knows of one type of component.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/components/kernel.hpp"

namespace psim {

class Arguments;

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
};
inline constexpr bool kLeftOut = true;

using ParameterTypes = std::vector<ParameterType>;

// For lists that several types share.
inline ParameterTypes operator+(ParameterTypes a, const ParameterTypes& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

struct ComponentType {
  std::string_view name, summary;
  ParameterTypes parameters;
  std::string_view example;  // lines of TOML that make a valid component
  Kernel (*build)(Arguments&) = nullptr;
  std::vector<std::string> outputs;  // the names of Ray::outputs in `extend`
  bool cpu_only = false;
  bool is_sample = false;  // a body that scatters
};

}  // namespace psim
