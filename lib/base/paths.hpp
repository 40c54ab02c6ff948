// Where an output lies, and the names of the files that psim keeps beside it.
#pragma once

#include <string>
#include <vector>

namespace psim {

// By anything, even a link that leads nowhere.
bool name_is_taken(const std::string& path);

// The name that a symbolic link leads to in the end, whether or not a file has it. Any other path is returned
// as it is. The functions below look beside that name.
std::string link_target(const std::string& path);

// One spelling for each file, whether or not it exists: absolute, and without links.
std::string real_path(const std::string& path);
// Whether the path is that folder, or lies at any depth in it, once links are followed.
bool lies_within(const std::string& path, const std::string& folder);
// "." for a bare name.
std::string folder_of(const std::string& path);

// The path of the file with that name in the output's folder.
std::string path_beside(const std::string& output_path, const std::string& name);
std::string lock_path_beside(const std::string& path);

// A name that no other file has, PATH.*.tmp.
std::string temporary_path_beside(const std::string& path);
// Whether a name is such a one, with this ending in place of ".tmp". Further endings may follow.
bool is_named_after(const std::string& path, const std::string& name, const std::string& ending);
// The names in a folder that may be such ones, of any file.
std::vector<std::string> temporary_names_in(const std::string& folder);

}  // namespace psim
