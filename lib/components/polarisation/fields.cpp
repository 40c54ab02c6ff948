#include "kernels/polarisation/field_region.hpp"
#include "kernels/polarisation/precession.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/polarisation/precession.hpp"
#include "lib/components/polarisation/spin_parameters.hpp"
#include "lib/components/samples/shape.hpp"
#include "lib/data/pools.hpp"

namespace psim {
namespace {

enum FieldType { kNoField, kConstantField, kRotatingField, kMajoranaField };

kernel::FieldBoundary<double> read_field_boundary(const Arguments& arguments) {
  using enum kernel::SampleForm;
  const Vector half = read_sides(arguments) * 0.5;
  const double radius = arguments.number("radius");
  if (half.x > 0 && half.y > 0) {
    if (radius > 0) arguments.warn("xwidth and yheight make the boundary, so radius has no effect.");
    return {{.solid = kBox, .outer = half}, half.z == 0};
  }
  if (half.x > 0 || (half.y > 0 && radius == 0))
    arguments.warn("a window needs both xwidth and yheight, so the one that is given has no effect.");
  if (radius > 0 && half.y == 0)
    arguments.correct_mcstas("which takes a field's boundary with a radius alone as the plane z = 0");
  if (radius > 0)
    return {{.solid = half.y > 0 ? kCylinder : kSphere, .outer = {radius, half.y, radius}}, false};
  return {{.solid = kBox, .outer = {kernel::kForever, kernel::kForever, 0}}, true};
}

// Returns the field in the component's frame.
kernel::MagneticField<double> read_local_field(const Arguments& arguments) {
  const int type = arguments.integer("field_type");
  // Only the product of field and ratio counts, and the kernels have the neutron's ratio.
  const Vector b =
      arguments.vector("B") * (arguments.number("gyromagnetic_ratio") / kernel::kGyromagneticRatio);
  if (type != kNoField && length(b) > 0 && !arguments.given("gyromagnetic_ratio"))
    arguments.note_correction("the sense of precession");
  const auto ignore = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (arguments.flag(name))
        arguments.warn(fmt::format("{} has no effect with field_type = {}.", name, type));
    }
  };
  if (type == kConstantField) return {.base = b, .law = kernel::kLinearField};
  if (type == kNoField) {
    ignore({"Bx", "By", "Bz"});
    return {.law = kernel::kShield};
  }
  if (type != kRotatingField && type != kMajoranaField) {
    arguments.refuse("field_type",
                     "give 0 for none, 1 for a constant field, 2 for one that turns from y to x, or 3 "
                     "for one that reverses along x.");
  }
  const double depth = arguments.number("zdepth");
  if (depth == 0) arguments.refuse("zdepth", "this field varies over zdepth. Give that length.");
  ignore({"Bz"});
  if (type == kMajoranaField)
    arguments.correct_mcstas("whose steps are too coarse for a strong field of type 3");
  const Placement& place = arguments.placement();
  constexpr double kRounding = 1e-6;  // metres
  if (length(place.rotation(place.origin) - place.origin) > kRounding)
    arguments.correct_mcstas("which displaces a field of type 2 or 3 in a rotated component");
  if (type == kMajoranaField)
    return {{b.x, b.y, 0}, {-2 * b.x, 0, 0}, {0, 0, 1 / depth}, 0, kernel::kLinearField};
  ignore({"Bx"});
  return {{0, b.y, 0}, {b.y, 0, 0}, {0, 0, 0.25 / depth}, 0, kernel::kTurningField};
}

Kernel build_pol_bfield(Arguments& arguments) {
  const kernel::FieldBoundary<double> boundary = read_field_boundary(arguments);
  const bool stays_open = arguments.flag("concentric");
  if (boundary.is_window && !stays_open)
    arguments.warn(
        "with concentric = 0 the field ends at its own window, and has no effect. Give it a volume.");

  if (arguments.gravity()) arguments.correct_mcstas("in which no spin precesses under gravity");
  const kernel::MagneticField<double> local = read_local_field(arguments);
  const Rotation out = arguments.placement().rotation.inverse();
  const Vector gradient = out(local.gradient);
  const int field = arguments.add_field({out(local.base), out(local.change), gradient,
                                         -dot(gradient, arguments.placement().origin), local.law});
  return make_kernel(kernel::FieldStart<double>{boundary, field, arguments.field_stack_cell(), stays_open});
}

Kernel build_pol_bfield_stop(Arguments& arguments) {
  if (arguments.names_of_type("Pol_Bfield").empty())
    arguments.warn("the instrument has no Pol_Bfield, so there is no field to end.");
  return make_kernel(kernel::FieldStop<double>{read_field_boundary(arguments), arguments.field_stack_cell()});
}

ParameterTypes field_boundary_parameters() {
  return {
      {"xwidth", "m", 0.0, kNonNegative,
       "Width of a window at z = 0, or of a box; without any size, the whole plane"},
      {"yheight", "m", 0.0, kNonNegative, "Height of a window, box or cylinder"},
      {"zdepth", "m", 0.0, kNonNegative, "Depth of a box, centred on the origin"},
      {"radius", "m", 0.0, kNonNegative, "Radius of a cylinder along y or, without yheight, a sphere"},
  };
}

}  // namespace

std::vector<Kernel> make_precessions(const BuildContext& context, int stack_cell) {
  const auto fields = context.pools.add(context.fields);
  std::vector<Kernel> kernels;
  for (const Instance& instance : context.instances) {
    const Placement& placement = instance.placement;
    kernels.push_back(make_kernel(
        kernel::Precession<double>{fields, stack_cell, placement.origin, placement.rotation.inverse()}));
  }
  return kernels;
}

ComponentType pol_bfield_type() {
  const ParameterTypes field = {
      {"field_type", "1", 0.0, kInteger,
       "0: a shield; 1: constant; 2: By, turned to x at z = zdepth; 3: By, and Bx reversed at z = zdepth"},
      {"Bx", "T", 0.0, kAny, "Field along x"},
      {"By", "T", 0.0, kAny, "Field along y"},
      {"Bz", "T", 0.0, kAny, "Field along z"},
      {"concentric", "1", 1.0, kFlag,
       "The field lasts until a Pol_Bfield_stop, through the components between; if 0, it fills the solid"},
      {.name = "gyromagnetic_ratio",
       .unit = "MHz/T",
       .default_value = kernel::kGyromagneticRatio,
       .domain = kAny,
       .doc = "Over 2 pi. If negative, as the neutron's is, spins turn right-handedly about the field. Not "
              "in McStas",
       .mcstas_default = 29.16},
  };
  return {
      .name = "Pol_Bfield",
      .summary = "The start of a magnetic field, in which spins precess; rays that miss it are absorbed",
      .parameters = field + field_boundary_parameters(),
      .example = "field_type = 1\nBy = 0.001\nxwidth = 0.1\nyheight = 0.1\n",
      .build = build_pol_bfield,
      .role = Role::kOther,
      .outline = draw::body,
  };
}

ComponentType pol_bfield_stop_type() {
  return {
      .name = "Pol_Bfield_stop",
      .summary = "The end of the magnetic field that a ray entered last",
      .parameters =
          field_boundary_parameters() +
          ParameterTypes{{"geometry", "", "", kText, "A mesh, which McStas does not read", kLeftOut}},
      .example = "xwidth = 0.1\nyheight = 0.1\n",
      .build = build_pol_bfield_stop,
      .role = Role::kOther,
      .outline = draw::body,
  };
}

}  // namespace psim
