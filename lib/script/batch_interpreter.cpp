#include "lib/script/batch_interpreter.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "lib/script/interpreter.hpp"

namespace psim::script {
namespace {

using Rays = BatchInterpreter::Rays;
using Column = BatchInterpreter::Column;

constexpr int kMostColumns = 1 << 14;  // So many take 8 MB on each thread.

template <class Visit>
PSIM_FN void for_each_bit(std::uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

PSIM_FN Rays equal_in(const Column& column, std::int64_t value) {
  Rays rays = 0;
#ifdef __AVX2__
  const __m256i values = _mm256_set1_epi64x(value);
  for (int i = 0; i < BatchInterpreter::kRays; i += 4) {
    const __m256i four = _mm256_load_si256(reinterpret_cast<const __m256i*>(&column.bits[i]));
    rays |= static_cast<Rays>(_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(four, values)))) << i;
  }
#else
  for (Rays i = 0; i < BatchInterpreter::kRays; ++i) rays |= Rays{column.bits[i] == value} << i;
#endif
  return rays;
}

PSIM_FN Rays true_in(const Column& column) { return ~equal_in(column, 0); }

// A cheap operation cannot fail, and is quicker on a whole column than on some of its cells.
constexpr bool is_cheap(Op op) {
  return op < Op::kRealToInteger && (op < Op::kDivide || op > Op::kRemainderUnsigned);
}

// Returns whether the operation has no vector form, and all the rays give it the same operands. That is so
// where a script converts the ncount, or takes the sine of a parameter.
PSIM_FN bool is_needed_once(const Instruction& instruction, const Column* frame, Rays rays) {
  const Op op = instruction.op;
  if (op < Op::kIntegerToReal) return false;
  const auto is_uniform = [&](const Column& column) {
    const std::int64_t first = column.bits[std::countr_zero(rays)];
    return first == column.bits[std::bit_width(rays) - 1] && (rays & ~equal_in(column, first)) == 0;
  };
  const bool is_binary = op == Op::kAdvance || op >= Op::kPow;
  return is_uniform(frame[instruction.b]) && (!is_binary || is_uniform(frame[instruction.c]));
}

// This lists the rays that wait at later instructions. The earliest go on first, so that branches meet again.
class WaitingRays {
 public:
  static constexpr int kNowhere = std::numeric_limits<int>::max();

  int earliest() const { return size_ == 0 ? kNowhere : groups_[size_ - 1].place; }
  Rays take_earliest() { return groups_[--size_].rays; }

  void add(int place, Rays rays) {
    if (rays == 0) return;
    int at = size_;
    while (at > 0 && groups_[at - 1].place < place) --at;
    if (at > 0 && groups_[at - 1].place == place) {
      groups_[at - 1].rays |= rays;
      return;
    }
    for (int i = size_++; i > at; --i) groups_[i] = groups_[i - 1];
    groups_[at] = {place, rays};
  }

 private:
  struct Group {
    int place;
    Rays rays;
  };
  std::array<Group, BatchInterpreter::kRays> groups_;  // The latest place comes first.
  int size_ = 0;
};

}  // namespace

BatchInterpreter::BatchInterpreter(const Program& program, std::uint64_t ncount)
    : contents_(program.contents()),
      ncount_(static_cast<double>(ncount)),
      columns_(kernel::kRayCells + contents_.uservar_cells) {}

bool BatchInterpreter::can_run(const RayScript& script) const {
  return script.own_code < 0 && !script.prints && script.needs_cpu.empty() &&
         (effects_of(script).reads >> kernel::kCellPhase & 1) == 0 &&
         contents_.entries[script.entry].live_code.slots < kMostColumns / 2;
}

bool BatchInterpreter::make_room(int cells) {
  if (cells > kMostColumns) return false;
  if (cells > std::ssize(columns_)) columns_.resize(cells);
  return true;
}

std::optional<Rays> BatchInterpreter::run(const RayScript& script, Rays rays,
                                          const kernel::Surroundings<double>& surroundings) {
  const Function& function = contents_.entries[script.entry].live_code;
  const int base = kernel::kRayCells + contents_.uservar_cells;
  shared_ = shared_view(contents_);
  surroundings_ = surroundings;
  bindings_ = script.bindings;
  all_ = rays;
  steps_ = contents_.ray_steps;
  if (!make_room(base + function.slots) || !execute(function, base, 0, rays)) return std::nullopt;
  return true_in(columns_[base]) & rays;
}

// While no ray waits, the cells of those that are not in the run may be overwritten.
template <class Value>
PSIM_FN void BatchInterpreter::assign(Column& target, Rays rays, bool is_cheap, const Value& value_of) const {
  if (is_cheap && rays == all_) {
#pragma GCC ivdep
    for (int i = 0; i < kRays; ++i) target.set(i, value_of(i));
  } else {
    for_each_bit(rays, [&](int i) { target.set(i, value_of(i)); });
  }
}

bool BatchInterpreter::execute(const Function& function, int base, int depth, Rays rays) {
  WaitingRays waiting;
  Column* frame = &columns_[base];
  const auto fill = [&](int slot, Cell value)
                        PSIM_INLINE { assign(frame[slot], rays, true, [=](int) { return value; }); };
  const auto copy = [&](Column& to, const Column& from)
                        PSIM_INLINE { assign(to, rays, true, [&](int i) { return from[i]; }); };
  for (int next = 0;;) {
    if (rays == 0) next = waiting.earliest();
    if (next == WaitingRays::kNowhere) return true;
    if (next == waiting.earliest()) rays |= waiting.take_earliest();
    const Instruction& now = function.code[next++];
    const bool is_once = is_needed_once(now, frame, rays);
    const Rays computing = is_once ? rays & -rays : rays;
    switch (now.op) {
#define PSIM_EXECUTE(Name, ...)                                                                            \
  case Op::k##Name:                                                                                        \
    assign(frame[now.a], computing, is_cheap(Op::k##Name),                                                 \
           [&b = frame[now.b], &c = frame[now.c]](int i) { return kernel::operation::Name(b[i], c[i]); }); \
    break;
      PSIM_SCRIPT_PURE(PSIM_EXECUTE)
#undef PSIM_EXECUTE
      case Op::kConstant: fill(now.a, now.constant()); break;
      case Op::kLoadRay: copy(frame[now.a], columns_[now.b]); break;
      case Op::kStoreRay: copy(columns_[now.b], frame[now.a]); break;
      case Op::kLoadStatic: fill(now.a, shared_.statics.cells[now.b]); break;
      case Op::kLoadBinding: fill(now.a, shared_.heap.cells[bindings_ + now.b]); break;
      case Op::kFrameAddress: fill(now.a, kernel::local_pointer(base + now.b, now.c)); break;
      case Op::kRayAddress: fill(now.a, kernel::local_pointer(now.b, now.c)); break;
      case Op::kLoad:
      case Op::kStore:
      case Op::kNarrow:
        if (!access_memory(now, frame, rays)) return false;
        break;
      case Op::kJump:
      case Op::kJumpIf:
      case Op::kJumpUnless: {
        const Rays holds = now.op == Op::kJump ? rays : true_in(frame[now.a]);
        const Rays jumping = rays & (now.op == Op::kJumpUnless ? ~holds : holds);
        waiting.add(now.b, jumping);
        waiting.add(next, std::exchange(rays, 0) & ~jumping);
        break;
      }
      case Op::kSpend:
        if ((steps_ -= now.b) < 0) return false;
        break;
      case Op::kCheckDivisor:
        if ((rays & ~true_in(frame[now.a])) != 0) return false;
        break;
      case Op::kRefuseIf:
        if ((rays & true_in(frame[now.a])) != 0) return false;
        break;
      case Op::kCall:
        if (!call(function, now, base, depth + 1, rays)) return false;
        frame = &columns_[base];
        break;
      case Op::kNative: call_native(&function.lists[now.b], now.c, frame, now.a, rays); break;
      case Op::kReturn: rays = 0; break;
      default: return false;
    }
    if (is_once) fill(now.a, frame[now.a][std::countr_zero(rays)]);
  }
}

bool BatchInterpreter::access_memory(const Instruction& instruction, Column* frame, Rays rays) {
  bool is_sound = true;
  for_each_bit(rays, [&](int i) {
    const Cell bits = frame[instruction.b][i];
    const auto pointer = kernel::Pointer::from(bits);
    Column& value = frame[instruction.a];
    if (instruction.op == Op::kNarrow) {
      is_sound = is_sound && pointer.holds(instruction.c);
      value.set(i, pointer.narrowed(instruction.c).cell());
      return;
    }
    const int index = pointer.begin + pointer.offset;
    const bool is_local =
        pointer.space == kernel::kLocalSpace && pointer.holds(1) && index < std::ssize(columns_);
    if (instruction.op == Op::kStore) {
      if (is_local) columns_[index].set(i, value[i]);
      is_sound = is_sound && is_local;
      return;
    }
    const Cell local = is_local ? columns_[index][i] : Cell{};
    const Cell* cell = is_local ? &local : shared_.readable(bits);
    is_sound = is_sound && cell != nullptr && cell->integer != kernel::kUnsetValue;
    if (is_sound) value.set(i, *cell);
  });
  return is_sound;
}

bool BatchInterpreter::call(const Function& caller, const Instruction& instruction, int base, int depth,
                            Rays rays) {
  const int* list = &caller.lists[instruction.b];
  const Function& callee = contents_.functions[list[0]];
  const int callee_base = base + caller.slots, results = callee.result->cells;
  steps_ -= std::ssize(callee.code);
  if (steps_ < 0 || depth > kernel::kRayCallDepth || !make_room(callee_base + callee.slots + 1)) return false;
  for (int i = 1; i < instruction.c; ++i) columns_[callee_base + results + i - 1] = columns_[base + list[i]];
  if (!execute(callee, callee_base, depth, rays)) return false;
  for (int slot = 0; slot < results; ++slot) {
    assign(columns_[base + instruction.a + slot], rays, true,
           [&from = columns_[callee_base + slot]](int i) { return from[i]; });
  }
  return true;
}

void BatchInterpreter::call_native(const int* list, int count, Column* frame, int result, Rays rays) {
  const Native& native = natives()[list[0]];
  if (native.function == kernel::native::Ncount)
    return assign(frame[result], rays, true, [=, this](int) { return kernel::real_cell(ncount_); });
  // The time of free flight comes with the place and the velocity that it belongs to.
  const kernel::U32 last_flown =
      (native.writes >> kernel::kCellFreeTime & 1) * (63U << kernel::kCellLastFlown);
  std::array<Cell, kernel::kRayCells> cells{};
  std::array<Cell, kernel::kNativeArguments> arguments{};
  kernel::ScriptState state{cells.data(), {}, surroundings_, ncount_};
  for_each_bit(rays, [&](int i) {
    for (int k = 1; k < count; ++k) arguments[k - 1] = frame[list[k]][i];
    for_each_bit(native.reads | last_flown, [&](int cell) { cells[cell] = columns_[cell][i]; });
    state.stream = streams[i];
    frame[result].set(i, kernel::real_cell(native.function(state, arguments.data())));
    streams[i].draws = state.stream.draws;
    for_each_bit(native.writes | last_flown, [&](int cell) { columns_[cell].set(i, cells[cell]); });
  });
}

}  // namespace psim::script
