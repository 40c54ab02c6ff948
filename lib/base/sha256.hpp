#pragma once

#include <string>
#include <string_view>

namespace psim {

// Returns 64 lower-case hexadecimal digits, as sha256sum prints them.
std::string sha256(std::string_view bytes);
// Reads the file block by block, and throws an InputError if it cannot.
std::string sha256_of_file(const std::string& path);

}  // namespace psim
