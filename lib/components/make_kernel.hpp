// All that a builder needs.
#pragma once

#include <boost/core/demangle.hpp>
#include <cstring>
#include <typeinfo>

#include "lib/components/arguments.hpp"
#include "lib/components/narrow.hpp"
#include "lib/cpu/trace_batch.hpp"

namespace psim {

template <class T, class Component>
KernelForm<T> make_kernel_form(const Component& component) {
  static_assert(std::is_trivially_copyable_v<Component>);
  static const std::string type = boost::core::demangle(typeid(Component).name());
  KernelForm<T> form{type, std::vector<std::byte>(sizeof component), &cpu::trace_batch<Component, T>};
  std::memcpy(form.data.data(), &component, sizeof component);
  return form;
}

// Takes a struct of kernels/, filled in in double precision. Its further template arguments must be types.
template <class Component>
Kernel make_kernel(const Component& component) {
  return {make_kernel_form<double>(component), make_kernel_form<float>(narrow<float>(component)),
          kernel::kTraitsOf<Component>};
}

}  // namespace psim
