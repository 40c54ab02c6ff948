// These functions find psim's own files: example instruments, validation suites, job scripts and the manual.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace psim {

// A Collection is a folder of TOML files that a command takes by name.
struct Collection {
  std::string_view folder, member;
};
inline constexpr Collection kExamples{"configs", "example"};
inline constexpr Collection kSuites{"validation", "suite"};

// Returns a path in share/psim, which lies beside the built program, or beside the installed one's bin/.
std::string shipped_path(std::string_view name);

// Returns the sorted names without ".toml", or none if the folder is missing.
std::vector<std::string> shipped_names(const Collection& collection);

// Throws an InputError if the folder is missing.
void require_shipped(const Collection& collection);

// Throws an InputError if there is no such member.
std::string shipped_file(const Collection& collection, const std::string& name);

// Returns the file that an operand stands for. A name, which has no '.', '/' or '=', is NAME, NAME.toml or
// NAME.instr in the current folder, or else a member of the collection. Anything else stands for itself.
std::string find_named_file(const Collection& collection, const std::string& operand);

}  // namespace psim
