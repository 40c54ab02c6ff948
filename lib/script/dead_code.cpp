#include "lib/script/dead_code.hpp"

#include <algorithm>

namespace psim::script {
namespace {

struct Slots {
  int first = 0, count = 0;
};

// This marks what the instructions with effects depend on, without regard to the order in which they run.
class LiveCode {
 public:
  LiveCode(const Contents& contents, const Function& function)
      : contents_(contents),
        function_(function),
        writers_(function.slots),
        is_read_(function.slots),
        is_live_(function.code.size()) {
    for (std::size_t i = 0; i < function.code.size(); ++i) {
      const Slots written = all_that_it_writes(i);
      for (int slot = written.first; slot < written.first + written.count; ++slot)
        writers_[slot].push_back(i);
      if (written.count == 0) keep(i);
    }
    read({0, function.result->cells});
    while (!waiting_.empty()) {
      const Instruction& instruction = function.code[waiting_.back()];
      waiting_.pop_back();
      read_operands_of(instruction);
    }
  }

  bool has(std::size_t instruction) const { return is_live_[instruction]; }

 private:
  // Returns no slots if the instruction does more than to write some.
  Slots all_that_it_writes(std::size_t index) const {
    const Instruction& instruction = function_.code[index];
    switch (instruction.op) {
      case Op::kConstant:
      case Op::kLoadRay:
      case Op::kLoadStatic:
      case Op::kLoadBinding:
      case Op::kFrameAddress: return {instruction.a, 1};
      case Op::kCall: return cleared_by(index);
      default: return {instruction.a, instruction.op >= Op::kMove ? 1 : 0};
    }
  }

  // The declaration of a large array clears it by a call that follows its address and two constants.
  Slots cleared_by(std::size_t index) const {
    const auto& code = function_.code;
    const int* list = &function_.lists[code[index].b];
    const Function& callee = contents_.functions[list[0]];
    if (!callee.is_library || callee.name != "__fill" || index < 3) return {};
    const Instruction &address = code[index - 3], &size = code[index - 1];
    const bool is_whole_array = address.op == Op::kFrameAddress && address.a == list[1] &&
                                size.op == Op::kConstant && size.a == list[3] &&
                                size.constant().integer == address.c;
    const auto reads_result = [&](const Instruction& other) {
      return std::ranges::count(operands_of(other), code[index].a) > 0;
    };
    return is_whole_array && std::ranges::none_of(code, reads_result) ? Slots{address.b, address.c} : Slots{};
  }

  std::vector<int> operands_of(const Instruction& instruction) const {
    const auto listed = [&](int i) { return function_.lists[instruction.b + i]; };
    std::vector<int> slots;
    switch (instruction.op) {
      case Op::kConstant:
      case Op::kLoadRay:
      case Op::kLoadStatic:
      case Op::kLoadBinding:
      case Op::kFrameAddress:
      case Op::kRayAddress:
      case Op::kJump:
      case Op::kSpend:
      case Op::kReturn: return {};
      case Op::kStoreRay:
      case Op::kJumpIf:
      case Op::kJumpUnless:
      case Op::kCheckDivisor:
      case Op::kRefuseIf:
      case Op::kExit: return {instruction.a};
      case Op::kLoad:
      case Op::kNarrow:
      case Op::kParseReal: return {instruction.b};
      case Op::kStore: return {instruction.a, instruction.b};
      case Op::kCall:
      case Op::kNative:
        for (int i = 1; i < instruction.c; ++i) slots.push_back(listed(i));
        return slots;
      case Op::kPrint:
      case Op::kFormat:
        for (int i = 1; i < instruction.c; i += 2) slots.push_back(listed(i));
        return slots;
      default: return {instruction.b, instruction.c};
    }
  }

  void read_operands_of(const Instruction& instruction) {
    if (instruction.op == Op::kFrameAddress) read({instruction.b, instruction.c});
    for (const int slot : operands_of(instruction)) read({slot, 1});
  }

  void read(Slots slots) {
    for (int slot = slots.first; slot < slots.first + slots.count; ++slot) {
      if (is_read_[slot]) continue;
      is_read_[slot] = true;
      for (const std::size_t writer : writers_[slot]) keep(writer);
    }
  }

  void keep(std::size_t instruction) {
    if (!is_live_[instruction]) waiting_.push_back(instruction);
    is_live_[instruction] = true;
  }

  const Contents& contents_;
  const Function& function_;
  std::vector<std::vector<std::size_t>> writers_;  // These are the instructions that only write each slot.
  std::vector<bool> is_read_, is_live_;
  std::vector<std::size_t> waiting_;
};

}  // namespace

Function without_dead_code(const Contents& contents, Function function) {
  const LiveCode live(contents, function);
  Code kept;
  std::vector<int> new_places;
  for (std::size_t i = 0; i < function.code.size(); ++i) {
    new_places.push_back(static_cast<int>(kept.size()));
    if (live.has(i)) kept.push_back(function.code[i]);
  }
  for (Instruction& instruction : kept) {
    if (instruction.is_jump()) instruction.b = new_places[instruction.b];
  }
  function.code = std::move(kept);
  return function;
}

}  // namespace psim::script
