#include "lib/nexus/reader.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "lib/base/error.hpp"
#include "lib/nexus/layout.hpp"

namespace psim {

RunResult read_result(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) {
    const char* reason = std::strerror(errno);
    throw InputError({path}, fmt::format("cannot read this file: {}", reason));
  }
  try {
    const hdf5::File file = hdf5::File::open(path);
    if (file.text_attribute("creator") != "psim") {
      throw InputError({path}, "psim did not write this HDF5 file; give the .nxs file of a psim run");
    }
    const hdf5::Group entry = file.group("entry");
    const auto version = entry.scalar<std::int64_t>("provenance/run/layout_version");
    if (version > nexus::kLayoutVersion) {
      throw InputError(
          {path}, fmt::format("this file has layout version {}, and psim {} reads up to {}; use a newer psim",
                              version, PSIM_VERSION, nexus::kLayoutVersion));
    }
    RunResult result;
    nexus::read_provenance(entry, result);
    nexus::read_instrument(entry, result);
    result.monitors = nexus::read_monitors(entry, result.ncount);
    return result;
  } catch (const hdf5::Error& error) {
    throw InputError({path},
                     fmt::format("this is not a NeXus file from psim, or it is damaged ({})", error.what()));
  }
}

}  // namespace psim
