// Compiled scripts: three-address code on the slots of a function's frame.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/script/operations.hpp"
#include "lib/base/error.hpp"
#include "lib/script/types.hpp"

namespace psim::script {

using kernel::Cell;

// Unless it says otherwise, a, b and c are slots. "List" is Function::lists from index b, c entries long.
enum class Op : std::uint8_t {
  kConstant,      // a = the bits of b and c
  kLoadRay,       // a = local cell number b
  kStoreRay,      // local cell number b = a
  kLoadStatic,    // a = static cell number b
  kStoreStatic,   // static cell number b = a
  kLoadBinding,   // a = the component's binding number b
  kFrameAddress,  // a = pointer to the c slots from number b
  kRayAddress,    // a = pointer to the c local cells from number b
  kLoad,          // a = *b
  kStore,         // *b = a. Number c is the static variable that b is known to point into, or 0
  kNarrow,        // a = pointer to just the c cells at b
  kLabel,         // number b is here. Finished code has none, and jumps to instruction numbers
  kJump,          // to b
  kJumpIf,        // to b, if a is not 0
  kJumpUnless,    // to b, if a is 0
  kSpend,         // number b of the steps that a script may take
  kCheckDivisor,  // a must not be 0
  kRefuseIf,      // stops with message number b, if a is not 0
  kCall,          // a... = the function whose number starts the list, of the slots in the rest
  kNative,        // likewise, for one of kernels/script/natives.hpp
  kReturn,        // the result is in the first slots
  kExit,          // with status a
  kPrint,         // a = printf of the list, which holds a PrintedKind and a slot for each argument
  kFormat,        // a = snprintf, likewise
  kOpenFile,      // a = fopen of the two slots in the list
  kPrintToFile,   // a = fprintf, with a list like kPrint's
  kParseReal,     // a = atof(b)
  kAllocate,      // a = pointer to b new cells on the heap
  kFree,          // a
  kSetNcount,     // to a
  kRefuse,        // a = nothing: stops with message number b
// a = operation(b, c)
#define PSIM_ENUMERATE(Name, ...) k##Name,
  PSIM_SCRIPT_PURE(PSIM_ENUMERATE)
#undef PSIM_ENUMERATE
};

struct Instruction {
  Op op;
  int a = 0, b = 0, c = 0;
  int line = 0;  // below the start of the function's source

  bool is_jump() const { return op == Op::kJump || op == Op::kJumpIf || op == Op::kJumpUnless; }
  Cell constant() const { return kernel::integer_cell(kernel::U64(kernel::U32(c)) << 32 | kernel::U32(b)); }
};
using Code = std::vector<Instruction>;

// A function's number in the upper half, and a line of its source in the lower.
using Site = std::int64_t;

struct Function {
  static constexpr int kScript = -1;  // the number of a setup, expression or per-ray script

  std::string name;
  int number = kScript;
  Location where;  // of the source that holds it
  const Type* result = nullptr;
  std::vector<const Type*> parameters;
  bool is_defined = false;
  bool is_library = false;  // its faults are reported at the caller's site
  bool assigns_weight = false;

  Code code;
  std::vector<int> lists;
  int slots = 0;  // the result, the parameters, then variables and temporaries

  Site site(const Instruction& instruction) const {
    return Site{number} * (Site{1} << 32) + instruction.line;
  }
};

struct Native {
  std::string_view name, script_name;
  int arguments;
  kernel::U32 reads, writes;  // ray cells
};
const std::vector<Native>& natives();

// A char has a sign, as on x86.
inline Cell character_cell(char c) { return kernel::operation::ToChar(kernel::integer_cell(c), {}); }

// For the operations of kernels/script/operations.hpp.
Cell apply(Op op, Cell a, Cell b);
std::string_view operation_name(Op op);

}  // namespace psim::script
