// The names that every script has: C's library and McStas's helpers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  bool is_single;  // as sqrtf
};
std::optional<MathFunction> find_math_function(std::string_view name);

// Whether the name is a function of any kind.
bool is_library_call(std::string_view name);

const Macro* library_macro(const std::string& name);
std::optional<double> library_constant(std::string_view name);
std::vector<std::string> library_names();

// C's words. Storage classes count as qualifiers, and both kinds as keywords.
bool is_basic_type(std::string_view word);
bool is_qualifier(std::string_view word);
bool is_keyword(std::string_view word);

struct RayName {
  std::string_view name;
  int cell;
  int integer_bytes;  // 0 for a double
};
std::span<const RayName> ray_names();
bool is_ray_name(std::string_view name);

// Why a name that C or McStas has is missing; empty for other names.
std::string why_refused(std::string_view name);

}  // namespace psim::script
