#include "lib/components/volumes/tracing/master_kernel.hpp"

#include <fmt/core.h>

#include <cstring>

#include "lib/components/ncrystal/ray_numbers.hpp"
#include "lib/simd/trace_batch.hpp"

namespace psim::volumes {
namespace {

// One thread's access to the materials for which NCrystal itself draws the scattering.
template <class T>
class Library {
 public:
  explicit Library(const Media* media) {
    if (media == nullptr) return;
    for (const auto& medium : *media)
      samplers_.push_back(medium->sampler([this] { return numbers_.next(); }));
  }

  struct Process {
    Library& library;
    ncrystal::Sampler& sampler;

    T rate(const kernel::Ray<T>& ray, const cpu::Context<T>& /*context*/) const {
      const Vector velocity = ray.velocity.template as<double>();
      return static_cast<T>(sampler.attenuation(velocity).scattering * length(velocity));
    }

    void scatter(kernel::Ray<T>& ray, kernel::Collision<T>& /*collision*/,
                 const cpu::Context<T>& context) const {
      library.numbers_ = {&ray.stream, context.key};
      ray.velocity = sampler.scatter(ray.velocity.template as<double>()).template as<T>();
    }
  };

  Process process(int number) { return {*this, *samplers_[number]}; }

 private:
  ncrystal::RayNumbers<T> numbers_;
  std::vector<std::unique_ptr<ncrystal::Sampler>> samplers_;
};

template <class T>
using MasterIn = kernel::Master<T, kernel::Fixed<kernel::kAllVolumeFeatures>>;

template <class T>
[[gnu::noinline]] void trace_volumes_with(const Media* media, const std::byte* data, cpu::Batch<T>& batch,
                                          cpu::Context<T> context) {
  MasterIn<T> master;
  std::memcpy(&master, data, sizeof master);
  Library<T> library(media);
  cpu::trace_each_ray(batch, context, [&](kernel::Ray<T>& ray) { master.trace_with(library, ray, context); });
}

// A master that needs the library has the address of its media after its own struct.
template <class T, bool WithLibrary>
void trace_volumes(const std::byte* data, cpu::Batch<T>& batch, cpu::Context<T>& context) {
  const void* media = nullptr;
  if (WithLibrary) std::memcpy(&media, data + sizeof(MasterIn<T>), sizeof media);
  trace_volumes_with(static_cast<const Media*>(media), data, batch, context);
}

template <class T>
KernelForm<T> form_of(const Master& master, unsigned features, const void* media) {
  KernelForm<T> form{fmt::format("psim::kernel::Master<{}, psim::kernel::Fixed<{}U>>",
                                 sizeof(T) == sizeof(double) ? "double" : "float", features),
                     bytes_with_clear_padding(narrow<T>(master)),
                     media != nullptr ? &trace_volumes<T, true> : &trace_volumes<T, false>};
  if (media != nullptr) std::ranges::copy(std::as_bytes(std::span(&media, 1)), std::back_inserter(form.data));
  return form;
}

}  // namespace

Kernel make_master_kernel(const Master& master, unsigned features, const Media& media) {
  const bool needs_library = (features & kernel::kLibraryProcess) != 0;
  const std::shared_ptr<const void> host = needs_library ? std::make_shared<const Media>(media) : nullptr;
  return {.in_double = form_of<double>(master, features, host.get()),
          .in_single = form_of<float>(master, features, host.get()),
          .traits = Master::kTraits,
          .source = include_line_for(Master::kHeader),
          .host = host};
}

}  // namespace psim::volumes
