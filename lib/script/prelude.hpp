// The prelude is the part of the library that is in the script language. Its __ names are internal.
#pragma once

#include <string_view>

namespace psim::script {

extern const std::string_view kPreludeTypes;
extern const std::string_view kPreludeMacros;

// A blank line ends each function, and its name is the word before the first parenthesis.
extern const std::string_view kCFunctions;
extern const std::string_view kMcStasFunctions;

// These are the commonest functions of McStas's read_table-lib.
extern const std::string_view kTableFunctions;

}  // namespace psim::script
