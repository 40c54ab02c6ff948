#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/ray.hpp"
#include "lib/base/particle.hpp"
#include "lib/script/source.hpp"

namespace psim::script {

// A RayScript is a compiled `when` or `extend`.
struct RayScript {
  int entry = 0;     // Scripts with equal text and names share an entry, whatever the bindings' values.
  int bindings = 0;  // This component's bindings start here on the heap.
  // This is the value of a condition that reads nothing of the ray and has no effects.
  std::optional<bool> constant;
  bool uses_spin = false;
  bool may_restore = false;
  bool changes_ray = false;  // The script writes the ray or its uservars, absorbs it or draws random numbers.
  bool prints = false, draws = false;
  bool changes_weight = false;
  // The script overwrites p rather than scaling it, so results depend on ncount.
  bool assigns_weight = false;
  bool inspects_weight = false;  // The script reads p other than to scale it.
  std::string needs_cpu;         // This says why the script cannot run on a GPU, and is empty if it can.
  int own_code =
      -1;  // If this is not negative, the script is that piece of the compiled C, and has no entry.
};

// A UserVariable tells a monitor where a scalar uservar is among a ray's cells.
struct UserVariable {
  int cell = 0;
  bool is_integer = false;
};

// A per-ray script writes to a shared variable.
struct SharedWriteError : UnsupportedError {
  SharedWriteError(const Location& place, const std::string& variable);
  Location where;
  std::string name;
};

// A script uses, as a value, a name that nothing declares.
struct UnknownNameError : UnsupportedError {
  using UnsupportedError::UnsupportedError;
};

// A script would go on with a value that its author is unlikely to mean.
struct SuspiciousValueError : InputError {
  using InputError::InputError;
};

// A script asks for COMP_GETPAR(component, parameter). It compiles once that is among its bindings.
struct ComponentQuery : InputError {
  ComponentQuery(const Location& place, std::string component_name, std::string parameter_name);
  std::string binding() const { return component + '.' + parameter; }
  Location where;
  std::string component, parameter;
};

// A Program holds all the scripts of one instrument and the shared memory that they read. Faults in the text,
// and in anything that runs before the rays do, are InputErrors.
class Program {
 public:
  struct Options {
    std::uint64_t ncount = 1000000;
    bool ncount_is_given = true;  // If this is false, mcset_ncount changes the ncount.
    std::uint64_t seed = 1;       // This seeds the random numbers that `setup` draws.
    bool gravity = false;
    Particle particle = Particle::kNeutron;
    // Without plain_c, 1/2 is a half, and n/2, 2^10 and abs(0.5) are refused where C's meaning may not be the
    // user's. McStas's rules imply plain_c.
    bool plain_c = false;
    bool runs_setup = true;  // If this is false, nothing runs, and each expression gives 0 or "".
    // Under these rules a setup may declare a parameter's name again, and a per-ray script that takes the
    // address of a shared number is taken to write to it.
    bool mcstas_rules = false;
    std::string instrument_name, instrument_path;
    // This returns the rows, the columns and then the numbers of a table. The setup has written these files.
    std::function<std::vector<double>(const std::string& name, std::int64_t block,
                                      const std::map<std::string, std::string>& written)>
        read_table{};
  };

  explicit Program(const Options& options);
  Program(Program&&) noexcept;
  Program& operator=(Program&&) noexcept;
  ~Program();

  // Adds a shared variable, which `setup` may change.
  void define(const std::string& name, const Value& value, const Location& where);
  // The declaration is a bare name, which makes a double, or C such as "int hits[3]".
  void declare_uservar(const Source& declaration);
  // A setup has declarations, functions and statements in any order. What it declares at top level is shared.
  // If more follows, an #if may end in a later piece.
  void run_setup(const Source& source, bool more_follows = false);
  // Adds statements for run_final_scripts, which is called after the last ray.
  void add_final_script(const Source& source);
  void run_final_scripts();
  // From now on, per-ray scripts find a uservar under this shared variable's name. Returns false unless the
  // variable is a number that a setup may change.
  bool shadow_with_uservar(const std::string& name);
  // Scripts that are compiled from now on refuse to read this uservar while it holds kernel::kUnsetValue,
  // which `__unset(name)` gives it.
  void watch_uservar(const std::string& name);

  // Library functions do not count as known, since a setup may yet declare a variable `energy` or `y0`.
  bool knows(const std::string& name) const;
  // If a whole number is wanted, a division of whole numbers may drop its remainder.
  Value evaluate(const Source& expression, const Bindings& bindings = {}, bool wants_whole_number = false);
  // Works as evaluate does, but the expression may also name an array of numbers.
  std::variant<Value, std::vector<double>> evaluate_or_list(const Source& expression,
                                                            const Bindings& bindings,
                                                            bool wants_whole_number = false);

  // Returns the shared numbers and texts in the order of their declaration. A struct gives its members, with
  // names such as "machine.a1".
  Bindings variables() const;

  RayScript compile_condition(const Source& expression, const Bindings& bindings);
  // `outputs` names the elements of Ray::outputs.
  RayScript compile_statements(const Source& source, const Bindings& bindings,
                               const std::vector<std::string>& outputs);

  int uservar_cells() const;
  std::optional<UserVariable> find_uservar(const std::string& name) const;
  std::vector<std::string> uservar_names() const;
  // Returns whether any per-ray script so far may write to the uservar.
  bool writes_to(const UserVariable& uservar) const;
  // Returns whether any text so far holds a fraction such as 1/2, which is 0 in C.
  bool has_fractions() const;

  // Returns what a script gave to mcset_ncount.
  std::optional<std::uint64_t> requested_ncount() const;
  // Returns the texts of the files that a setup wrote under McStas's rules, by name. None is on a disk.
  const std::map<std::string, std::string>& written_files() const;
  // Returns the memory for a GPU, once all scripts are compiled. The span is valid until the program changes.
  std::span<const kernel::Cell> shared_memory() const;

  struct Contents;
  const Contents& contents() const { return *contents_; }

 private:
  std::unique_ptr<Contents> contents_;
};

// Returns the identifiers in a text, less keywords, struct members and calls of library functions. They serve
// to order definitions before anything is compiled.
std::vector<std::string> names_in(const Source& source);

}  // namespace psim::script
