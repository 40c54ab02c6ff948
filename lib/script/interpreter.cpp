#include "lib/script/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "lib/base/message_scope.hpp"

namespace psim::script {
namespace {

constexpr int kSetupCallDepth = 1000;
constexpr int kFirstStackCells = 64;

kernel::Region region_of(const std::vector<Cell>& cells) {
  // The cast is safe, since ScriptMemory::writable refuses the writes that are not allowed.
  return {const_cast<Cell*>(cells.data()), static_cast<int>(cells.size())};
}

}  // namespace

kernel::ScriptMemory shared_view(const Contents& contents) {
  return {{}, region_of(contents.statics), region_of(contents.heap), false};
}

Interpreter::Interpreter(const Contents& contents, double ncount, bool silent)
    : contents_(contents), silent_(silent) {
  state_.ncount = ncount;
  grow_stack(kernel::kRayCells + contents.uservar_cells + kFirstStackCells);
}

Interpreter::Interpreter(Contents& contents)
    : Interpreter(contents, static_cast<double>(contents.options.ncount), MessageScope::is_quiet()) {
  changeable_ = &contents;
  constexpr kernel::U64 kNoRay = ~0ULL;  // No ray and no sweep point has this number.
  state_.stream = {kNoRay, 0, contents.setup_draws};
  state_.surroundings = {kernel::random_key(contents.options.seed, kNoRay), contents.options.gravity, {}};
}

void Interpreter::grow_stack(int cells) {
  local_.resize(cells);
  state_.cells = local_.data();
  view_memory();
}

void Interpreter::view_memory() {
  memory_ = shared_view(contents_);
  memory_.local = region_of(local_);
  memory_.shared_is_writable = changeable_ != nullptr;
}

Cell Interpreter::run(const Function& script, int bindings) {
  bindings_ = bindings;
  return run(script);
}

Cell Interpreter::run(const Function& script) {
  const int base = kernel::kRayCells + contents_.uservar_cells;
  if (base + script.slots > memory_.local.size) grow_stack(base + script.slots);
  view_memory();
  script_ = &script;
  steps_ = changeable_ != nullptr ? contents_.setup_steps : contents_.ray_steps;
  execute(script, base, 0, 0);
  return local_[base];
}

Location Interpreter::locate(Site site) const {
  return contents_.locate(site, bindings_ ? contents_.script_by_bindings.at(*bindings_) : script_->where);
}

void throw_fault(const Contents& contents, const Location& where, kernel::ScriptFault fault, Cell detail) {
  if (fault == kernel::kRefused) throw SuspiciousValueError(where, contents.refusals.at(detail.integer));
  if (fault == kernel::kUnsetRead)
    throw SuspiciousValueError(where, describe_unset_read("a shared variable"));
  throw RunError(where, describe(fault, detail));
}

void Interpreter::fail(Site site, kernel::ScriptFault fault, Cell detail) const {
  throw_fault(contents_, locate(site), fault, detail);
}

void Interpreter::spend(std::int64_t steps, Site site) {
  if ((steps_ -= steps) < 0) fail(site, kernel::kTooManySteps);
}

void Interpreter::execute(const Function& function, int base, int depth, Site caller) {
  Cell* frame = state_.cells + base;
  const Instruction* const code = function.code.data();
  for (const Instruction* next = code;;) {
    const Instruction& now = *next++;
    const auto site = [&] { return function.is_library ? caller : function.site(now); };
    switch (now.op) {
#define PSIM_EXECUTE(Name, ...) \
  case Op::k##Name: frame[now.a] = kernel::operation::Name(frame[now.b], frame[now.c]); break;
      PSIM_SCRIPT_PURE(PSIM_EXECUTE)
#undef PSIM_EXECUTE
      case Op::kConstant: frame[now.a] = now.constant(); break;
      case Op::kLoadRay: frame[now.a] = state_.cells[now.b]; break;
      case Op::kStoreRay: state_.cells[now.b] = frame[now.a]; break;
      case Op::kLoadStatic: frame[now.a] = memory_.statics.cells[now.b]; break;
      case Op::kStoreStatic: memory_.statics.cells[now.b] = frame[now.a]; break;
      case Op::kLoadBinding: frame[now.a] = memory_.heap.cells[*bindings_ + now.b]; break;
      case Op::kFrameAddress: frame[now.a] = kernel::local_pointer(base + now.b, now.c); break;
      case Op::kRayAddress: frame[now.a] = kernel::local_pointer(now.b, now.c); break;
      case Op::kLoad: {
        const Cell* cell = memory_.readable(frame[now.b]);
        if (cell == nullptr) fail(site(), kernel::kBadRead, frame[now.b]);
        if (cell->integer == kernel::kUnsetValue) fail(site(), kernel::kUnsetRead);
        frame[now.a] = *cell;
        break;
      }
      case Op::kStore: {
        Cell* cell = memory_.writable(frame[now.b]);
        if (cell == nullptr) fail(site(), kernel::kBadWrite, frame[now.b]);
        *cell = frame[now.a];
        break;
      }
      case Op::kNarrow: {
        const auto pointer = kernel::Pointer::from(frame[now.b]);
        if (!pointer.holds(now.c)) fail(site(), kernel::kBadRead, frame[now.b]);
        frame[now.a] = pointer.narrowed(now.c).cell();
        break;
      }
      case Op::kLabel: break;
      case Op::kJump: next = code + now.b; break;
      case Op::kJumpIf:
        if (frame[now.a].integer != 0) next = code + now.b;
        break;
      case Op::kJumpUnless:
        if (frame[now.a].integer == 0) next = code + now.b;
        break;
      case Op::kSpend:
        if ((steps_ -= now.b) < 0) fail(site(), kernel::kTooManySteps);
        break;
      case Op::kCheckDivisor:
        if (frame[now.a].integer == 0) fail(site(), kernel::kZeroDivisor);
        break;
      case Op::kRefuseIf:
        if (frame[now.a].integer != 0) fail(site(), kernel::kRefused, kernel::integer_cell(now.b));
        break;
      case Op::kCall:
        call(function, now, base, depth + 1, site());
        frame = state_.cells + base;
        break;
      case Op::kNative: frame[now.a] = call_native(&function.lists[now.b], now.c, frame); break;
      case Op::kReturn: return;
      case Op::kExit: fail(site(), kernel::kExited, frame[now.a]);
      case Op::kRefuse: throw UnsupportedError(locate(site()), contents_.refusals[now.b]);
      case Op::kPrint:
      case Op::kPrintToFile:
      case Op::kFormat:
        frame[now.a] = print(now.op, std::span(function.lists).subspan(now.b, now.c), frame, site());
        break;
      case Op::kOpenFile:
        frame[now.a] = open_file(string_at(frame[function.lists[now.b]], site()),
                                 string_at(frame[function.lists[now.b + 1]], site()), site());
        break;
      case Op::kReadTable:
        frame[now.a] = read_table(string_at(frame[now.b], site()), frame[now.c].integer, site());
        break;
      case Op::kParseReal:
        frame[now.a] = kernel::real_cell(std::strtod(string_at(frame[now.b], site()).c_str(), nullptr));
        break;
      case Op::kAllocate:
      case Op::kFree:
      case Op::kSetNcount: frame[now.a] = execute_setup_op(now, frame, site()); break;
    }
  }
}

void Interpreter::call(const Function& caller, const Instruction& instruction, int base, int depth,
                       Site site) {
  const int* list = &caller.lists[instruction.b];
  const Function& callee = contents_.functions[list[0]];
  if (!callee.is_defined) {
    throw RunError(locate(site), fmt::format("function '{}' is declared but never defined", callee.name));
  }
  const int callee_base = base + caller.slots;
  const int end = callee_base + callee.slots;
  const int deepest = changeable_ != nullptr ? kSetupCallDepth : kernel::kRayCallDepth;
  if (depth > deepest || end >= kernel::kSpaceCells) fail(site, kernel::kTooDeep);
  spend(std::ssize(callee.code), site);
  if (end > memory_.local.size) grow_stack(end);
  const int results = callee.result->cells;
  for (int i = 1; i < instruction.c; ++i) local_[callee_base + results + i - 1] = local_[base + list[i]];
  execute(callee, callee_base, depth, site);
  for (int i = 0; i < results; ++i) local_[base + instruction.a + i] = local_[callee_base + i];
}

Cell Interpreter::call_native(const int* list, int count, const Cell* frame) {
  Cell arguments[kernel::kNativeArguments];
  for (int i = 1; i < count; ++i) arguments[i - 1] = frame[list[i]];
  return kernel::real_cell(natives()[list[0]].function(state_, arguments));
}

std::string Interpreter::string_at(Cell pointer, Site site) {
  if (pointer.integer != 0 && memory_.string_length(pointer) < 0) fail(site, kernel::kUnendedString);
  std::string text = read_string(memory_, pointer);
  spend(std::ssize(text), site);
  return text;
}

Cell Interpreter::print(Op op, std::span<const int> list, const Cell* frame, Site site) {
  std::vector<Printed> arguments;
  for (std::size_t i = op == Op::kFormat ? 4 : op == Op::kPrintToFile ? 2 : 0; i < list.size(); i += 2) {
    const auto kind = static_cast<kernel::PrintedKind>(list[i]);
    const Cell value = frame[list[i + 1]];
    arguments.push_back({kind, value, kind == kernel::kPrintedString ? string_at(value, site) : ""});
  }
  std::string text;
  try {
    text = format_like_printf(arguments);
  } catch (const std::invalid_argument& error) {
    throw RunError(locate(site), error.what());
  }
  spend(std::ssize(text), site);
  if (op == Op::kPrint) {
    if (!silent_) MessageScope::send({Message::Kind::kScriptOutput, text});
    return kernel::integer_cell(0);  // The result is 0 because a GPU does not know the length.
  }
  if (op == Op::kPrintToFile) {
    write_to_file(frame[list[1]], text, site);
    return kernel::integer_cell(std::ssize(text));
  }
  const auto target = kernel::Pointer::from(frame[list[1]]);
  const std::size_t written = std::min<std::size_t>(text.size() + 1, frame[list[3]].integer);
  for (std::size_t i = 0; i < written; ++i) {
    const Cell place = target.advanced(static_cast<std::int64_t>(i)).cell();
    Cell* cell = memory_.writable(place);
    if (cell == nullptr) fail(site, kernel::kBadWrite, place);
    *cell = character_cell(i + 1 < written ? text[i] : '\0');
  }
  return kernel::integer_cell(std::ssize(text));
}

Cell run_before_rays(Contents& contents, const Function& script) {
  if (!contents.options.runs_setup) return kernel::integer_cell(0);
  Interpreter interpreter(contents);
  try {
    const Cell result = interpreter.run(script);
    contents.setup_draws = interpreter.state().stream.draws;
    return result;
  } catch (const RunError& error) {
    throw InputError(error.what());
  }
}

}  // namespace psim::script
