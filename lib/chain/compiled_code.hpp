// These functions compile the C of a chain: that of its .comp files, and its own where scripts cannot run it.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "lib/chain/chain.hpp"
#include "lib/chain/settings.hpp"
#include "lib/components/compiled/program.hpp"
#include "lib/instrument/instrument.hpp"
#include "lib/instrument/run_options.hpp"

namespace psim {

// As in McStas, each component's USERVARS get its number, from 1, as in `order_3`.
void declare_uservars_of(const ComponentType& type, int number, script::Program& scripts);

// Gives the chain a program for those of its types that come from files, if it has any, and places them.
void compile_types(const Instrument& instrument, const RunOptions& options, Chain& chain);

// Runs the INITIALIZE sections, once all components are placed.
void initialize_compiled(Chain& chain);

// This compiles an instrument's own C together with its types, and runs its setup. Its expressions are then
// evaluated here, and its per-ray code runs on the CPU.
class OwnC {
 public:
  // Returns whether the instrument has only what McStas has, and so is C throughout.
  static bool suits(const Instrument& instrument);

  OwnC(const Instrument& instrument, const RunOptions& options, Chain& chain);

  // Returns nothing for a text that is not the component's own, such as a default.
  std::optional<Scope::ValueOrList> evaluate(int component, const script::Source& expression) const;
  // Returns the plain numbers that the instrument declares.
  script::Bindings variables() const;
  void place(const Instance& instance) const { program_->place(instance.number, instance); }
  script::RayScript script_for(int component, const script::Source& source, bool is_condition) const;

 private:
  using Kind = compiled::OwnCode::Kind;

  void add_code(const ComponentSpec& spec, const ComponentType& type, compiled::Unit& unit);
  void add_variables(const script::Source& declarations, compiled::Unit& unit);
  bool is_constant(const script::Source& condition) const;

  std::map<std::tuple<int, Kind, std::string>, int> numbers_;
  std::vector<std::pair<std::string, int>> variables_;  // Each name has the number of its expression.
  std::set<std::string> changing_;                      // These names may mean something else for each ray.
  std::shared_ptr<compiled::Program> program_;
};

}  // namespace psim
