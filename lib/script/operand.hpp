#pragma once

#include <optional>

#include "lib/script/code.hpp"

namespace psim::script {

// An Operand stands for an expression during compilation. Code is emitted as late as possible, so that
// `table[2].width` needs no pointer, and a variable whose address is never used can stay in a register.
struct Operand {
  enum Kind {
    kConstant,
    kObject,    // The operand is at a known place in its home. A temporary is an object in the frame.
    kAddress,   // The operand is a pointer to such a place.
    kIndirect,  // The operand is what the pointer in slot `begin` points to.
    // The operand is a malloc of the bytes in slot `begin`, whose element type is still unknown.
    kAllocation,
  };
  enum Home { kFrame, kRay, kStatics, kHeap };

  Kind kind = kConstant;
  const Type* type = nullptr;
  Home home = kFrame;
  int begin = 0, size = 0, offset = 0;  // These are as in a kernel::Pointer.
  std::optional<Cell> value;            // A constant has a value, as has a const variable that was given one.
  bool is_variable = false;             // Only a variable has an address.
  bool is_const = false;
  int static_root = 0;  // A computed pointer is known to point into this static variable.
  // If a whole number comes from a division, this slot is not 0 when the division dropped a remainder.
  std::optional<int> remainder{};
  bool is_bits = false;  // The operand is a truth value or a mask, which nobody raises to a power.

  int cell() const { return begin + offset; }

  static Operand constant(const Type* type, Cell value) { return {kConstant, type, kFrame, 0, 0, 0, value}; }
  static Operand variable(const Type* type, Home home, int cell) {
    return {kObject, type, home, cell, type->cells, 0, std::nullopt, true};
  }
};

}  // namespace psim::script
