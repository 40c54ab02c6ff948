// NCrystal_sample is a convex body of any of NCrystal's materials. Rays scatter as often as neutrons would.
#include "kernels/materials/bulk_sample.hpp"
#include "lib/components/libraries/host_kernel.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/ncrystal/isotropic.hpp"
#include "lib/components/ncrystal/medium.hpp"
#include "lib/components/ncrystal/ray_numbers.hpp"
#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/shape.hpp"

namespace psim {
namespace {

// This sample's material has no tables, so the library draws each scattering.
struct LibrarySample {
  kernel::BulkBody<double> body;
  std::shared_ptr<const ncrystal::Medium> medium;
};

// The class is both the host kernel and its scattering law.
template <class T>
class LibrarySampleKernel {
 public:
  explicit LibrarySampleKernel(const LibrarySample& sample)
      : body_(narrow<T>(sample.body)), sampler_(sample.medium->sampler([this] { return numbers_.next(); })) {}

  void trace(kernel::Ray<T>& ray, const cpu::Context<T>& context) {
    numbers_ = {&ray.stream, context.key};
    body_.trace(*this, ray, context);
  }

  kernel::Rates<T> rates(const kernel::Ray<T>& ray, const cpu::Context<T>& /*context*/) {
    const Vector velocity = ray.velocity.template as<double>();
    const double speed = length(velocity);
    const ncrystal::Attenuation per_metre = sampler_->attenuation(velocity);
    return {static_cast<T>(per_metre.scattering * speed), static_cast<T>(per_metre.absorption * speed)};
  }

  T scatter(kernel::Ray<T>& ray, const cpu::Context<T>& /*context*/,
            const kernel::Array<T, 3>& /*uniforms*/) {
    ray.velocity = sampler_->scatter(ray.velocity.template as<double>()).template as<T>();
    ray.absorb(dot(ray.velocity, ray.velocity) == 0);
    return 1;
  }

 private:
  kernel::BulkBody<T> body_;
  std::unique_ptr<ncrystal::Sampler> sampler_;
  ncrystal::RayNumbers<T> numbers_;
};

kernel::Shape<double> read_convex_shape(const Arguments& arguments) {
  using kernel::SampleForm;
  const double radius = arguments.number("radius");
  const Vector half = read_sides(arguments) * 0.5;
  if (radius == 0 && half.x > 0 && half.y > 0 && half.z > 0)
    return {.solid = SampleForm::kBox, .outer = half};
  if (radius == 0 || half.x > 0 || half.z > 0) {
    arguments.refuse(
        "these sizes make no shape. Give xwidth, yheight and zdepth for a box, radius and yheight for a "
        "cylinder, or radius alone for a sphere.");
  }
  if (half.y > 0) return {.solid = SampleForm::kCylinder, .outer = {radius, half.y, radius}};
  return {.solid = SampleForm::kSphere, .outer = {radius, radius, radius}};
}

Kernel build_ncrystal_sample(Arguments& arguments) {
  arguments.neglect_gravity("within the sample");
  const int mode = arguments.integer("absorptionmode");
  if (mode < 0 || mode > 2) arguments.refuse("absorptionmode", "there is no such mode. Give 0, 1 or 2.");
  if (!arguments.flag("multscat")) note_attenuated_exit(arguments);
  const kernel::BulkBody<double> body{{.shape = read_convex_shape(arguments)},
                                      static_cast<kernel::AbsorptionMode>(mode),
                                      arguments.flag("multscat")};
  if (const auto material = ncrystal::tabulate_material(arguments, "cfg", arguments.text("cfg")))
    return make_kernel(kernel::BulkSample<double>{body, *material});
  return make_host_kernel<LibrarySampleKernel>(LibrarySample{body, ncrystal::read_medium(arguments, "cfg")});
}

}  // namespace

ComponentType ncrystal_sample_type() {
  return {.name = "NCrystal_sample",
          .summary = "A box, cylinder or sphere of a powder, crystal, liquid or gas, by the NCrystal library",
          .parameters = {{"cfg", "", "void", kText, "NCrystal's configuration string"},
                         {"xwidth", "m", 0.0, kNonNegative, "Width of a box"},
                         {"yheight", "m", 0.0, kNonNegative, "Height of a box or a cylinder"},
                         {"zdepth", "m", 0.0, kNonNegative, "Depth of a box"},
                         {"radius", "m", 0.0, kNonNegative, "Radius of a cylinder or a sphere"},
                         {"absorptionmode", "", 1.0, kInteger,
                          "0 for no absorption, 1 to lower the weight, 2 to end rays by chance"},
                         {"multscat", "", 1.0, kFlag, "Whether a ray may scatter more than once"}},
          .example = "cfg = \"Al_sg225.ncmat;temp=80K\"\nradius = 0.005\nyheight = 0.03",
          .build = build_ncrystal_sample,
          .role = Role::kSample,
          .outline = draw::body};
}

}  // namespace psim
