// Monitor_nD takes its shape and size from its parameters and options.
#pragma once

#include <array>

#include "kernels/monitors/mesh_surface.hpp"
#include "lib/components/arguments.hpp"
#include "lib/components/monitors/nd_options.hpp"

namespace psim::nd {

struct Geometry {
  Shape shape = Shape::kSquare;
  std::array<Range, 3> bounds;  // These are the default limits of x, y and z.
  kernel::Mesh<double> mesh{};

  bool is_solid() const;
  // Returns the area seen along z in square metres, as McStas takes it for a flux.
  double area() const;
  // Returns the values that a quantity can take on the surface, if the surface bounds it.
  std::optional<Range> extent(kernel::Quantity quantity) const;

  kernel::FlatSurface<double> flat_surface() const;
  kernel::SolidSurface<double> solid_surface(const Options& options) const;
  kernel::MeshSurface<double> mesh_surface(const Options& options) const;

 private:
  Vector half_size() const;
};

Geometry read_geometry(const Arguments& arguments, const Options& options);

}  // namespace psim::nd
