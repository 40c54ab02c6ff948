#include "lib/components/compiled/trace.hpp"

#include <fmt/core.h>

#include <cstring>

#include "lib/components/compiled/program.hpp"
#include "lib/simd/trace_batch.hpp"

namespace psim::compiled {
namespace {

using kernel::CompiledLink;

template <class T>
PSIM_FN bool call(psim_ray_code* code, Image& image, const CompiledLink& link, kernel::Ray<T>& ray,
                  kernel::Cell* cells, const cpu::Context<T>& context, double* outputs) {
  psim_ray in_c = link.enter(ray, cells, context.has_gravity);
  image.start_ray({ray.stream.source, ray.stream.lineage, ray.stream.draws}, context.key);
  const bool result =
      code(image.component(link.component), &in_c, reinterpret_cast<psim_cell*>(cells), outputs) != 0;
  ray.stream.draws = image.draws();
  if (in_c._index != link.component + 1) {
    throw RunError(image.program().place_of(link.component),
                   "its code sends the ray to another component by setting _index. Use JUMP.");
  }
  if (link.magnet_cell >= 0 && link.precedes_built_in && in_c._absorbed == 0 &&
      (in_c.mcMagnet != nullptr || (in_c.mcgravitation != 0) != context.has_gravity)) {
    throw RunError(image.program().place_of(link.component),
                   fmt::format("rays leave it with {}, which the built-in type after it cannot heed. Name "
                               "all types from here on in --use-comp.",
                               in_c.mcMagnet != nullptr ? "a magnetic field of McStas's"
                                                        : "their own setting of mcgravitation"));
  }
  link.leave(in_c, ray, cells, context);
  return result;
}

// The spin must have precessed up to here, before the code uses it.
template <class T>
void precess(const CompiledLink& link, psim_ray& in_c, const cpu::Context<T>& context) {
  kernel::Ray<T> ray = context.batch->get(context.cursor);
  link.take_motion(in_c, ray);
  context.apply_field(ray);
  in_c.sx = ray.spin.x;
  in_c.sy = ray.spin.y;
  in_c.sz = ray.spin.z;
}

template <class T>
void trace_compiled(const std::byte* data, cpu::Batch<T>& batch, cpu::Context<T>& context) {
  CompiledLink link;
  std::memcpy(&link, data, sizeof link);
  Image& image = *context.image;
  psim_ray_code* const code = image.library().classes[link.component]->trace;
  if (context.field_marks != nullptr) image.on_flight = [&](psim_ray& ray) { precess(link, ray, context); };
  image.run(link.component, kTrace, [&] {
    double outputs[kernel::kRayOutputs] = {};
    cpu::trace_each_ray(batch, context, [&](kernel::Ray<T>& ray) PSIM_INLINE {
      call(code, image, link, ray, batch.cells_of(context.cursor), context, outputs);
      if (context.keeps_outputs) std::copy_n(outputs, kernel::kRayOutputs, ray.outputs.elements);
    });
  });
  image.on_flight = nullptr;
}

}  // namespace

Kernel make_compiled_kernel(const CompiledLink& link, unsigned traits) {
  const auto bytes = std::as_bytes(std::span(&link, 1));
  const std::vector<std::byte> data(bytes.begin(), bytes.end());
  return {{"", data, &trace_compiled<double>}, {"", data, &trace_compiled<float>}, traits};
}

template <class T>
bool run_own_script(int own_code, CompiledLink link, kernel::Ray<T>& ray, kernel::Cell* cells,
                    cpu::Context<T>& context) {
  Image& image = *context.image;
  link.component = image.program().unit().own_code[own_code].component;  // The link may be an implied Arm.
  double outputs[kernel::kRayOutputs];
  std::copy_n(ray.outputs.elements, kernel::kRayOutputs, outputs);
  bool result = false;
  const auto run = [&] {
    result = call(image.library().scripts[own_code], image, link, ray, cells, context, outputs);
  };
  image.run(link.component, kScript, std::ref(run));
  return result;
}

template bool run_own_script(int, CompiledLink, kernel::Ray<double>&, kernel::Cell*, cpu::Context<double>&);
template bool run_own_script(int, CompiledLink, kernel::Ray<float>&, kernel::Cell*, cpu::Context<float>&);

}  // namespace psim::compiled
