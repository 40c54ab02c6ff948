#include "lib/data/gemmi/elements.hpp"

#include <gemmi/elem.hpp>
#include <gemmi/neutron92.hpp>

namespace psim {
namespace {

// gemmi itself looks at no more than two letters.
gemmi::Element element_named(const std::string& symbol) {
  const gemmi::Element element(symbol);
  return symbol == element.name() ? element : gemmi::Element(gemmi::El::X);
}

}  // namespace

int atomic_number(const std::string& symbol) { return element_named(symbol).atomic_number(); }

double coherent_scattering_length(const std::string& symbol) {
  return gemmi::Neutron92<double>::get_(element_named(symbol).elem);
}

}  // namespace psim
