#pragma once

#include <boost/core/demangle.hpp>
#include <cstring>
#include <optional>
#include <span>
#include <typeinfo>

#include "lib/components/arguments.hpp"
#include "lib/components/drawing/drawing.hpp"
#include "lib/data/pools.hpp"

namespace psim::draw {

// The Subject is the component that is being drawn.
struct Subject {
  const Instance& instance;
  const Arguments& arguments;
  const Kernel& built;
  const Pools& pools;  // The pools hold the arrays of that kernel.

  // Returns the first of these parameters that the type has and that is not 0, or else 0.
  template <class... Others>
  double operator()(std::string_view name, Others... others) const {
    const double value = number_or_zero(name);
    if constexpr (sizeof...(others) > 0) return value != 0 ? value : (*this)(others...);
    return value;
  }

  double number_or_zero(std::string_view name) const {
    for (std::size_t i = 0; i < instance.arguments.size(); ++i) {
      if (instance.type->parameters[i].name == name && instance.arguments[i].value)
        return arguments.number(name);
    }
    return 0;
  }

  // Returns the struct that the builder filled in, or nothing if the kernel is of another type.
  template <class Component>
  std::optional<Component> kernel_as() const {
    const KernelForm<double>& form = built.in_double;
    if (form.type != boost::core::demangle(typeid(Component).name())) return std::nullopt;
    Component component;
    std::memcpy(&component, form.data.data(), sizeof component);
    return component;
  }

  // Returns the elements of one of the kernel's arrays.
  template <class Element>
  std::span<const Element> elements(const kernel::Pooled<Element>& array) const {
    return {reinterpret_cast<const Element*>(pools.numbers<double>().data() + array.offset),
            static_cast<std::size_t>(array.size)};
  }
};

}  // namespace psim::draw
