// Scripts compile to three-address code on the slots of a function's frame.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/script/operations.hpp"
#include "lib/base/error.hpp"
#include "lib/script/types.hpp"

namespace psim::kernel {
struct ScriptState;
}

namespace psim::script {

using kernel::Cell;

// a, b and c are slots, unless they are called numbers. "The list" is c entries of Function::lists from b.
enum class Op : std::uint8_t {
  kConstant,      // Sets a to the bits of numbers b and c.
  kLoadRay,       // Sets a to local cell number b.
  kStoreRay,      // Sets local cell number b to a.
  kLoadStatic,    // Sets a to static cell number b.
  kStoreStatic,   // Sets static cell number b to a.
  kLoadBinding,   // Sets a to the component's binding number b.
  kFrameAddress,  // Points a at the c slots from number b.
  kRayAddress,    // Points a at the c local cells from number b.
  kLoad,          // Sets a to *b.
  kStore,         // Sets *b to a. Number c is the static variable that b is known to point into, or 0.
  kNarrow,        // Points a at just the c cells at b.
  kLabel,         // Marks label number b. Finished code has no labels, and jumps to instruction numbers.
  kJump,          // Jumps to label b.
  kJumpIf,        // Jumps to label b if a is not 0.
  kJumpUnless,    // Jumps to label b if a is 0.
  kSpend,         // Spends number b of the steps that a script may take.
  kCheckDivisor,  // Fails if a is 0.
  kRefuseIf,      // Stops with message number b if a is not 0.
  kCall,       // Calls the function whose number starts the list, on the other slots. The result starts at a.
  kNative,     // Calls a function of kernels/script/natives.hpp in the same way.
  kReturn,     // Returns the result that is in the first slots.
  kExit,       // Exits with status a.
  kPrint,      // Sets a to printf of the list, which holds a PrintedKind and a slot for each argument.
  kFormat,     // Sets a to snprintf of such a list.
  kOpenFile,   // Sets a to fopen of the two slots in the list.
  kReadTable,  // Points a at the rows, the columns and the numbers of block c of the table named b.
  kPrintToFile,  // Sets a to fprintf of a list like kPrint's.
  kParseReal,    // Sets a to atof(b).
  kAllocate,     // Points a at b new cells on the heap.
  kFree,         // Frees a.
  kSetNcount,    // Sets the ncount to a.
  kRefuse,       // Stops with message number b, and never sets a.
// Each of the rest sets a to operation(b, c).
#define PSIM_ENUMERATE(Name, ...) k##Name,
  PSIM_SCRIPT_PURE(PSIM_ENUMERATE)
#undef PSIM_ENUMERATE
};

struct Instruction {
  Op op;
  int a = 0, b = 0, c = 0;
  int line = 0;  // Lines count from the start of the function's source.

  bool is_jump() const { return op == Op::kJump || op == Op::kJumpIf || op == Op::kJumpUnless; }
  Cell constant() const { return kernel::integer_cell(kernel::U64(kernel::U32(c)) << 32 | kernel::U32(b)); }
};
using Code = std::vector<Instruction>;

// A site has a function's number in its upper half, and a line of that function's source in the lower.
using Site = std::int64_t;

struct Function {
  static constexpr int kScript = -1;  // Every setup, expression and per-ray script has this number.

  std::string name;
  int number = kScript;
  Location where;  // This is the start of the source that holds the function.
  const Type* result = nullptr;
  std::vector<const Type*> parameters;
  bool is_defined = false;
  bool is_library = false;  // A library function's faults are reported at the caller's site.
  bool assigns_weight = false;

  Code code;
  std::vector<int> lists;
  int slots = 0;  // The slots hold the result, the parameters, then variables and temporaries.

  Site site(const Instruction& instruction) const {
    return Site{number} * (Site{1} << 32) + instruction.line;
  }
};

struct Native {
  std::string_view name, script_name;
  int arguments;
  kernel::U32 reads, writes;  // These are masks of ray cells.
  double (*function)(kernel::ScriptState&, const Cell* arguments);
};
const std::vector<Native>& natives();

// A char has a sign, as on x86.
inline Cell character_cell(char c) { return kernel::operation::ToChar(kernel::integer_cell(c), {}); }

// These two take only the operations of kernels/script/operations.hpp.
Cell apply(Op op, Cell a, Cell b);
std::string_view operation_name(Op op);

}  // namespace psim::script
