// Random numbers follow from a ray's identity, by Philox4x32-10 (Salmon et al., "Parallel random numbers: as
// easy as 1, 2, 3", SC11). No number depends on the thread, batch or buffer slot that holds the ray.
#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

struct RandomKey {
  U32 low, high;
};

// At a component that is aimed (see kernels/engine/boxes.hpp), a ray's first kAimedDraws draws fall within a
// box of the unit cube. Meanwhile its count of draws has kInBox set, and holds the number of that box.
inline constexpr int kAimedDraws = 4, kBoxSides = 4 * kAimedDraws;
inline constexpr U32 kInBox = 1U << 31, kDrawsInBox = 1U << 18, kMostBoxes = 1U << 10;

// A side holds its low end in 16 bits, and above them its width less one. Both count in steps of 1/kBoxGrid.
inline constexpr int kBoxGrid = 1 << 16;
inline constexpr int kWholeSide = int(U32(kBoxGrid - 1) << 16);

struct AimedKey : RandomKey {
  PSIM_FN constexpr AimedKey(RandomKey key = {}) : RandomKey(key) {}  // NOLINT(google-explicit-constructor)

  // Returns the four sides that hold for a draw, or null if it is a plain one.
  PSIM_FN const int* sides_for(U32 draws) const {
    const U32 box = draws / kDrawsInBox % kMostBoxes, draw = draws % kDrawsInBox;
    const bool is_aimed = boxes != nullptr && draws >= kInBox && draw < kAimedDraws && box < U32(boxes[0]);
    return is_aimed ? boxes + (1 + box * kBoxSides + 4 * draw) : nullptr;
  }

  const int* boxes = nullptr;  // At an aimed component, this points to the number of boxes and their sides.
};

// Moves a uniform number to between the ends of a side. Rounding must not take it to 1.
template <class R>
PSIM_FN R within(const R& low, const R& width, const R& uniform) {
  using T = Scalar<R>;
  return min((low + width * uniform) * T(1.0 / kBoxGrid), R(T(sizeof(T) == 8 ? 1 - 0x1p-33 : 1 - 0x1p-24)));
}

PSIM_FN int low_end_of(int side) { return side & (kBoxGrid - 1); }
PSIM_FN int width_of(int side) { return int(U32(side) >> 16) + 1; }

template <class Word>
struct WideProduct {
  Word low, high;
};

PSIM_FN WideProduct<U32> multiply_wide(U32 word, U32 factor) {
  const U64 product = U64(word) * factor;
  return {U32(product), U32(product >> 32)};
}

template <class Word>
PSIM_FN Array<Word, 4> philox(Array<Word, 4> counter, RandomKey key) {
#ifdef __CUDACC__
#pragma unroll
#else
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; ++round) {
    const auto a = multiply_wide(counter[0], 0xD2511F53U);
    const auto b = multiply_wide(counter[2], 0xCD9E8D57U);
    counter = {{b.high ^ counter[1] ^ key.low, b.low, a.high ^ counter[3] ^ key.high, a.low}};
    key = {key.low + 0x9E3779B9U, key.high + 0xBB67AE85U};
  }
  return counter;
}

// Returns the key of one seed and sweep point. It is a hash, so neighbouring seeds and points are unrelated.
PSIM_FN RandomKey random_key(U64 seed, U64 point) {
  const auto hash = philox<U32>({{U32(seed), U32(seed >> 32), U32(point), U32(point >> 32)}}, {0, 0});
  return {hash[0], hash[1]};
}

// The result is strictly between 0 and 1. Single precision takes the leading bits of the same word as double.
template <class T>
PSIM_FN T uniform_from_bits(U32 bits) {
  if constexpr (sizeof(T) == 8) {
    return (T(bits) + 0.5) * 0x1p-32;
  } else {
    return (T(bits >> 9) + 0.5F) * 0x1p-23F;
  }
}

// A stream says which random numbers are a ray's own, and how many of them it has used.
template <class R>
struct Stream {
  U64 source;   // This is the number of the source ray.
  U32 lineage;  // This tells apart the source ray's copies, over all splits so far.
  U32 draws;

  // Returns four uniform numbers, which count as used only if the ray wants them.
  PSIM_FN Array<R, 4> uniforms(RandomKey key, bool wanted) {
    const auto bits = philox<U32>({{U32(source), U32(source >> 32), lineage, draws}}, key);
    draws += wanted ? 1 : 0;
    return {{uniform_from_bits<R>(bits[0]), uniform_from_bits<R>(bits[1]), uniform_from_bits<R>(bits[2]),
             uniform_from_bits<R>(bits[3])}};
  }

  PSIM_FN Array<R, 4> uniforms(const AimedKey& key, bool wanted) {
    const int* sides = key.sides_for(draws);
    Array<R, 4> numbers = uniforms(RandomKey(key), wanted);
    if (sides == nullptr) return numbers;
    for (int i = 0; i < 4; ++i)
      numbers[i] = within(R(low_end_of(sides[i])), R(width_of(sides[i])), numbers[i]);
    return numbers;
  }
};

// Two independent standard normal numbers from two uniform ones (Box and Muller).
template <class R>
PSIM_FN Array<R, 2> normals(const R& u, const R& v) {
  const R radius = sqrt(log(u) * Scalar<R>(-2));
  const SinCos<R> angle = sincos_turns(v);
  return {{radius * angle.cos, radius * angle.sin}};
}

}  // namespace psim::kernel
