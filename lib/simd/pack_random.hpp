#pragma once

#include <array>
#include <cstring>

#include "kernels/core/random.hpp"
#include "lib/simd/pack.hpp"

namespace psim::cpu {

// Each of Philox's words is in the low half of a 64-bit lane, where the vector multiply takes it. The upper
// halves hold rubbish.
struct Words {
  using Lanes = Pack<std::uint64_t>;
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

namespace psim::kernel {

template <class T>
struct Stream<cpu::Pack<T>> {
  using R = cpu::Pack<T>;
  using Bits = cpu::PackBits<T>;
  static constexpr bool kDouble = sizeof(T) == sizeof(double);
  static_assert(std::endian::native == std::endian::little);

  // The bytes of each lane's Stream<T> are cut into pieces as wide as T, so that they move like its numbers.
  static constexpr int kPieces = sizeof(Stream<T>) / sizeof(T);
  static constexpr int kLineagePiece = kPieces / 2;
  std::array<R, kPieces> pieces;

  PSIM_FN Stream<T> get(int lane) const {
    std::array<T, kPieces> own;
    for (int i = 0; i < kPieces; ++i) own[i] = cpu::lane(pieces[i], lane);
    return std::bit_cast<Stream<T>>(own);
  }

  PSIM_FN void set(int lane, const Stream<T>& stream) {
    const auto own = std::bit_cast<std::array<T, kPieces>>(stream);
    for (int i = 0; i < kPieces; ++i) cpu::lane(pieces[i], lane) = own[i];
  }

  PSIM_FN void add_to(int piece, const Bits& amounts) {
    pieces[piece] = std::bit_cast<R>(std::bit_cast<Bits>(pieces[piece]) + amounts);
  }

  template <class OfLane>
  PSIM_FN void set_draws(const OfLane& of_lane) {
    using Word = typename Bits::value_type;
    const Bits draws =
        cpu::assemble<Word>([&](int lane) { return Word{of_lane(lane)} << (kDouble ? 32 : 0); });
    pieces.back() =
        std::bit_cast<R>((std::bit_cast<Bits>(pieces.back()) & Bits(kDouble ? 0xFFFFFFFFU : 0)) | draws);
  }

  // Matches uniform_from_bits, by putting the bits into the fraction of a number from 1 to 2.
  PSIM_FN Array<R, 4> uniforms(RandomKey key, const cpu::PackMask<T>& wanted) {
    using Lanes = cpu::Words::Lanes;
    const auto piece = [&](int i) { return std::bit_cast<Lanes>(pieces[i]); };
    const Lanes low_halves(0xFFFFFFFFU);
    Array<R, 4> numbers;
    if constexpr (kDouble) {
      const auto words =
          philox<cpu::Words>({{{piece(0)}, {piece(0) >> 32}, {piece(1)}, {piece(1) >> 32}}}, key);
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i)
        numbers[i] = (std::bit_cast<R>((words[i].lanes & low_halves) << 20) | R(1)) - (1 - 0x1p-33);
    } else {
      const auto even = philox<cpu::Words>({{{piece(0)}, {piece(1)}, {piece(2)}, {piece(3)}}}, key);
      const auto odd =
          philox<cpu::Words>({{{piece(0) >> 32}, {piece(1) >> 32}, {piece(2) >> 32}, {piece(3) >> 32}}}, key);
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        const auto words = std::bit_cast<Bits>((even[i].lanes & low_halves) | (odd[i].lanes << 32));
        numbers[i] = (std::bit_cast<R>(words >> 9) | R(1)) - (1 - 0x1p-24F);
      }
    }
    const auto one_draw = static_cast<typename Bits::value_type>(kDouble ? 1ULL << 32 : 1);
    add_to(kPieces - 1, std::bit_cast<Bits>(only_if(wanted, std::bit_cast<R>(Bits(one_draw)))));
    return numbers;
  }

  PSIM_FN Array<R, 4> uniforms(const AimedKey& key, const cpu::PackMask<T>& wanted) {
    const R counts = pieces[kPieces - 1];
    const Array<R, 4> numbers = uniforms(RandomKey(key), wanted);
    return key.boxes == nullptr ? numbers
                                : within_boxes(key, counts, numbers[0], numbers[1], numbers[2], numbers[3]);
  }

  // The count of draws is in the upper 32 bits of each lane of the last piece.
  PSIM_FN static U32 draws_in(const R& last_piece, int lane) {
    return U32(std::bit_cast<typename Bits::value_type>(cpu::lane(last_piece, lane)) >> (kDouble ? 32 : 0));
  }

  static PSIM_OUTLINED Array<R, 4> within_boxes(AimedKey key, R counts, R first, R second, R third,
                                                R fourth) {
    static constexpr std::array<int, 4> kWhole{kWholeSide, kWholeSide, kWholeSide, kWholeSide};
    std::array<const int*, cpu::kLanes<T>> sides;
    for (int lane = 0; lane < cpu::kLanes<T>; ++lane) {
      const int* own = key.sides_for(draws_in(counts, lane));
      sides[lane] = own != nullptr ? own : kWhole.data();
    }
    Array<R, 4> numbers{{first, second, third, fourth}};
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      numbers[i] =
          within(cpu::assemble<T>([&](int lane) { return T(low_end_of(sides[lane][i])); }),
                 cpu::assemble<T>([&](int lane) { return T(width_of(sides[lane][i])); }), numbers[i]);
    }
    return numbers;
  }
};

}  // namespace psim::kernel
