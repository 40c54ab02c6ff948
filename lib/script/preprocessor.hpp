#pragma once

#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "lib/script/lexer.hpp"
#include "lib/script/source.hpp"

namespace psim::script {

struct Macro {
  bool takes_arguments = false;
  std::vector<std::string> parameters;  // The last may be __VA_ARGS__.
  Tokens body;
};
using Macros = std::unordered_map<std::string, Macro>;

// An open condition is an #if whose #endif has not come yet.
struct OpenCondition {
  Location where;
  bool is_active;
  bool is_settled;  // No later branch can be taken.
};

void require_closed(const std::vector<OpenCondition>& conditions);

// The preprocessor asks these things of its caller.
struct MacroContext {
  // Returns a macro that the source has not defined itself, or null.
  std::function<const Macro*(const std::string& name)> inherited;
  // Returns the value of an #if, whose names have all been replaced.
  std::function<bool(Tokens condition)> holds;
  // If the source is one of several pieces, this carries the open conditions from each piece to the next.
  std::vector<OpenCondition>* carried = nullptr;
};

// MacroChanges records what one source has changed.
struct MacroChanges {
  Macros defined;
  std::set<std::string> undefined;
  std::size_t expanded_tokens = 0;
};

// Carries out the directives and expands the macros. An expansion takes the line on which the macro is used.
Tokens preprocess(const Source& source, const MacroContext& context, MacroChanges& changes);

}  // namespace psim::script
