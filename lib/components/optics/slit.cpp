#include "kernels/optics/slit.hpp"

#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

std::pair<double, double> slit_bounds(const Arguments& arguments, const char* low, const char* high,
                                      const char* size) {
  if (!arguments.given(low) && !arguments.given(high) && arguments.given(size)) {
    return {-arguments.number(size) / 2, arguments.number(size) / 2};
  }
  if (!arguments.given(low) || !arguments.given(high)) {
    arguments.refuse(fmt::format("give {}, or both {} and {}, or radius.", size, low, high));
  }
  const double width = arguments.number(high) - arguments.number(low);
  if (width < 0)
    arguments.refuse(low, fmt::format("it must not exceed {} = {}.", high, arguments.number(high)));
  if (arguments.given(size) && std::abs(arguments.number(size) - width) > 1e-12) {
    arguments.refuse(
        size, fmt::format("{} and {} are {} apart. Give only one of the two forms.", low, high, width));
  }
  return {arguments.number(low), arguments.number(high)};
}

Kernel build_slit(Arguments& arguments) {
  kernel::Slit<double> slit{};
  kernel::Rectangle<double>& box = slit.opening.rectangle;
  if (arguments.given("radius")) {
    for (const char* name : {"xmin", "xmax", "ymin", "ymax", "xwidth", "yheight"}) {
      if (arguments.given(name))
        arguments.refuse(name, "a slit with a radius is round. Remove one of the two.");
    }
    slit.opening.radius = arguments.number("radius");
  } else {
    std::tie(box.xmin, box.xmax) = slit_bounds(arguments, "xmin", "xmax", "xwidth");
    std::tie(box.ymin, box.ymax) = slit_bounds(arguments, "ymin", "ymax", "yheight");
  }
  if (slit.opening.radius == 0 && (box.xmin == box.xmax || box.ymin == box.ymax)) {
    arguments.warn("the slit is closed, and absorbs every ray.");
  }
  return make_kernel(slit);
}

Kernel build_diaphragm(Arguments& arguments) {
  arguments.correct_mcstas("whose Diaphragm does nothing");
  return build_slit(arguments);
}

}  // namespace

ComponentType slit_type() {
  return {
      .name = "Slit",
      .summary = "A rectangular or round opening in an absorbing sheet",
      .parameters =
          {
              {"xmin", "m", kUnset, kAny, "Lower x bound"},
              {"xmax", "m", kUnset, kAny, "Upper x bound"},
              {"ymin", "m", kUnset, kAny, "Lower y bound"},
              {"ymax", "m", kUnset, kAny, "Upper y bound"},
              {"radius", "m", kUnset, kNonNegative, "Radius of a round opening"},
              {"xwidth", "m", kUnset, kNonNegative, "Width, centred, in place of xmin and xmax"},
              {"yheight", "m", kUnset, kNonNegative, "Height, centred, in place of ymin and ymax"},
          },
      .example = "xwidth = 0.02\nyheight = 0.05\n",
      .build = build_slit,
      .role = Role::kAperture,
      .outline = draw::aperture,
      .starts_at_z0 = true,
  };
}

ComponentType diaphragm_type() {
  ComponentType type = slit_type();
  type.name = "Diaphragm";
  type.summary = "A Slit by another name";
  type.build = build_diaphragm;
  return type;
}

}  // namespace psim
