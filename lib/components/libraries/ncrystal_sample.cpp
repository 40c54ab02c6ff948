// NCrystal_sample is a convex body of any of NCrystal's materials. Rays scatter as often as neutrons would.
#include <cmath>

#include "kernels/samples/transport.hpp"
#include "lib/base/narrow.hpp"
#include "lib/components/arguments.hpp"
#include "lib/components/libraries/host_kernel.hpp"
#include "lib/components/ncrystal/medium.hpp"
#include "lib/components/samples/saving_rays.hpp"
#include "lib/components/samples/shape.hpp"

namespace psim {
namespace {

enum class AbsorptionMode { kNone, kByWeight, kByChance };

struct BulkSample {
  std::shared_ptr<const ncrystal::Medium> medium;
  kernel::Shape<double> shape;
  AbsorptionMode absorption;
  bool scatters_again;
};

template <class T>
class BulkSampleKernel {
 public:
  explicit BulkSampleKernel(const BulkSample& sample)
      : sample_(sample), sampler_(sample.medium->sampler([this] { return uniform(); })) {
    body_.shape = narrow<T>(sample.shape);
  }

  void trace(kernel::Ray<T>& ray, const cpu::Context<T>& context) {
    // A neutron takes some ten thousand steps to be absorbed in heavy water.
    constexpr int kMostScatterings = 1000000;
    bool stop_at_cavity = false;
    const kernel::Passage<T> first = body_.arrive(ray, context, stop_at_cavity);
    if (!(first.in_material() > 0)) return;
    ray_ = &ray;
    key_ = context.key;
    unused_ = 0;
    fly(ray, first.start, context);
    ray.start_flight();
    T to_surface = first.in_material();
    for (int order = 0; scatters_within(to_surface, order, context); ++order) {
      if (order == kMostScatterings) return ray.lose(true, kernel::kLoopLimit);
      ray.velocity = sampler_->scatter(ray.velocity.template as<double>()).template as<T>();
      if (dot(ray.velocity, ray.velocity) == 0) return ray.absorb(true);
      ray.scatter(true);
      to_surface = std::max(body_.shape.span_in(body_.shape.outer, ray.position, ray.velocity).leave, T(0));
    }
    ray.start_flight(ray.scattered > 0);
  }

 private:
  // Flies to the next scattering. Returns false if the surface or an absorption comes first.
  bool scatters_within(T to_surface, int order, const cpu::Context<T>& context) {
    kernel::Ray<T>& ray = *ray_;
    const Vector velocity = ray.velocity.template as<double>();
    const double speed = length(velocity);
    const ncrystal::Attenuation per_metre = sampler_->attenuation(velocity);
    const bool may_scatter = order == 0 || sample_.scatters_again;
    const double scattering = may_scatter ? per_metre.scattering * speed : 0;
    const double absorption = per_metre.absorption * speed;
    const double rate = scattering + (sample_.absorption == AbsorptionMode::kByChance ? absorption : 0);
    const double depth = -std::log(uniform());
    const bool interacts = depth < rate * to_surface;
    const double duration = interacts ? depth / rate : to_surface;
    fly(ray, static_cast<T>(duration), context);
    if (sample_.absorption == AbsorptionMode::kByWeight)
      ray.weight *= static_cast<T>(std::exp(-absorption * duration));
    if (!may_scatter) ray.weight *= static_cast<T>(std::exp(-per_metre.scattering * speed * duration));
    ray.absorb(interacts && rate > scattering && uniform() * rate >= scattering);
    return interacts && ray.alive();
  }

  // Draws from the ray's own stream, with all 32 bits in either precision.
  double uniform() {
    if (unused_ == 0) {
      kernel::Stream<T>& stream = ray_->stream;
      numbers_ = kernel::Stream<double>{stream.source, stream.lineage, stream.draws++}.uniforms(key_, false);
      unused_ = 4;
    }
    return numbers_[--unused_];
  }

  const BulkSample& sample_;
  std::unique_ptr<ncrystal::Sampler> sampler_;
  kernel::Transport<T> body_{};
  kernel::Ray<T>* ray_ = nullptr;
  kernel::AimedKey key_;
  kernel::Array<double, 4> numbers_{};
  int unused_ = 0;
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
  const kernel::Shape<double> shape = read_convex_shape(arguments);
  return make_host_kernel<BulkSampleKernel>(BulkSample{ncrystal::read_medium(arguments, "cfg"), shape,
                                                       static_cast<AbsorptionMode>(mode),
                                                       arguments.flag("multscat")});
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
          .cpu_only = true,
          .role = Role::kSample,
          .outline = draw::body};
}

}  // namespace psim
