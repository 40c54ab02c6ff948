#include "lib/script/cuda.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/script/natives.hpp"
#include "lib/script/contents.hpp"

namespace psim::script {
namespace {

// Prints one function. A slot becomes a variable, unless a pointer can reach it.
class FunctionPrinter {
 public:
  FunctionPrinter(const Contents& contents, const Function& function, std::string name)
      : contents_(contents),
        function_(function),
        name_(std::move(name)),
        frame_(addressable_frame(function)) {
    for (const Type* parameter : function.parameters) parameter_cells_ += parameter->cells;
  }

  std::string signature() const {
    std::string text = fmt::format("Array<Cell, {}> {}(ScriptRun& run, int base, int depth, I64 caller",
                                   std::max(function_.result->cells, 1), name_);
    for (int i = 0; i < parameter_cells_; ++i) text += fmt::format(", Cell argument_{}", i);
    return text + ")";
  }

  std::string body() {
    std::set<int> targets;
    for (const Instruction& instruction : function_.code) {
      if (instruction.is_jump()) targets.insert(instruction.b);
    }
    std::string text;
    for (int i = 0; i < parameter_cells_; ++i) {
      text += fmt::format("  {} = argument_{};\n", slot(function_.result->cells + i), i);
    }
    for (int i = 0; i < std::ssize(function_.code); ++i) {
      if (targets.contains(i)) text += fmt::format("line_{}:\n", i);
      text += "  " + statement(function_.code[i]) + "\n";
    }
    if (!variables_.empty()) {
      text.insert(0, fmt::format("  [[maybe_unused]] Cell s{}{{}};\n", fmt::join(variables_, "{}, s")));
    }
    return " {\n" + text + "}\n";
  }

 private:
  std::string slot(int number) {
    if (const auto place = frame_.find(number); place != frame_.end()) {
      return fmt::format("run.cells[base + {}]", place->second);
    }
    variables_.insert(number);
    return fmt::format("s{}", number);
  }

  std::string site(const Instruction& now) const {
    return function_.is_library ? "caller" : fmt::format("{}LL", function_.site(now));
  }

  // Returns a call of one of ScriptRun's functions that may stop the script.
  std::string checked(std::string_view name, const std::string& arguments, const Instruction& now) const {
    return fmt::format("if (!run.{}({}, {})) return {{}};", name, arguments, site(now));
  }

  std::string listed_slots(const Instruction& now, std::string_view separator) {
    std::string text;
    for (int i = 1; i < now.c; ++i)
      text.append(i > 1 ? ", " : separator).append(slot(function_.lists[now.b + i]));
    return text;
  }

  std::string call(const Instruction& now) {
    const Function& callee = contents_.functions[function_.lists[now.b]];
    std::string text = checked("may_call", fmt::format("depth + 1, {}", callee.code.size()), now);
    text += fmt::format(
        "\n  {{ [[maybe_unused]] const auto result = function_{}(run, base + {}, depth + 1, {}{});",
        callee.number, frame_.size(), site(now), listed_slots(now, ", "));
    for (int i = 0; i < callee.result->cells; ++i)
      text += fmt::format(" {} = result[{}];", slot(now.a + i), i);
    return text + " }\n  if (run.failed) return {};";
  }

  std::string native_call(const Instruction& now) {
    return fmt::format("{{ const Cell list[{}] = {{{}}}; {} = real_cell(native::{}(run, list)); }}",
                       std::max(now.c - 1, 1), listed_slots(now, ""), slot(now.a),
                       natives()[function_.lists[now.b]].name);
  }

  std::string print(const Instruction& now) {
    std::string list;
    for (int i = now.b; i < now.b + now.c; i += 2) {
      list += fmt::format("integer_cell({}), {}, ", function_.lists[i], slot(function_.lists[i + 1]));
    }
    return checked("print", fmt::format("Array<Cell, {}>{{{{{}}}}}", now.c, list), now) +
           fmt::format(" {} = integer_cell(0);", slot(now.a));
  }

  std::string result() {
    std::string list;
    for (int i = 0; i < function_.result->cells; ++i) list += (i > 0 ? ", " : "") + slot(i);
    return fmt::format("return {{{{{}}}}};", list);
  }

  std::string statement(const Instruction& now) {
    const auto set = [&](const std::string& value) { return fmt::format("{} = {};", slot(now.a), value); };
    const auto a_and_b = [&] { return slot(now.a) + ", " + slot(now.b); };
    switch (now.op) {
      case Op::kConstant:
        return set(fmt::format("integer_cell({:#x}ULL)", kernel::U64(now.constant().integer)));
      case Op::kLoadRay: return set(fmt::format("run.cells[{}]", now.b));
      case Op::kStoreRay: return fmt::format("run.cells[{}] = {};", now.b, slot(now.a));
      case Op::kLoadStatic: return set(fmt::format("run.memory.statics.cells[{}]", now.b));
      case Op::kLoadBinding: return set(fmt::format("run.memory.heap.cells[run.bindings + {}]", now.b));
      case Op::kFrameAddress:
        return set(fmt::format("local_pointer(base + {}, {})", frame_.at(now.b), now.c));
      case Op::kRayAddress: return set(fmt::format("local_pointer({}, {})", now.b, now.c));
      case Op::kLoad: return checked("load", a_and_b(), now);
      case Op::kStore: return checked("store", a_and_b(), now);
      case Op::kNarrow: return checked("narrow", fmt::format("{}, {}", a_and_b(), now.c), now);
      case Op::kJump: return fmt::format("goto line_{};", now.b);
      case Op::kJumpIf: return fmt::format("if ({}.integer != 0) goto line_{};", slot(now.a), now.b);
      case Op::kJumpUnless: return fmt::format("if ({}.integer == 0) goto line_{};", slot(now.a), now.b);
      case Op::kSpend: return checked("spend", std::to_string(now.b), now);
      case Op::kCheckDivisor: return checked("require", slot(now.a) + ".integer != 0, kZeroDivisor", now);
      case Op::kRefuseIf:
        return fmt::format("if (!run.require({}.integer == 0, kRefused, {}, integer_cell({}))) return {{}};",
                           slot(now.a), site(now), now.b);
      case Op::kCall: return call(now);
      case Op::kNative: return native_call(now);
      case Op::kReturn: return result();
      case Op::kExit:
        return fmt::format("if (!run.require(false, kExited, {}, {})) return {{}};", site(now), slot(now.a));
      case Op::kPrint: return print(now);
      default: break;
    }
    if (now.op < Op::kMove) throw std::logic_error("a script that needs the CPU was sent to the GPU");
    return set(fmt::format("operation::{}({}, {})", operation_name(now.op), slot(now.b), slot(now.c)));
  }

  const Contents& contents_;
  const Function& function_;
  std::string name_;
  std::map<int, int> frame_;
  int parameter_cells_ = 0;
  std::set<int> variables_;
};

std::string entry_source(const Contents& contents, int number) {
  const Effects& effects = contents.entries[number].effects;
  FunctionPrinter printer(contents, contents.entries[number].function, fmt::format("body_{}", number));
  const int base = kernel::kRayCells + (effects.uservars.empty() ? 0 : *effects.uservars.rbegin() + 1);
  const int cells = base + effects.stack_cells;
  std::string loads, stores;
  for (const int cell : effects.uservars) {
    loads += fmt::format("  local[{}] = uservars[{}];\n", kernel::kRayCells + cell, cell);
  }
  for (const int cell : effects.uservars_written) {
    stores += fmt::format("  uservars[{}] = local[{}];\n", cell, kernel::kRayCells + cell);
  }
  return fmt::format(
      R"(
PSIM_FN {signature}{body}
template <class T, class Context>
PSIM_FN bool script_{number}(Ray<T>& ray, Cell* uservars, const Context& context,
                      const ScriptEnvironment& environment, int bindings) {{
  Cell local[{cells}];
  ScriptRun run(local, {reachable}, environment, bindings);
  run.enter(ray, context);
  ray_to_cells(ray, local, {reads:#x}U, run.ncount);
{loads}  const Cell result = body_{number}(run, {base}, 0, 0)[0];
  if (!run.leave(ray, {writes:#x}U)) return false;
{stores}  return result.integer != 0;
}}
)",
      fmt::arg("signature", printer.signature()), fmt::arg("body", printer.body()),
      fmt::arg("number", number), fmt::arg("cells", cells), fmt::arg("base", base),
      fmt::arg("reachable", effects.takes_local_address ? fmt::format("{{local, {}}}", cells) : "{}"),
      fmt::arg("reads", effects.reads), fmt::arg("writes", effects.writes), fmt::arg("loads", loads),
      fmt::arg("stores", stores));
}

}  // namespace

std::string cuda_source(const Program& program, const std::vector<int>& entries) {
  const Contents& contents = program.contents();
  std::set<int> functions;
  std::string scripts;
  for (const int number : std::set<int>(entries.begin(), entries.end())) {
    const std::vector<int>& called = contents.entries[number].effects.functions;
    functions.insert(called.begin(), called.end());
    scripts += entry_source(contents, number);
  }
  std::string declarations, definitions;
  for (const int number : functions) {
    const Function& function = contents.functions[number];
    FunctionPrinter printer(contents, function, fmt::format("function_{}", number));
    const std::string signature = "__device__ inline " + printer.signature();
    declarations += signature + ";\n";
    definitions += fmt::format("\n// {}\n{}{}", function.name, signature, printer.body());
  }
  return fmt::format("#include \"kernels/script/device.hpp\"\n\nnamespace psim::kernel {{\n{}{}{}}}\n",
                     declarations, definitions, scripts);
}

std::size_t cuda_stack_bytes(const Program& program, const std::vector<int>& entries) {
  constexpr std::size_t kKernelBytes = 4096;  // The kernel's own frame takes this much.
  constexpr std::size_t kCallBytes = 512;     // The registers that a call saves take this much.
  const Contents& contents = program.contents();
  std::size_t most = 0;
  for (const int number : entries) {
    const Effects& effects = contents.entries[number].effects;
    if (!effects.is_recursive) continue;
    const std::size_t local = kernel::kRayCells + contents.uservar_cells + effects.stack_cells;
    const std::size_t call = kCallBytes + sizeof(Cell) * effects.most_variables;
    most = std::max(most, kKernelBytes + sizeof(Cell) * local + kernel::kRayCallDepth * call);
  }
  return most;
}

}  // namespace psim::script
