// A host kernel calls a library for each ray, and so runs on the CPU alone.
#pragma once

#include <cstring>
#include <memory>

#include "lib/components/kernel.hpp"
#include "lib/simd/trace_batch.hpp"

namespace psim {

template <class HostKernel, class Shared, class T>
void trace_on_host(const std::byte* data, cpu::Batch<T>& batch, cpu::Context<T>& context) {
  const void* shared = nullptr;
  std::memcpy(&shared, data, sizeof shared);
  HostKernel component(*static_cast<const Shared*>(shared));
  cpu::trace_each_ray(batch, context, [&](kernel::Ray<T>& ray) { component.trace(ray, context); });
}

// For each batch, a thread makes a HostKernel<T> from `shared` and calls its `trace`. A HostKernel may hold
// caches, but they must not change what becomes of a ray.
template <template <class> class HostKernel, class Shared>
Kernel make_host_kernel(Shared shared) {
  const std::shared_ptr<const void> host = std::make_shared<const Shared>(std::move(shared));
  const void* address = host.get();
  std::vector<std::byte> data(sizeof address);
  std::memcpy(data.data(), &address, sizeof address);
  Kernel made{.host = host};
  made.in_double = {"", data, &trace_on_host<HostKernel<double>, Shared, double>};
  made.in_single = {"", data, &trace_on_host<HostKernel<float>, Shared, float>};
  return made;
}

}  // namespace psim
