// The Interpreter runs compiled scripts on the CPU.
#pragma once

#include "kernels/script/natives.hpp"
#include "lib/script/contents.hpp"
#include "lib/script/report.hpp"

namespace psim::script {

class Interpreter {
 public:
  // This constructor is for per-ray scripts, to which shared memory is read-only.
  Interpreter(const Contents& contents, double ncount, bool silent);
  // This constructor is for setups and expressions, which may change shared memory.
  explicit Interpreter(Contents& contents);

  // The ray's cells are state().cells, which a run may move.
  kernel::ScriptState& state() { return state_; }
  // Each of these returns the script's result, or throws RunError.
  Cell run(const Function& script);
  Cell run(const Function& script, int bindings);

 private:
  void execute(const Function& function, int base, int depth, Site caller);
  void call(const Function& caller, const Instruction& instruction, int base, int depth, Site site);
  Cell call_native(const int* list, int count, const Cell* frame);
  Cell print(Op op, std::span<const int> list, const Cell* frame, Site site);
  std::string string_at(Cell pointer, Site site);
  void spend(std::int64_t steps, Site site);
  void grow_stack(int cells);
  void view_memory();
  Location locate(Site site) const;
  [[noreturn]] void fail(Site site, kernel::ScriptFault fault, Cell detail = {}) const;

  // setup_services.cpp handles the instructions that per-ray code never holds.
  Cell open_file(const std::string& name, const std::string& mode, Site site);
  void write_to_file(Cell stream, const std::string& text, Site site);
  Cell read_table(const std::string& name, std::int64_t block, Site site);
  Cell execute_setup_op(const Instruction& instruction, const Cell* frame, Site site);

  const Contents& contents_;
  Contents* changeable_ = nullptr;  // This is null for per-ray scripts.
  bool silent_ = false;
  std::vector<Cell> local_;
  kernel::ScriptMemory memory_{};
  kernel::ScriptState state_{};
  const Function* script_ = nullptr;
  std::optional<int> bindings_;
  std::int64_t steps_ = 0;
};

// Runs a setup or an expression. Its faults are InputErrors.
Cell run_before_rays(Contents& contents, const Function& script);

// Returns a read-only view of the shared memory alone.
kernel::ScriptMemory shared_view(const Contents& contents);

// Throws a SuspiciousValueError for a refusal or an unset variable, and otherwise a RunError.
[[noreturn]] void throw_fault(const Contents& contents, const Location& where, kernel::ScriptFault fault,
                              Cell detail);

}  // namespace psim::script
