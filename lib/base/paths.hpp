// These functions find where an output lies, and name the files that psim keeps beside it.
#pragma once

#include <string>
#include <vector>

namespace psim {

// Returns whether anything has the name, even a link that leads nowhere.
bool name_is_taken(const std::string& path);

// Returns the name that a symbolic link leads to in the end, whether or not a file has it. Any other path is
// returned as it is. The functions below look beside that name.
std::string link_target(const std::string& path);

// Returns the absolute path without links, so that each file has one spelling, whether or not it exists.
std::string real_path(const std::string& path);
// Returns whether the path is that folder, or lies at any depth in it, once links are followed.
bool lies_within(const std::string& path, const std::string& folder);
// Returns "." for a bare name.
std::string folder_of(const std::string& path);

// Returns the path of the file with that name in the output's folder.
std::string path_beside(const std::string& output_path, const std::string& name);
std::string lock_path_beside(const std::string& path);

// Returns a name of the form PATH.*.tmp that no other file has.
std::string temporary_path_beside(const std::string& path);
// Returns whether `name` has that form, with `ending` in place of ".tmp". Further endings may follow.
bool is_named_after(const std::string& path, const std::string& name, const std::string& ending);
// Returns the names in a folder that may be temporary names of any file.
std::vector<std::string> temporary_names_in(const std::string& folder);

}  // namespace psim
