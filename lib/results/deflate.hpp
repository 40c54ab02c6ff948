#pragma once

#include <string>
#include <string_view>

namespace psim {

// HDF5's chunks are zlib streams, and a .gz file is any number of gzip members.
enum class DeflateFormat { kZlib, kGzip };

// Without `compresses` the bytes are only wrapped, and the result's size follows from theirs.
std::string deflated(std::string_view bytes, DeflateFormat format, bool compresses = true);

}  // namespace psim
