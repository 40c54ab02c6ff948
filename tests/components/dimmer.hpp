#pragma once

#include "lib/components/catalogue.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/formats/toml/reader.hpp"
#include "tests/support/run.hpp"

// This gives the compiler the code, and keeps its text for NVRTC.
#define PSIM_WITH_SOURCE(name, ...) \
  __VA_ARGS__                       \
  inline constexpr const char* name = #__VA_ARGS__;

// clang-format off
PSIM_WITH_SOURCE(kDimmerSource, namespace psim::kernel {
template <class T>
struct Dimmer {
  T share;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context&) const { ray.weight *= share; }
};
})
// clang-format on

namespace psim::test {

// Returns a beam, a component of a type that only this instrument has, and a monitor.
inline Instrument with_dimmer(const std::string& type, const std::string& keys) {
  Catalogue catalogue = Catalogue::built_in();
  catalogue.add({.name = catalogue.keep(type),
                 .parameters = {{"share", "1", kRequired, Domain::kFraction}},
                 .build = [](Arguments& arguments) {
                   return make_kernel(kernel::Dimmer<double>{arguments.number("share")}, kDimmerSource);
                 }});
  Instrument instrument = parse_toml_instrument(
      beam(4) + component("part", type, keys) + component("after", "Monitor", "at = [0, 0, 1]"), "test.toml");
  instrument.catalogue = std::make_shared<const Catalogue>(std::move(catalogue));
  return instrument;
}

}  // namespace psim::test
