#include "lib/script/weight_power.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/script/natives.hpp"
#include "lib/script/contents.hpp"

namespace psim::script {
namespace {

// Zero is a multiple of any power.
constexpr double kAnyPower = std::numeric_limits<double>::infinity(), kNoPower = -kAnyPower;

bool depends_on_weight(double power) { return power != 0 && power != kAnyPower; }

// Returns the power of a sum, or of a value that may be either of the two.
double common_power(double a, double b) {
  return a == kAnyPower ? b : b == kAnyPower || a == b ? a : kNoPower;
}

double power_of_product(double a, double b) { return a == kAnyPower || b == kAnyPower ? kAnyPower : a + b; }

double power_of_result(Op op, double b, double c) {
  switch (op) {
    case Op::kMove:
    case Op::kNegateReal:
    case Op::kFabs:
    case Op::kToFloat:
    case Op::kIntegerToReal:
    case Op::kUnsignedToReal: return b;
    case Op::kAddReal:
    case Op::kSubtractReal:
    case Op::kFmin:
    case Op::kFmax:
    case Op::kHypot: return common_power(b, c);
    case Op::kMultiplyReal: return power_of_product(b, c);
    case Op::kDivideReal: return power_of_product(b, std::isfinite(c) ? -c : c);
    case Op::kSqrt: return b / 2;
    case Op::kEqualReal:
    case Op::kNotEqualReal:
    case Op::kLessReal:
    case Op::kAtMostReal: return common_power(b, c) == kNoPower ? kNoPower : 0;
    default: break;
  }
  const bool is_unary =
      (op >= Op::kToChar && op <= Op::kRealToUnsigned) || (op >= Op::kAddress && op < Op::kPow);
  return depends_on_weight(b) || (!is_unary && depends_on_weight(c)) ? kNoPower : 0;
}

// Follows the powers along every path of all scripts, in any order of the scripts, until none changes.
class PowerFinder {
 public:
  PowerFinder(const Contents& contents, std::uint64_t ncount)
      : contents_(contents), ncount_(ncount), uservars_(contents.uservar_cells, kAnyPower) {}

  double power_of(int cell) {
    for (has_changed_ = true; has_changed_;) {
      has_changed_ = false;
      for (const Entry& entry : contents_.entries) follow(entry.function);
    }
    return uservars_[cell];
  }

 private:
  using Slots = std::vector<double>;

  static bool include(double& known, double power) {
    const double before = known;
    known = common_power(known, power);
    return known != before;
  }

  // Returns the power of the result, for arguments that do not depend on p.
  double follow(const Function& function) {
    if (!active_.insert(&function).second) return 0;
    const std::map<int, int> addressable = addressable_frame(function);
    std::map<int, Slots> at_targets;  // This holds the slots' powers at each target of a jump.
    double result = kAnyPower;
    for (bool again = true; again;) {
      again = false;
      Slots slots(function.slots + 1, 0);
      for (int at = 0; at < std::ssize(function.code); ++at) {
        if (const auto target = at_targets.find(at); target != at_targets.end()) merge(slots, target->second);
        const Instruction& now = function.code[at];
        if (now.is_jump())
          again |= merge(at_targets.try_emplace(now.b, slots.size(), kAnyPower).first->second, slots) &&
                   now.b <= at;
        if (now.op == Op::kReturn) include(result, slots[0]);
        if (now.op == Op::kJump || now.op == Op::kReturn) std::ranges::fill(slots, kAnyPower);
        step(function, now, slots);
        if (now.op != Op::kCall && now.op != Op::kStore && now.op != Op::kLoad) continue;
        for (const auto& slot : addressable) share_with_memory(slots[slot.first]);
      }
    }
    active_.erase(&function);
    return result;
  }

  static bool merge(Slots& into, const Slots& from) {
    bool changed = false;
    for (std::size_t i = 0; i < into.size(); ++i) changed |= include(into[i], from[i]);
    return changed;
  }

  // Pointers are not followed. Once one reaches a value that depends on p, all they reach has no power.
  void share_with_memory(double& power) {
    if (depends_on_weight(power) && !memory_has_weight_) memory_has_weight_ = has_changed_ = true;
    power = memory_has_weight_ ? kNoPower : 0;
  }

  double power_of_ray_cell(int cell) const {
    if (cell >= kernel::kRayCells) return uservars_[cell - kernel::kRayCells];
    return cell == kernel::kCellWeight ? 1 : 0;
  }

  void step(const Function& function, const Instruction& now, Slots& slots) {
    switch (now.op) {
      case Op::kConstant: slots[now.a] = now.constant().integer == 0 ? kAnyPower : 0; break;
      case Op::kLoadRay: slots[now.a] = power_of_ray_cell(now.b); break;
      case Op::kStoreRay:
        if (now.b >= kernel::kRayCells)
          has_changed_ |= include(uservars_[now.b - kernel::kRayCells], slots[now.a]);
        break;
      case Op::kLoadStatic: slots[now.a] = may_be_ncount(contents_.statics[now.b]) ? kNoPower : 0; break;
      case Op::kRayAddress:
        for (int cell = now.b; cell < now.b + now.c; ++cell) {
          double power = power_of_ray_cell(cell);
          share_with_memory(power);
          if (cell >= kernel::kRayCells) has_changed_ |= include(uservars_[cell - kernel::kRayCells], power);
        }
        slots[now.a] = 0;
        break;
      case Op::kLoad: slots[now.a] = memory_has_weight_ ? kNoPower : 0; break;
      case Op::kStore: {
        double stored = slots[now.a];
        share_with_memory(stored);
        break;
      }
      case Op::kCall:
      case Op::kNative: slots[now.a] = power_of_call(function, now, slots); break;
      case Op::kLoadBinding:
      case Op::kFrameAddress:
      case Op::kNarrow: slots[now.a] = 0; break;
      default:
        if (now.op >= Op::kMove) slots[now.a] = power_of_result(now.op, slots[now.b], slots[now.c]);
    }
  }

  double power_of_call(const Function& caller, const Instruction& call, const Slots& slots) {
    const int* list = caller.lists.data() + call.b;
    if (std::any_of(list + 1, list + call.c, [&](int slot) { return depends_on_weight(slots[slot]); })) {
      double passed = kNoPower;
      if (call.op == Op::kCall) share_with_memory(passed);
      return kNoPower;
    }
    if (call.op == Op::kNative) return 0;
    const Function& callee = contents_.functions[list[0]];
    return callee.name == "mcget_ncount" ? -1 : follow(callee);
  }

  // A setup may have kept ncount in a variable, by which a script then multiplies p.
  bool may_be_ncount(Cell value) const {
    return value.real == static_cast<double>(ncount_) || static_cast<std::uint64_t>(value.integer) == ncount_;
  }

  const Contents& contents_;
  std::uint64_t ncount_;
  std::vector<double> uservars_;  // This holds the power of each uservar cell.
  std::set<const Function*> active_;
  bool memory_has_weight_ = false, has_changed_ = false;
};

}  // namespace

std::optional<double> power_of_weight(const Program& program, int cell, std::uint64_t ncount) {
  const std::deque<Entry>& entries = program.contents().entries;
  if (std::ranges::none_of(entries, [](const Entry& entry) { return entry.effects.inspects_weight; }))
    return 0;
  const double power = PowerFinder(program.contents(), ncount).power_of(cell);
  if (power == kNoPower) return std::nullopt;
  return power == kAnyPower ? 0 : power;
}

}  // namespace psim::script
