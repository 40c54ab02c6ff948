// Every script has the names of C's library and of McStas's helpers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/particle.hpp"
#include "lib/script/code.hpp"
#include "lib/script/preprocessor.hpp"

namespace psim::script {

struct LibraryFunction {
  std::string_view name, text;
};
const std::vector<LibraryFunction>& library_functions();
std::optional<int> find_library_function(std::string_view name);

struct MathFunction {
  Op op;
  std::size_t arguments;
  bool is_single;  // The function works in single precision, as sqrtf does.
};
std::optional<MathFunction> find_math_function(std::string_view name);

// For X-rays, a function whose name starts so takes the place of the one without that start.
inline constexpr std::string_view kPhotonPrefix = "__photon_";

// Returns whether the library has a function of any kind with this name.
bool is_library_call(std::string_view name);

const Macro* library_macro(const std::string& name, Particle particle);
std::optional<double> library_constant(std::string_view name);
std::vector<std::string> library_names();

// These recognise C's words. Storage classes count as qualifiers, and types and qualifiers as keywords.
bool is_basic_type(std::string_view word);
bool is_qualifier(std::string_view word);
bool is_keyword(std::string_view word);

struct RayName {
  std::string_view name;
  int cell;
  int integer_bytes;  // This is 0 for a double.
};
std::span<const RayName> ray_names(Particle particle);
bool is_ray_name(std::string_view name, Particle particle);

// Returns why scripts lack a name that C or McStas has, or "" for any other name.
std::string why_refused(std::string_view name);

}  // namespace psim::script
