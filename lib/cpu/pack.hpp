// Several rays side by side in the processor's vector registers.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>
#include <xsimd/xsimd.hpp>

#include "kernels/core/modest_exp.hpp"
#include "kernels/core/ray.hpp"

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
inline constexpr int kLanes = static_cast<int>(Pack<T>::size);

template <class T>
PSIM_FN T& lane(Pack<T>& pack, int index) {
  return reinterpret_cast<T*>(&pack)[index];
}

template <class T>
PSIM_FN T lane(const Pack<T>& pack, int index) {
  return reinterpret_cast<const T*>(&pack)[index];
}

// 1 where the mask is set, else 0.
template <class T>
PSIM_FN Pack<T> ones_where(const xsimd::batch_bool<T, Arch>& mask) {
  return select(mask, Pack<T>(1), Pack<T>(0));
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

// Philox's words, each in the low half of a 64-bit lane, where the vector multiply takes it. The upper
// halves hold rubbish.
struct Words {
  using Lanes = xsimd::batch<std::uint64_t, Arch>;
  Lanes lanes;

  friend PSIM_FN Words operator^(const Words& a, const Words& b) { return {a.lanes ^ b.lanes}; }
  friend PSIM_FN Words operator^(const Words& a, kernel::U32 b) { return {a.lanes ^ Lanes(b)}; }

  friend PSIM_FN kernel::WideProduct<Words> multiply_wide(const Words& words, kernel::U32 factor) {
#if XSIMD_WITH_AVX512F
    const Lanes product = _mm512_mul_epu32(words.lanes, Lanes(factor));
#elif XSIMD_WITH_AVX2
    const Lanes product = _mm256_mul_epu32(words.lanes, Lanes(factor));
#else
    const Lanes product = (words.lanes & Lanes(0xFFFFFFFFU)) * Lanes(factor);
#endif
    return {{product}, {product >> 32}};
  }
};

}  // namespace psim::cpu

namespace xsimd {

// xsimd's own may round twice, and does with AVX-512 in version 8. This one is found beside it, and wins.
template <class T>
PSIM_FN psim::cpu::Pack<T> fma(const psim::cpu::Pack<T>& x, const psim::cpu::Pack<T>& y,
                               const psim::cpu::Pack<T>& z) {
  using psim::cpu::lane;
  psim::cpu::Pack<T> sum = z;
  for (int i = 0; i < psim::cpu::kLanes<T>; ++i)
    lane(sum, i) = psim::kernel::fma(lane(x, i), lane(y, i), lane(z, i));
  return sum;
}

}  // namespace xsimd

namespace psim::kernel {

template <class T>
struct NumberTraits<cpu::Pack<T>> {
  using Scalar = T;
  using Mask = xsimd::batch_bool<T, cpu::Arch>;
  using Count = cpu::Pack<T>;
};

// Takes half the time of xsimd's, which divides.
template <class T>
struct ModestExp<cpu::Pack<T>> {
  using R = cpu::Pack<T>;
  static constexpr bool kDouble = sizeof(T) == sizeof(double);
  using Bits = xsimd::batch<std::conditional_t<kDouble, std::uint64_t, std::uint32_t>, cpu::Arch>;

  static PSIM_FN R of(const R& exponent) {
    const R x = min(max(exponent, R(-60)), R(60));
    // Adding this rounds to a whole number, which it leaves in the last bits with an exponent's bias.
    constexpr T kShifter = kDouble ? T(0x1.8p52 + 1023) : T(0x1.8p23 + 127);
    const R shifted = x * T(std::numbers::log2e) + kShifter;
    const R doublings = shifted - kShifter;
    const R power = std::bit_cast<R>(std::bit_cast<Bits>(shifted) << (std::numeric_limits<T>::digits - 1));
    const R r = (x - doublings * T(0.693359375)) + doublings * T(2.1219444005469057e-4);  // ln 2 in two parts
    // Taylor's series, with even and odd terms apart so that they run side by side.
    const R r2 = r * r;
    R even(1.0 / 720);
    R odd(1.0 / 5040);
    if constexpr (kDouble) {
      even += ((r2 * (1.0 / 479001600) + 1.0 / 3628800) * r2 + 1.0 / 40320) * r2;
      odd += (r2 * (1.0 / 39916800) + 1.0 / 362880) * r2;
    }
    even = ((even * r2 + T(1.0 / 24)) * r2 + T(0.5)) * r2 + T(1);
    odd = ((odd * r2 + T(1.0 / 120)) * r2 + T(1.0 / 6)) * r2 + T(1);
    return (odd * r + even) * power;
  }
};

template <class T>
struct Stream<cpu::Pack<T>> {
  static constexpr int kLanes = cpu::kLanes<T>;

  std::uint64_t source[kLanes];
  std::uint64_t history[kLanes];  // the lineage, and above it the draws

  PSIM_FN Stream<T> get(int lane) const {
    return {source[lane], U32(history[lane]), U32(history[lane] >> 32)};
  }

  PSIM_FN void set(int lane, const Stream<T>& stream) {
    source[lane] = stream.source;
    history[lane] = stream.lineage | std::uint64_t{stream.draws} << 32;
  }

  PSIM_FN Array<cpu::Pack<T>, 4> uniforms(RandomKey key, const xsimd::batch_bool<T, cpu::Arch>& wanted) {
    using Lanes = cpu::Words::Lanes;
    std::uint64_t bits[4][kLanes];
    for (int first = 0; first < kLanes; first += Lanes::size) {
      const Lanes sources = Lanes::load_unaligned(source + first);
      const Lanes histories = Lanes::load_unaligned(history + first);
      const auto words =
          philox<cpu::Words>({{{sources}, {sources >> 32}, {histories}, {histories >> 32}}}, key);
      for (int i = 0; i < 4; ++i) words[i].lanes.store_unaligned(bits[i] + first);
    }
    Array<cpu::Pack<T>, 4> numbers;
    for (int i = 0; i < 4; ++i) {
      T values[kLanes];
      for (int lane = 0; lane < kLanes; ++lane) values[lane] = uniform_from_bits<T>(U32(bits[i][lane]));
      numbers[i] = cpu::Pack<T>::load_unaligned(values);
    }
    const cpu::Pack<T> used = cpu::ones_where(wanted);
    for (int lane = 0; lane < kLanes; ++lane) {
      history[lane] += cpu::lane(used, lane) != 0 ? std::uint64_t{1} << 32 : 0;
    }
    return numbers;
  }
};

}  // namespace psim::kernel
