// The inside of a Program, for the compiler, the interpreter and the CUDA printer.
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
  Operand operand;   // of a type, only its type
  int function = 0;  // its number
};

struct Scope {
  std::unordered_map<std::string, Symbol> names;
  std::unordered_map<std::string, Type*> structs;
};

// A `when` or an `extend`, which components with the same text share.
struct Entry {
  Function function;
  std::vector<int> bindings;  // which of the component's it reads
  Effects effects;
};

struct Program::Contents {
  explicit Contents(const Options& chosen);

  // Each gives the first of `cells` zeroed cells, and throws if they do not fit.
  int add_static(const std::string& name, int cells, const Location& where);
  int add_to_heap(std::int64_t cells, const Location& where);
  // A string on the heap, with room for at least `capacity` characters.
  kernel::Pointer add_string(const std::string& text, std::size_t capacity, const Location& where);
  // malloc and free. A block's room comes back once nothing that lies after it is in use.
  kernel::Pointer allocate(std::int64_t cells, const Location& where);
  void release(kernel::Pointer block);
  void shrink_heap(int cells);

  const Type* type_of(const Value& value);
  Cell cell_of(const Value& value, std::size_t string_capacity, const Location& where);
  // Where a site is, when a script that starts at `script` reaches it.
  Location locate(Site site, const Location& script) const;
  // The number of a message for kRefuse or kRefuseIf.
  int refusal(const std::string& message);

  Options options;
  std::int64_t setup_steps, ray_steps;  // the most that one run of a script may take
  Types types;
  Scope library, globals, uservars;
  std::set<std::string> defined_outside;  // the globals that no script declared
  std::vector<std::string> uservar_order;
  int uservar_cells = 0;
  std::map<int, std::string> watched_uservars;  // their names, by cell
  Macros macros;
  std::size_t expanded_tokens = 0;             // in all scripts
  std::vector<OpenCondition> open_conditions;  // that the pieces of the setup so far have left
  std::deque<Function> functions;  // the library's first, so that no number depends on which are in use
  std::set<std::string> called_in_library;  // though a setup has a prototype of that name

  std::vector<Function> final_scripts;
  std::vector<std::string> refusals;  // the messages of kRefuse and kRefuseIf
  std::deque<Entry> entries;
  std::unordered_map<std::string, int> entry_by_text;
  std::map<int, Location> script_by_bindings;

  std::vector<Cell> statics, heap;
  std::map<int, std::string> static_names;  // by first cell
  mutable std::vector<Cell> joined_memory;  // what Program::shared_memory gave last
  mutable std::mutex joining;

  struct Allocation {
    int cells = 0;
    bool is_freed = false;
  };
  std::map<int, Allocation> allocations;  // by first cell

  kernel::U32 setup_draws = 0;
  std::optional<std::uint64_t> requested_ncount;
  std::map<std::string, std::string> written_files;  // their text, by name
  std::map<std::int64_t, std::string> streams;       // the names of the open files, by their pointers
  std::set<std::string> opened_files;
  std::size_t written_bytes = 0;
  bool has_fractions = false;
};
using Contents = Program::Contents;

}  // namespace psim::script
