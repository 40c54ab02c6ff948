// narrow() turns a struct of kernels/ from double to single precision, member by member, so that a builder is
// written once and computes in double.
#pragma once

#include <cstddef>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <vector>

#include "kernels/core/number.hpp"

namespace psim {
namespace narrowing {

struct AnyType {
  template <class Member>
  operator Member() const;
};

template <class Struct, class... Members>
constexpr int count_members() {
  if constexpr (requires { Struct{Members{}..., AnyType{}}; }) {
    return count_members<Struct, Members..., AnyType>();
  } else {
    return sizeof...(Members);
  }
}

template <class Struct>
auto members_of(Struct& whole) {
  constexpr int kCount = count_members<std::remove_const_t<Struct>>();
  static_assert(kCount <= 16, "gather some of the members in a struct of their own");
  if constexpr (kCount == 0) return std::tuple<>();
#define PSIM_TIE(count, ...)         \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = whole;     \
    return std::tie(__VA_ARGS__);    \
  }
  PSIM_TIE(1, a)
  PSIM_TIE(2, a, b)
  PSIM_TIE(3, a, b, c)
  PSIM_TIE(4, a, b, c, d)
  PSIM_TIE(5, a, b, c, d, e)
  PSIM_TIE(6, a, b, c, d, e, f)
  PSIM_TIE(7, a, b, c, d, e, f, g)
  PSIM_TIE(8, a, b, c, d, e, f, g, h)
  PSIM_TIE(9, a, b, c, d, e, f, g, h, i)
  PSIM_TIE(10, a, b, c, d, e, f, g, h, i, j)
  PSIM_TIE(11, a, b, c, d, e, f, g, h, i, j, k)
  PSIM_TIE(12, a, b, c, d, e, f, g, h, i, j, k, l)
  PSIM_TIE(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  PSIM_TIE(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  PSIM_TIE(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  PSIM_TIE(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
#undef PSIM_TIE
}

template <class From, class To>
void copy(const From& from, To& to) {
  if constexpr (std::is_scalar_v<From> || std::is_same_v<From, To>) {
    to = static_cast<To>(from);
  } else if constexpr (requires { from.elements; }) {
    for (std::size_t i = 0; i < std::size(from.elements); ++i) copy(from.elements[i], to.elements[i]);
  } else {
    const auto copy_all = [&](const auto&... sources) {
      std::apply([&](auto&... targets) { (copy(sources, targets), ...); }, members_of(to));
    };
    std::apply(copy_all, members_of(from));
  }
}

// `bytes` is the place of `part` in a copy.
template <class Part>
void copy_bytes(const Part& part, std::byte* bytes) {
  const auto copy_member = [&](const auto& member) {
    copy_bytes(member, bytes + (reinterpret_cast<const std::byte*>(&member) -
                                reinterpret_cast<const std::byte*>(&part)));
  };
  if constexpr (std::is_scalar_v<Part>) {
    std::memcpy(bytes, &part, sizeof part);
  } else if constexpr (requires { part.elements; }) {
    for (const auto& element : part.elements) copy_member(element);
  } else {
    std::apply([&](const auto&... members) { (copy_member(members), ...); }, members_of(part));
  }
}

}  // namespace narrowing

// Returns a struct's bytes with zeros for its padding, so that equal structs have equal bytes.
template <class Struct>
std::vector<std::byte> bytes_with_clear_padding(const Struct& whole) {
  std::vector<std::byte> bytes(sizeof whole);
  narrowing::copy_bytes(whole, bytes.data());
  return bytes;
}

template <class T, template <class...> class Struct, class... Tags>
Struct<T, Tags...> narrow(const Struct<double, Tags...>& from) {
  Struct<T, Tags...> to{};
  narrowing::copy(from, to);
  return to;
}

}  // namespace psim
