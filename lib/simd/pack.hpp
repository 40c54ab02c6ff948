// A pack holds several rays side by side in the processor's vector registers.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <xsimd/xsimd.hpp>

#include "kernels/core/modest_exp.hpp"

namespace psim::cpu {

// AVX-512's byte instructions are of no use here, and xsimd 8's code for them does not compile.
#if XSIMD_WITH_AVX512DQ
using Arch = xsimd::avx512dq;
#else
using Arch = xsimd::default_arch;
#endif

template <class T>
using Pack = xsimd::batch<T, Arch>;

template <class T>
using PackMask = xsimd::batch_bool<T, Arch>;

// PackBits holds whole numbers as wide as T.
template <class T>
using PackBits = Pack<std::conditional_t<sizeof(T) == sizeof(double), std::uint64_t, std::uint32_t>>;

template <class T>
inline constexpr int kLanes = static_cast<int>(Pack<T>::size);

template <class T>
PSIM_FN T& lane(Pack<T>& pack, int index) {
  return reinterpret_cast<T*>(&pack)[index];
}

template <class T>
PSIM_FN T lane(const Pack<T>& pack, int index) {
  return reinterpret_cast<const T*>(&pack)[index];
}

// Puts a pack together in registers: one that is loaded from its lanes' stores has to wait for them.
template <class T, class OfLane, int... Lanes>
PSIM_FN Pack<T> assemble(const OfLane& of_lane, std::integer_sequence<int, Lanes...> /*lanes*/) {
  return Pack<T>{of_lane(Lanes)...};
}

template <class T, class OfLane>
PSIM_FN Pack<T> assemble(const OfLane& of_lane) {
  return assemble<T>(of_lane, std::make_integer_sequence<int, kLanes<T>>());
}

// This is the inverse of bits_of.
template <class T>
PSIM_FN PackMask<T> mask_of(unsigned bits) {
  using Word = typename PackBits<T>::value_type;
  const PackBits<T> own_bits = assemble<Word>([](int i) { return Word{1} << i; });
  return std::bit_cast<PackMask<T>>((PackBits<T>(bits) & own_bits) == own_bits);
}

// Bit i tells whether the mask is set in lane i.
template <class T>
PSIM_FN unsigned bits_of(const PackMask<T>& mask) {
#if XSIMD_WITH_AVX512F
  return mask.data;
#elif XSIMD_WITH_AVX
  if constexpr (sizeof(T) == sizeof(double)) {
    return _mm256_movemask_pd(mask);
  } else {
    return _mm256_movemask_ps(mask);
  }
#else
  const Pack<T> ones = select(mask, Pack<T>(1), Pack<T>(0));
  unsigned bits = 0;
  for (int i = 0; i < kLanes<T>; ++i) bits |= static_cast<unsigned>(lane(ones, i)) << i;
  return bits;
#endif
}

// While it lives, this thread treats subnormal floats as 0, as the GPU does. Weights reach them in single
// precision, and x86 is a hundred times slower there.
template <class T>
class FlushTinyNumbers {
#ifdef __SSE2__
 public:
  FlushTinyNumbers() {
    if (sizeof(T) == sizeof(float)) _mm_setcsr(before_ | kFlushResultsAndOperands);
  }
  ~FlushTinyNumbers() { _mm_setcsr(before_); }

 private:
  static constexpr unsigned kFlushResultsAndOperands = 0x8040;
  unsigned before_ = _mm_getcsr();
#endif
};

}  // namespace psim::cpu

namespace xsimd {

#if XSIMD_VERSION_MAJOR < 9 && XSIMD_WITH_AVX && !XSIMD_WITH_AVX512F
// xsimd's own negation takes five instructions.
template <>
PSIM_FN psim::cpu::PackMask<double> psim::cpu::PackMask<double>::operator!() const noexcept {
  return ~*this;
}
template <>
PSIM_FN psim::cpu::PackMask<float> psim::cpu::PackMask<float>::operator!() const noexcept {
  return ~*this;
}
#endif

// This is declared beside xsimd's own functions, where kernels/ finds it.
template <class T>
PSIM_FN psim::cpu::Pack<T> only_if(const psim::cpu::PackMask<T>& mask, const psim::cpu::Pack<T>& value) {
#if XSIMD_WITH_AVX512F
  return select(mask, value, psim::cpu::Pack<T>(0));
#else
  return value & psim::cpu::Pack<T>(mask.data);
#endif
}

}  // namespace xsimd

namespace psim::kernel {

template <class T>
struct NumberTraits<cpu::Pack<T>> {
  using Scalar = T;
  using Mask = cpu::PackMask<T>;
  using Count = cpu::Pack<T>;

  // lane_by_lane uses these two.
  static PSIM_FN T lane(const cpu::Pack<T>& pack, int index) { return cpu::lane(pack, index); }
  template <class OfLane>
  static PSIM_FN cpu::Pack<T> assemble(const OfLane& of_lane) {
    return cpu::assemble<T>(of_lane);
  }
};

template <class T>
struct PowerOfTwo<cpu::Pack<T>> {
  static PSIM_FN cpu::Pack<T> of(const cpu::Pack<T>& shifted) {
    return std::bit_cast<cpu::Pack<T>>(std::bit_cast<cpu::PackBits<T>>(shifted)
                                       << (std::numeric_limits<T>::digits - 1));
  }
};

}  // namespace psim::kernel
