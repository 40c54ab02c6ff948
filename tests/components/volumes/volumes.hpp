// The tests' volumes stand about the absolute origin, and their beam comes from 1 m before it.
#pragma once

#include "tests/components/samples/probes.hpp"

namespace psim::test {

inline std::string placed_at_origin(const std::string& name, const std::string& type,
                                    const std::string& keys) {
  return component(name, type, "relative = 'absolute'\n" + keys);
}

// The beam is a square of this side. `script` may then change it.
inline std::string square_beam(double wavelength, double side, const std::string& script = "") {
  return beam(wavelength,
              fmt::format("z = -1; x = {0} * randpm1(); y = {0} * randpm1(); {1}", side / 2, script));
}

// The material scatters isotropically. Both coefficients are in 1/m, the second at 2200 m/s.
inline std::string scatterer(const std::string& name, double scattering, double absorption,
                             const std::string& keys = "") {
  return component(name + "_process", "Incoherent_process",
                   fmt::format("sigma = {}\nunit_cell_volume = 100\n", scattering)) +
         component(name, "Union_make_material", fmt::format("my_absorption = {}\n{}", absorption, keys));
}

inline std::string volume(const std::string& name, const std::string& shape, const std::string& material,
                          double priority, const std::string& keys) {
  return placed_at_origin(name, "Union_" + shape,
                          fmt::format("material_string = '{}'\npriority = {}\n{}", material, priority, keys));
}

inline std::string box_of(double width, double height, double depth) {
  return fmt::format("xwidth = {}\nyheight = {}\nzdepth = {}\n", width, height, depth);
}

inline std::string master(const std::string& keys = "", const std::string& name = "master") {
  return placed_at_origin(name, "Union_master", keys);
}

// A neutron of this wavelength in angstrom has 2200 m/s.
inline constexpr double kThermalWavelength = 2 * 3.14159265358979323846 * 629.622368 / 2200;

}  // namespace psim::test
