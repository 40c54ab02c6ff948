// A script's memory has one cell for each scalar, and is reached through pointers that know their bounds.
#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

PSIM_FN Cell real_cell(double value) { return {value}; }

PSIM_FN Cell integer_cell(I64 value) {
  Cell cell;
  cell.integer = value;
  return cell;
}

// Statics and heap are shared by all rays. An address among the statics follows from the scripts' text alone,
// so code may hold it. Whatever has a size that depends on a parameter's value is on the heap.
enum Space : int { kNowhere, kLocalSpace, kStaticSpace, kHeapSpace };

inline constexpr int kSpaceCells = 1 << 21;
inline constexpr int kObjectCells = (1 << 20) - 1;

struct Pointer {
  int space;
  int begin, size;  // These give the bounds of the object that the pointer points into.
  int offset;

  PSIM_FN static Pointer from(Cell cell) {
    const U64 bits = cell.integer;
    return {int(bits >> 62), int(bits >> 41) & (kSpaceCells - 1), int(bits >> 21) & kObjectCells,
            int(U32(bits) << 11) >> 11};
  }

  PSIM_FN Cell cell() const {
    return integer_cell(U64(space) << 62 | U64(begin) << 41 | U64(size) << 21 | (U32(offset) << 11 >> 11));
  }

  // A pointer that strays too far to be represented loses its object for good.
  PSIM_FN Pointer advanced(I64 cells) const {
    const I64 target = I64(U64(offset) + U64(cells));
    if (target < -kObjectCells || target > kObjectCells) return {space, begin, 0, 0};
    return {space, begin, size, int(target)};
  }

  PSIM_FN bool holds(int cells) const { return offset >= 0 && offset + cells <= size; }
  PSIM_FN Pointer narrowed(int cells) const { return {space, begin + offset, cells, 0}; }
  PSIM_FN I64 address() const { return (I64(space) << 32) + begin + offset; }
};

PSIM_FN Cell local_pointer(int begin, int size) { return Pointer{kLocalSpace, begin, size, 0}.cell(); }

struct Region {
  Cell* cells;
  int size;
};

struct ScriptMemory {
  Region local, statics, heap;
  bool shared_is_writable;

  // Returns null if out of bounds. The region is checked too, since any bits can be read as a pointer.
  PSIM_FN Cell* readable(Cell bits) const {
    const Pointer pointer = Pointer::from(bits);
    const int index = pointer.begin + pointer.offset;
    if (!pointer.holds(1)) return nullptr;
    if (pointer.space == kLocalSpace && index < local.size) return local.cells + index;
    if (pointer.space == kStaticSpace && index < statics.size) return statics.cells + index;
    if (pointer.space == kHeapSpace && index < heap.size) return heap.cells + index;
    return nullptr;
  }

  PSIM_FN Cell* writable(Cell bits) const {
    return shared_is_writable || Pointer::from(bits).space == kLocalSpace ? readable(bits) : nullptr;
  }

  // Returns -1 if the string does not end inside its object.
  PSIM_FN int string_length(Cell bits) const {
    for (int length = 0;; ++length) {
      const Cell* character = readable(Pointer::from(bits).advanced(length).cell());
      if (character == nullptr) return -1;
      if (character->integer == 0) return length;
    }
  }
};

}  // namespace psim::kernel
