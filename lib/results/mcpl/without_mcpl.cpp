// This file stands in for this folder in a build without MCPL.
#include "lib/base/error.hpp"
#include "lib/results/mcpl/input.hpp"
#include "lib/results/mcpl/output.hpp"

namespace psim::mcpl {
namespace {

[[noreturn]] void refuse(const std::string& path) {
  throw InputError({path}, "this psim was built without MCPL. Install it, and build psim again.");
}

}  // namespace

std::shared_ptr<const Input> open_input(const std::string& path) { refuse(path); }

void require_writable_files(const std::vector<MonitorLayout>& monitors, const std::string& nexus_path,
                            const std::vector<DataFileNote>& /*inputs*/) {
  for (const MonitorLayout& layout : monitors) {
    if (layout.particle_file) refuse(path_beside(nexus_path, *layout.particle_file));
  }
}

std::string write_file(const std::string& path, bool /*replace*/, const MonitorResult& /*monitor*/,
                       const EventSpool& /*events*/, std::size_t /*point*/) {
  refuse(path);
}

MonitorResult read_file(const std::string& path, int /*list*/, EventSink& /*events*/) { refuse(path); }

}  // namespace psim::mcpl
