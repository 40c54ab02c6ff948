#include "kernels/xray/absorbers.hpp"

#include "lib/components/drawing/drawing.hpp"
#include "lib/components/drawing/subject.hpp"
#include "lib/components/samples/shape.hpp"
#include "lib/components/samples/transport.hpp"
#include "lib/components/xray/material.hpp"
#include "lib/data/hierarchy.hpp"
#include "lib/data/polygons.hpp"

namespace psim::xray {
namespace {

Kernel build_filter(Arguments& arguments) {
  const Body body = read_solid_body(arguments);
  return make_sample_kernel<kernel::XrayFilter>(
      {body.shape, 0, 0, {body.mesh}}, arguments,
      read_optical_constants(arguments, "material_datafile", Needs::kAttenuation),
      arguments.flag("refraction") && arguments.text("geometry").empty(), arguments.number("fixed_delta"));
}

// A box without a width or depth has its height for them. A body without any size has no volume.
kernel::Transport<double, kernel::MeshBody> read_one_body(const Arguments& arguments,
                                                          const std::string& ending) {
  const double radius = arguments.number("radius" + ending), height = arguments.number("yheight" + ending);
  if (!arguments.text("geometry" + ending).empty()) {
    const Vector sides{arguments.number("xwidth" + ending), height, arguments.number("zdepth" + ending)};
    const kernel::Mesh<double> mesh =
        make_mesh(arguments.pools(), arguments.read<Polygons>("geometry" + ending), {sides, true});
    return {{kernel::SampleForm::kBox, false, false, mesh.half_size}, 0, 0, {mesh}};
  }
  if (radius > 0 && height == 0)
    return {{kernel::SampleForm::kSphere, false, false, {radius, radius, radius}}};
  if (radius > 0) return {{kernel::SampleForm::kCylinder, false, false, {radius, height / 2, radius}}};
  const Vector sides{arguments.number_or("xwidth" + ending, height), height,
                     arguments.number_or("zdepth" + ending, height)};
  return {{kernel::SampleForm::kBox, false, false, sides * 0.5}};
}

kernel::OpticalConstants<double> read_one_material(const Arguments& arguments, const std::string& ending) {
  const std::string name = "material_datafile" + ending, density = "rho" + ending;
  if (arguments.text(name).empty())
    arguments.refuse(name, "the body has no material. Give a formula, such as \"H2O\".");
  return make_optical_constants(arguments,
                                read_material(arguments, name, arguments.number(density), density));
}

Kernel build_absorption_sample(Arguments& arguments) {
  const auto outer = read_one_body(arguments, "_o"), inner = read_one_body(arguments, "_i");
  if (outer.shape.outer.y == 0)
    arguments.refuse("yheight_o", "the sample has no volume. Give yheight_o or radius_o.");
  const bool has_inner = inner.shape.outer.y > 0;
  const kernel::AbsorptionSample<double, kernel::MeshBody> sample{
      outer,
      inner,
      read_one_material(arguments, "_o"),
      has_inner ? read_one_material(arguments, "_i") : kernel::OpticalConstants<double>{},
      has_inner,
      {arguments.number("x_i"), arguments.number("y_i"), arguments.number("z_i")}};
  if (arguments.may_name_file("geometry_o") || arguments.may_name_file("geometry_i"))
    return make_kernel(sample);
  return make_kernel(kernel::AbsorptionSample<double, kernel::PlainBody>{{outer.shape},
                                                                         {inner.shape},
                                                                         sample.outer_material,
                                                                         sample.inner_material,
                                                                         has_inner,
                                                                         sample.inner_centre});
}

void draw_outer_body(const draw::Subject& of, draw::Drawing& drawing) {
  const kernel::Shape<double> shape = read_one_body(of.arguments, "_o").shape;
  if (shape.solid == kernel::SampleForm::kBox) drawing.outline.add_box(-shape.outer, shape.outer);
  if (shape.solid == kernel::SampleForm::kSphere) drawing.outline.add_sphere(shape.outer.x);
  if (shape.solid == kernel::SampleForm::kCylinder)
    drawing.outline.add_cylinder(shape.outer.x, -shape.outer.y, shape.outer.y);
}

}  // namespace

ComponentType filter_type() {
  const ParameterTypes own = {
      {"material_datafile", "", "Be.txt", kText, "Formula or table of the material"},
      kDensityParameter,
      {"refraction", "1", 1.0, kFlag, "Refracts rays at the surface, unless that is a mesh"},
      {"fixed_delta", "1", 0.0, kAny, "Unless 0, one less the refractive index at every energy"},
  };
  return {.name = "Filter",
          .summary = "A body that attenuates and refracts",
          .parameters = solid_parameters() + own,
          .example = "material_datafile = \"Al\"\nxwidth = 0.01\nyheight = 0.01\nzdepth = 1e-4\n",
          .build = build_filter,
          .role = Role::kOther,
          .outline = draw::body};
}

ComponentType absorption_sample_type() {
  return {.name = "Absorption_sample",
          .summary = "A body that attenuates, with another of a second material within it",
          .parameters =
              {
                  {"material_datafile_o", "", "", kText, "Formula or table of the outer material"},
                  {"rho_o", "g/cm^3", 0.0, kNonNegative,
                   "Its density; 0 for that of the element, NIST's compound or table"},
                  {"radius_o", "m", 0.0, kNonNegative,
                   "Radius of a cylinder along y or, if yheight_o is 0, a sphere"},
                  {"yheight_o", "m", 1.0, kNonNegative, "Height of a cylinder or box"},
                  {"xwidth_o", "m", 0.0, kNonNegative, "Width of a box; 0 for its height"},
                  {"zdepth_o", "m", 0.0, kNonNegative, "Depth of a box; 0 for its height"},
                  {"geometry_o", "", "", kFile,
                   "OFF, PLY or STL file of a closed surface, scaled to those three"},
                  {"material_datafile_i", "", "", kText, "The same for the inner body"},
                  {"rho_i", "g/cm^3", 0.0, kNonNegative, "The same for the inner body"},
                  {"radius_i", "m", 0.0, kNonNegative, "The same for the inner body"},
                  {"yheight_i", "m", 0.0, kNonNegative,
                   "The same; without this, a radius or a file, there is no inner body"},
                  {"xwidth_i", "m", 0.0, kNonNegative, "The same for the inner body"},
                  {"zdepth_i", "m", 0.0, kNonNegative, "The same for the inner body"},
                  {"geometry_i", "", "", kFile, "The same for the inner body"},
                  {"x_i", "m", 0.0, kAny, "x of the inner body's centre"},
                  {"y_i", "m", 0.0, kAny, "y of that centre"},
                  {"z_i", "m", 0.0, kAny, "z of that centre"},
              },
          .example = "material_datafile_o = \"Al\"\nradius_o = 0.001\nyheight_o = 0.01\n",
          .build = build_absorption_sample,
          .role = Role::kSample,
          .outline = draw_outer_body};
}

}  // namespace psim::xray
