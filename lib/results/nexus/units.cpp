#include "lib/results/nexus/units.hpp"

#include "lib/base/units.hpp"

namespace psim::nexus {

std::string nexus_unit(const std::string& unit) { return standard_unit(unit).value_or(unit); }

}  // namespace psim::nexus
