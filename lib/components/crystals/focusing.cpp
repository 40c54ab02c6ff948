// These monochromators are made of many slabs.
#include "kernels/crystals/monochromator_2foc.hpp"
#include "kernels/crystals/monochromator_curved.hpp"
#include "lib/components/crystals/mosaic.hpp"
#include "lib/components/guides/coating.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

// These parameters describe one direction of the array.
struct SlabRowNames {
  std::string_view count, slab, whole, radius;
};

kernel::SlabRow<double> read_slab_row(const Arguments& arguments, const SlabRowNames& names) {
  const double count = arguments.number(names.count);
  const double gap = arguments.number("gap");
  const std::string_view size = arguments.flag(names.whole) ? names.whole : names.slab;
  const double pitch = (arguments.number(size) + gap) / (arguments.flag(names.whole) ? count : 1);
  if (pitch <= std::max(gap, 0.0)) {
    arguments.refuse(size, "this leaves no room for a slab. Give a larger size, or smaller gaps.");
  }
  const double curvature = arguments.flag(names.radius) ? 1 / arguments.number(names.radius) : 0;
  const double outermost = (count - 1) / 2 * pitch;
  if (outermost * std::abs(curvature) > 1) {
    arguments.object_to(names.radius,
                        fmt::format("the outer slabs lie beyond the radius. Give at least {} m, "
                                    "or 0 for no focusing.",
                                    outermost));
  }
  return {(count * pitch - gap) / 2, (pitch - gap) / 2, pitch, 1 / pitch, curvature};
}

kernel::SlabArray<double> read_slab_array(const Arguments& arguments) {
  return {read_slab_row(arguments, {"NH", "zwidth", "width", "RH"}),
          read_slab_row(arguments, {"NV", "yheight", "height", "RV"})};
}

kernel::Mosaic<double> read_slab_mosaic(const Arguments& arguments) {
  return arguments.flag("mosaic") ? read_mosaic(arguments, "mosaic", "mosaic") : read_mosaic(arguments);
}

Kernel build_monochromator_curved(Arguments& arguments) {
  return make_kernel(kernel::MonochromatorCurved<double>{
      read_slab_array(arguments),
      read_slab_mosaic(arguments),
      {arguments.number("r0"),
       read_reflectivity(arguments, "reflect", Column::kReflectivity, Column::kWavenumber)},
      {arguments.number("t0"),
       read_reflectivity(arguments, "transmit", Column::kTransmission, Column::kWavenumber)},
      std::abs(arguments.number("order"))});
}

Kernel build_monochromator_2foc(Arguments& arguments) {
  constexpr double kStandsForOne = 0.99;
  arguments.correct_mcstas(
      "whose Monochromator_2foc loses part of the direct beam, and turns rays only roughly");
  kernel::CrystalEfficiency<double> reflectivity{
      arguments.number("r0"),
      read_reflectivity(arguments, "reflect", Column::kReflectivity, Column::kWavenumber)};
  if (reflectivity.factor >= 1 && !reflectivity.table.exists()) reflectivity.factor = kStandsForOne;
  return make_kernel(kernel::Monochromator2Foc<double>{read_slab_array(arguments),
                                                       read_slab_mosaic(arguments), reflectivity});
}

ParameterTypes slab_array_parameters(Domain count) {
  const ParameterTypes array = {
      {"zwidth", "m", 0.01, kNonNegative, "Width of one slab"},
      {"yheight", "m", 0.01, kNonNegative, "Height of one slab"},
      {"width", "m", 0.0, kNonNegative, "Width of the array; replaces zwidth unless 0"},
      {"height", "m", 0.0, kNonNegative, "Height of the array; replaces yheight unless 0"},
      {"gap", "m", 0.0005, kNonNegative, "Between two slabs"},
      {"NH", "1", 11.0, count, "Number of slabs along z"},
      {"NV", "1", 11.0, count, "Number of slabs along y"},
      {"RH", "m", 0.0, kRadius, "Horizontal radius of curvature, about a point at x = RH; 0 for flat"},
      {"RV", "m", 0.0, kRadius, "Vertical radius of curvature, about a point at x = RV; 0 for flat"},
      {"mosaic", "arcmin", 0.0, kNonNegative, "Replaces both mosaich and mosaicv unless 0"},
      {"reflect", "", "", kFile, "Table of a factor to r0, against the wavenumber in 1/AA"},
      {"verbose", "1", 0.0, kFlag, "No effect"},
  };
  return array + mosaic_parameters();
}

}  // namespace

ComponentType monochromator_curved_type() {
  const ParameterTypes own = {
      {"r0", "1", 0.7, kNonNegative, "Peak reflectivity, for every order; 0 removes the component"},
      {"t0", "1", 1.0, kNonNegative, "Transmission of the rays that are not reflected"},
      {"transmit", "", "", kFile, "Table of a factor to t0, against the wavenumber in 1/AA"},
      {"order", "1", 0.0, kInteger, "The only order that is reflected; 0 for all"},
  };
  return {
      .name = "Monochromator_curved",
      .summary = "A focusing array of thin mosaic crystals in the y-z plane, which reflect or transmit",
      .parameters = slab_array_parameters(kCount) + own,
      .example = "width = 0.15\nheight = 0.12\nRV = 2.5\nDM = 3.355\n",
      .build = build_monochromator_curved,
      .role = Role::kReflector,
      .outline = draw::slab_array,
  };
}

ComponentType monochromator_2foc_type() {
  return {
      .name = "Monochromator_2foc",
      .summary =
          "A focusing array of thin crystals in the y-z plane, which reflects the first order by weight",
      .parameters = slab_array_parameters(kPositive) +
                    ParameterTypes{{"r0", "1", 0.7, kPositive, "Peak reflectivity; 1 stands for 0.99"}},
      .example = "width = 0.15\nheight = 0.12\nRV = 2.5\nDM = 3.355\n",
      .build = build_monochromator_2foc,
      .role = Role::kReflector,
      .outline = draw::slab_array,
  };
}

}  // namespace psim
