#pragma once

#include <optional>

#include "lib/script/code.hpp"

namespace psim::script {

// What an expression stands for while it is being compiled. Code is emitted as late as possible, so that
// `table[2].width` needs no pointer, and a variable whose address is never used can stay in a register.
struct Operand {
  enum Kind {
    kConstant,
    kObject,      // at a known place in its home. A temporary is an object in the frame
    kAddress,     // a pointer to such a place
    kIndirect,    // what the pointer in slot `begin` points to
    kAllocation,  // malloc of the bytes in slot `begin`, waiting to learn the type of its elements
  };
  enum Home { kFrame, kRay, kStatics, kHeap };

  Kind kind = kConstant;
  const Type* type = nullptr;
  Home home = kFrame;
  int begin = 0, size = 0, offset = 0;  // as in a kernel::Pointer
  std::optional<Cell> value;            // of a constant, or of a const variable that was given one
  bool is_variable = false;             // has an address
  bool is_const = false;
  int static_root = 0;  // the static variable that a computed pointer is known to point into
  // Of a whole number that comes from a division: the slot that is not 0 if that dropped a remainder.
  std::optional<int> remainder{};
  bool is_bits = false;  // a truth value or a mask, which nobody raises to a power

  int cell() const { return begin + offset; }

  static Operand constant(const Type* type, Cell value) { return {kConstant, type, kFrame, 0, 0, 0, value}; }
  static Operand variable(const Type* type, Home home, int cell) {
    return {kObject, type, home, cell, type->cells, 0, std::nullopt, true};
  }
};

}  // namespace psim::script
