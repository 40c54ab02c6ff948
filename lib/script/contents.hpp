// The compiler, the interpreter and the CUDA printer share this inside of a Program.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "lib/script/effects.hpp"
#include "lib/script/operand.hpp"
#include "lib/script/preprocessor.hpp"
#include "lib/script/program.hpp"

namespace psim::script {

struct Symbol {
  enum Kind { kValue, kType, kFunction };

  Kind kind = kValue;
  Operand operand;   // For a type, only operand.type is set.
  int function = 0;  // This is the function's number.
};

struct Scope {
  std::unordered_map<std::string, Symbol> names;
  std::unordered_map<std::string, Type*> structs;
};

// An Entry is a `when` or an `extend`. Components with the same text share one.
struct Entry {
  Function function;
  std::vector<int> bindings;  // The script reads these of the component's bindings.
  Effects effects;
  Function live_code;  // The CPU runs this, which lacks the instructions whose results nothing reads.
};

struct Program::Contents {
  explicit Contents(const Options& chosen);

  // Each of these returns the first of `cells` zeroed cells, and throws if they do not fit.
  int add_static(const std::string& name, int cells, const Location& where);
  int add_to_heap(std::int64_t cells, const Location& where);
  // Puts a string on the heap, with room for at least `capacity` characters.
  kernel::Pointer add_string(const std::string& text, std::size_t capacity, const Location& where);
  // These implement malloc and free. A block's room comes back once nothing that lies after it is in use.
  kernel::Pointer allocate(std::int64_t cells, const Location& where);
  void release(kernel::Pointer block);
  void shrink_heap(int cells);

  const Type* type_of(const Value& value);
  Cell cell_of(const Value& value, std::size_t string_capacity, const Location& where);
  // Returns the location of a site, as reached by a script that starts at `script`.
  Location locate(Site site, const Location& script) const;
  // Returns the number of a message for kRefuse or kRefuseIf.
  int refusal(const std::string& message);

  Options options;
  std::int64_t setup_steps, ray_steps;  // One run of a script may take at most this many steps.
  Types types;
  Scope library, globals, uservars;
  std::set<std::string> defined_outside;  // No script declared these globals.
  std::vector<std::string> uservar_order;
  int uservar_cells = 0;
  std::map<int, std::string> watched_uservars;  // This maps cells to names.
  Macros macros;
  std::size_t expanded_tokens = 0;             // This is the total of all scripts.
  std::vector<OpenCondition> open_conditions;  // Earlier pieces of the setup have left these open.
  std::deque<Function> functions;  // The library's come first, so that no number depends on which are in use.
  std::set<std::string> called_in_library;  // These were called although a setup has a prototype of the name.

  std::vector<Function> final_scripts;
  std::vector<std::string> refusals;  // These are the messages of kRefuse and kRefuseIf.
  std::deque<Entry> entries;
  std::unordered_map<std::string, int> entry_by_text;
  std::map<int, Location> script_by_bindings;

  std::vector<Cell> statics, heap;
  std::map<int, std::string> static_names;  // The key is the first cell.
  mutable std::vector<Cell> joined_memory;  // Program::shared_memory returned this last.
  mutable std::mutex joining;

  struct Allocation {
    int cells = 0;
    bool is_freed = false;
  };
  std::map<int, Allocation> allocations;  // The key is the first cell.

  kernel::U32 setup_draws = 0;
  std::optional<std::uint64_t> requested_ncount;
  std::map<std::string, std::string> written_files;  // This maps names to texts.
  std::map<std::int64_t, std::string> streams;       // This maps the pointers of open files to their names.
  std::set<std::string> opened_files;
  std::size_t written_bytes = 0;
  bool has_fractions = false;
};
using Contents = Program::Contents;

}  // namespace psim::script
