// The prelude is the part of the library that is in the script language. Its __ names are internal.
#pragma once

#include <string>
#include <string_view>

namespace psim::script {

extern const std::string_view kPreludeTypes;
extern const std::string_view kPreludeMacros;

// A blank line ends each function, and its name is the word before the first parenthesis.
extern const std::string_view kCFunctions;
extern const std::string_view kMcStasFunctions;

// McXtrace has these besides. Compiled C shares the constants, which are macros, and the functions.
std::string photon_constants();
extern const std::string_view kPhotonMacros;
extern const std::string_view kPhotonFunctions;

// These are the commonest functions of McStas's read_table-lib.
extern const std::string_view kTableFunctions;

}  // namespace psim::script
