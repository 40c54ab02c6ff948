#include "lib/script/variable_use.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "kernels/script/natives.hpp"
#include "lib/script/contents.hpp"

namespace psim::script {
namespace {

class UseFinder {
 public:
  UseFinder(const Contents& contents, const RayScript& script, int cell)
      : contents_(contents),
        script_(contents.entries[script.entry].function),
        bindings_(script.bindings),
        cell_(cell) {}

  VariableUse run() {
    const Code& code = script_.code;
    const auto first =
        std::ranges::find_if(code, [&](const Instruction& i) { return reads(i) || writes(i); });
    use_.reads_first = first != code.end() && reads(*first);
    use_.may_write = can_reach_write();
    follow_paths();
    for (std::size_t known = 0, pass = 0; pass++ == 0 || known < derived_.size();) {
      known = derived_.size();
      for (const Instruction& instruction : code) follow_value(instruction);
    }
    if (derived_.contains(0)) use_.is_needed = true;  // Slot 0 holds the result.
    return use_;
  }

 private:
  bool reads(const Instruction& i) const { return i.op == Op::kLoadRay && i.b == cell_; }
  bool takes_address(const Instruction& i) const { return i.op == Op::kRayAddress && i.b == cell_; }
  bool writes(const Instruction& i) const {
    return (i.op == Op::kStoreRay && i.b == cell_) || (takes_address(i) && leads_to_library(i));
  }

  bool leads_to_library(const Instruction& from) const {
    const Instruction* end = script_.code.data() + script_.code.size();
    const Instruction* use = std::find_if(
        &from, end, [](const Instruction& i) { return i.op == Op::kCall || i.op == Op::kStore; });
    return use != end && use->op == Op::kCall && contents_.functions[script_.lists[use->b]].is_library;
  }

  // Returns the slots that are set in one place, from values that are the same for all rays.
  std::map<int, Cell> fixed_slots() const {
    std::map<int, int> mentions;  // This counts each slot's uses as `a`, other than in jumps.
    for (const Instruction& now : script_.code) mentions[now.a] += now.is_jump() ? 0 : 1;
    const std::map<int, int> addressable = addressable_frame(script_);
    std::map<int, Cell> fixed;
    for (const Instruction& now : script_.code) {
      if (mentions[now.a] != 1 || addressable.contains(now.a)) continue;
      if (now.op == Op::kConstant) fixed[now.a] = now.constant();
      if (now.op == Op::kLoadStatic) fixed[now.a] = contents_.statics[now.b];
      if (now.op == Op::kLoadBinding) fixed[now.a] = contents_.heap[bindings_ + now.b];
      if (now.op > Op::kMove && fixed.contains(now.b) && fixed.contains(now.c))
        fixed[now.a] = apply(now.op, fixed[now.b], fixed[now.c]);
    }
    return fixed;
  }

  bool can_reach_write() const {
    const std::map<int, Cell> fixed = fixed_slots();
    std::vector<bool> seen(script_.code.size());
    for (std::vector<int> open = {0}; !open.empty();) {
      const int at = open.back();
      open.pop_back();
      const Instruction& now = script_.code[at];
      if (writes(now) || takes_address(now)) return true;
      if (seen[at] || now.op == Op::kReturn) continue;
      seen[at] = true;
      std::optional<bool> jumps = now.op == Op::kJump;
      if (now.op == Op::kJumpIf || now.op == Op::kJumpUnless) {
        const auto condition = fixed.find(now.a);
        jumps.reset();
        if (condition != fixed.end()) jumps = (condition->second.integer != 0) == (now.op == Op::kJumpIf);
      }
      if (jumps != false) open.push_back(now.b);
      if (jumps != true) open.push_back(at + 1);
    }
    return false;
  }

  // Visits every instruction that the script can reach without writing the variable.
  void follow_paths() {
    use_.always_writes = true;
    std::vector<bool> seen(script_.code.size());
    for (std::vector<int> open = {0}; !open.empty();) {
      const int at = open.back();
      open.pop_back();
      const Instruction& now = script_.code[at];
      const bool ends_ray = now.op == Op::kExit || (now.op == Op::kStoreRay && now.b == kernel::kCellFate);
      if (seen[at] || writes(now) || ends_ray) continue;
      seen[at] = true;
      if (reads(now) || takes_address(now)) use_.reads_earlier = true;
      if (now.is_jump()) open.push_back(now.b);
      if (now.op == Op::kReturn) {
        use_.always_writes = false;
      } else if (now.op != Op::kJump) {
        open.push_back(at + 1);
      }
    }
  }

  // Notes where the values that derive from the variable go, whatever the order of the instructions.
  void follow_value(const Instruction& now) {
    const auto need_if = [&](bool derives) { use_.is_needed = use_.is_needed || derives; };
    const bool is_pure = now.op >= Op::kMove;
    if (reads(now) || (is_pure && (derived_.contains(now.b) || derived_.contains(now.c))))
      derived_.insert(now.a);
    switch (now.op) {
      case Op::kStoreRay:
        if (derived_.contains(now.a)) (now.b == cell_ ? use_.depends_on_itself : use_.is_needed) = true;
        break;
      case Op::kRayAddress: need_if(now.b == cell_); break;
      case Op::kFrameAddress:
        need_if(derived_.lower_bound(now.b) != derived_.lower_bound(now.b + now.c));
        break;
      case Op::kLoad: need_if(derived_.contains(now.b)); break;
      case Op::kStore: need_if(derived_.contains(now.a) || derived_.contains(now.b)); break;
      case Op::kJumpIf:
      case Op::kJumpUnless: need_if(derived_.contains(now.a)); break;
      case Op::kCall:
      case Op::kNative:
        if (!passes_derived(now, 1)) break;
        derived_.insert(now.a);
        use_.is_needed = true;
        break;
      case Op::kPrint:
      case Op::kFormat: need_if(passes_derived(now, 2)); break;
      default: break;
    }
  }

  bool passes_derived(const Instruction& call, int stride) const {
    for (int i = 1; i < call.c; i += stride) {
      if (derived_.contains(script_.lists[call.b + i])) return true;
    }
    return false;
  }

  const Contents& contents_;
  const Function& script_;
  int bindings_, cell_;
  std::set<int> derived_;  // These slots derive from the variable.
  VariableUse use_;
};

}  // namespace

VariableUse use_of(const Program& program, const RayScript& script, const std::string& uservar) {
  const int cell = kernel::kRayCells + program.find_uservar(uservar).value().cell;
  return UseFinder(program.contents(), script, cell).run();
}

bool may_set_velocity(const Program& program, const RayScript& script) {
  return (program.contents().entries[script.entry].effects.writes & kernel::kVelocityCells) != 0;
}

}  // namespace psim::script
