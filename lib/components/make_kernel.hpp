// This header is all that a builder needs besides its kernel. It brings fmt, <algorithm> and <cmath> too.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cmath>
#include <cstring>
#include <typeinfo>

#include "lib/base/narrow.hpp"
#include "lib/components/arguments.hpp"
#include "lib/components/drawing/shapes.hpp"
#include "lib/simd/trace_batch.hpp"

namespace psim {

template <class T, class Component>
KernelForm<T> make_kernel_form(const Component& component) {
  static_assert(std::is_trivially_copyable_v<Component>);
  static const std::string type = boost::core::demangle(typeid(Component).name());
  KernelForm<T> form{type, bytes_with_clear_padding(component)};
  if constexpr (requires { &Component::template act<cpu::Context<T>>; }) {
    form.act_on_cpu = &cpu::act_on_ray<Component, T>;
  } else {
    form.trace_on_cpu = &cpu::trace_batch<Component, T>;
  }
  return form;
}

// Takes a struct of kernels/, filled in in double precision. Its further template arguments must be types. A
// struct from elsewhere has no kHeader, and brings the CUDA text that defines it.
template <class Component>
Kernel make_kernel(const Component& component, std::string source = include_line_for(Component::kHeader)) {
  return {make_kernel_form<double>(component), make_kernel_form<float>(narrow<float>(component)),
          kernel::kTraitsOf<Component>, std::move(source)};
}

}  // namespace psim
