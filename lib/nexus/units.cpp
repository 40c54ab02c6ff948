#include "lib/nexus/units.hpp"

#include <map>

namespace psim::nexus {

std::string nexus_unit(const std::string& unit) {
  static const std::map<std::string, std::string> spellings{{"", "1"},
                                                            {"AA", "angstrom"},
                                                            {"Angs", "angstrom"},
                                                            {"1/AA", "1/angstrom"},
                                                            {"AA-1", "1/angstrom"},
                                                            {"AA^-1", "1/angstrom"},
                                                            {"n/s", "1/s"}};
  const auto found = spellings.find(unit);
  return found == spellings.end() ? unit : found->second;
}

}  // namespace psim::nexus
