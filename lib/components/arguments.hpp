#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/compiled/link.hpp"
#include "kernels/polarisation/field.hpp"
#include "kernels/tally/histogram.hpp"
#include "lib/base/particle.hpp"
#include "lib/base/placement.hpp"
#include "lib/components/component_type.hpp"
#include "lib/data/files.hpp"
#include "lib/results/tally/tallies.hpp"
#include "lib/script/program.hpp"

namespace psim {

class Pools;
namespace compiled {
class Program;
}
namespace volumes {
struct Declarations;
}

// An Argument is one parameter's value, evaluated and checked against its domain.
struct Argument {
  std::optional<script::Value> value;  // The value is absent if the parameter is Unset.
  bool given = false;
  bool computed = false;  // The value comes from names, so another run may give another value.
  Location where;
  std::vector<double> list;  // A parameter of Domain::kList has this in place of a value.
};

// An Instance is one component of an instrument, after `repeat` has been expanded.
struct Instance {
  std::string name;
  const ComponentType* type = nullptr;
  Location where;
  Placement placement;
  std::vector<Argument> arguments;  // The arguments are in the order of the type's parameters.
  bool is_implied = false;          // The component is an Arm that the grammar needs and the file lacks.
  bool is_switched_off = false;     // A `when` turns the component off for every ray.
  bool asks_each_ray = false;       // A `when` decides for each ray.
  std::string repeat_of{};          // If `repeat` made the component, this is its name in the file.
  int number = 0;                   // Components count from 0 here, without the implied ones.
  std::array<std::optional<double>, 3> rotated{};  // These angles, in degrees, are written as other than 0.
};

// The builders of one chain share this context.
struct BuildContext {
  const std::vector<Instance>& instances;
  const script::Program& scripts;
  Particle particle = Particle::kNeutron;
  bool gravity = false;
  bool quiet = false;                // The build after a pilot run repeats no warning.
  const std::vector<Range>* ranges;  // The pilot run finds these; the pointer is null before it.
  TallyPlan& plan;
  std::uint64_t ncount = 1;
  DataFiles& files;
  Pools& pools;
  bool mcstas_rules = false;
  std::set<std::string> said_once;
  std::set<std::string> corrections;
  int& cells_per_ray;
  std::vector<std::pair<std::string, int>>& named_cells;  // Each pair has a block's key and its first cell.
  std::vector<kernel::MagneticField<double>> fields{};
  bool has_spin = false;            // A component or script so far may have polarised the rays.
  bool has_changed_weight = false;  // A component or script so far has changed every ray's weight.
  compiled::Program* compiled = nullptr;
  int magnet_cell = -1;
  std::shared_ptr<volumes::Declarations> volumes{};  // The first of Union's components makes this.
};

// A builder gets its component's parameters and placement from this class, and adds monitors through it.
class Arguments {
 public:
  Arguments(BuildContext& context, std::size_t index) : context_(context), index_(index) {}

  double number(std::string_view name) const;
  int integer(std::string_view name) const { return static_cast<int>(number(name)); }
  bool flag(std::string_view name) const { return number(name) != 0; }
  // Returns `for_zero` in place of a 0.
  double number_or(std::string_view name, double for_zero) const {
    return flag(name) ? number(name) : for_zero;
  }
  // Reads the three parameters whose names are this prefix and x, y or z.
  Vector vector(const std::string& prefix) const;
  // Returns "" also for "NULL" and "0", by which McStas names nothing.
  std::string text(std::string_view name) const;
  const std::vector<double>& list(std::string_view name) const { return argument(name).list; }
  bool given(std::string_view name) const { return argument(name).given; }
  // Returns whether the parameter differs from its default, or could with other instrument parameters. A
  // builder chooses among its kernels by this and not by value, so that a new value compiles nothing.
  bool may_differ_from_default(std::string_view name) const;

  // Returns false if the parameter is left out, or is literally "NULL", "" or 0.
  bool may_name_file(std::string_view name) const { return argument(name).computed || !text(name).empty(); }

  // Returns the file that a parameter names as a Table, a Mesh or the like: see DataFile::as. A type that
  // derives the file's name from the parameter passes that name too.
  template <class Parsed>
  const Parsed& read(std::string_view name, const std::string& file_name = "") const {
    try {
      const std::string file = file_name.empty() ? text(name) : file_name;
      return context_.files.open(file, use_of(name)).template as<Parsed>();
    } catch (const InputError& error) {
      refuse(name, error.what());
    }
  }

  // These two serve for files that a library reads.
  DataFiles& files() const { return context_.files; }
  DataUse use_of(std::string_view name) const { return {this->name() + '.' + std::string(name), text(name)}; }

  // The pools hold the kernel's large arrays: see lib/data/lookup.hpp.
  Pools& pools() const { return context_.pools; }

  // Throws "file:line: component 'c': name = value: reason". The reason ends with the remedy.
  [[noreturn]] void refuse(std::string_view name, std::string_view reason) const;
  [[noreturn]] void refuse(std::string_view reason) const;
  void require_less(std::string_view low, std::string_view high) const;
  void warn(std::string_view message) const;
  // Reports a fault that McStas ignores: as a warning in its dialect, and otherwise as a refusal.
  void object_to(std::string_view name, std::string_view reason) const;
  // With gravity on, says once for each type that rays fly straight `where`, as in "between its blades".
  void neglect_gravity(std::string_view where) const;
  // In McStas's dialect, says once for each type that McStas or McXtrace errs here, and by how much.
  void correct_mcstas(std::string_view difference) const;
  // Records that an earlier release gave another result with these parameters, so that its rays are not added
  // to new ones. `model` names what was corrected, as in "Al_window's cross-section". Files store that text,
  // so it stays as it was released; see kModelRevision.
  void note_correction(std::string_view model) const { context_.corrections.emplace(model); }
  bool follows_mcstas() const { return context_.mcstas_rules; }
  // Refuses any parameter that is marked kLeftOut and differs from its default.
  void refuse_what_is_left_out() const;

  const std::string& name() const { return instance().name; }
  const Placement& placement() const { return instance().placement; }
  bool may_arrive_polarised() const { return context_.has_spin; }
  bool arrives_weighted() const { return context_.has_changed_weight; }
  // Returns, in this frame, the origin of the last component that acts on rays and stands elsewhere.
  std::optional<Vector> origin_of_beam() const;
  Particle particle() const { return context_.particle; }
  bool has_photons() const { return particle() == Particle::kXray; }
  bool gravity() const { return context_.gravity; }
  // Returns the whole run's ncount, also in a pilot run. A ray's weight divided by this is a script's `p`.
  std::uint64_t ncount() const { return context_.ncount; }
  // Returns, in this frame, the origin of the component that lies as many places further on as the parameter
  // says. Some types read 0 as another number of places.
  Vector target_by_index(std::string_view name, int places_for_zero = 0) const;

  // Adds an output, named as the component unless the layout has a name. For a mean, the two further
  // tallies follow the histogram's. For events, the histogram takes the totals. With `by_history`, an
  // output follows for each history.
  struct Output {
    kernel::Histogram<double> histogram;
    int event_list;
  };
  Output add_monitor(MonitorLayout layout);

  // Asks for a pilot run, in which the kernel gives `id` to Context::observe. The builder is then called
  // again, and finds the extremes here: an empty range if no ray came.
  struct AutomaticRange {
    int id;
    std::optional<Range> found;
  };
  AutomaticRange automatic_range();
  // Does the same for default limits, which the pilot run only widens and which never hide a ray.
  AutomaticRange check_of_default_range();

  // Returns the user variable that a text parameter names.
  kernel::UserCell uservar(std::string_view name) const;
  // script::power_of_weight describes the result.
  std::optional<double> power_of_weight(kernel::UserCell variable) const;
  // Acts as `uservar`, except that McStas's dialect only warns of an unknown name.
  std::optional<kernel::UserCell> uservar_or_zero(std::string_view name) const;
  // Returns the user variable of exactly this name, if it exists and no script writes to it.
  std::optional<kernel::UserCell> unwritten_uservar(const std::string& uservar_name) const;
  // Reserves `count` cells in every ray, through which one component informs another, and returns the first.
  // Builders that give the same key share the cells. The cells start at 0, and no restore resets them.
  int cells(const std::string& key, int count);
  // Returns whether rays can meet another sample within a metre of this component.
  bool has_sample_nearby() const;
  // Returns the names of the instrument's components of a type.
  std::vector<std::string> names_of_type(std::string_view type) const;

  // Returns the field's number for a kernel::FieldStack. From this component on, the engines precess the spin
  // in the fields on the stack.
  int add_field(const kernel::MagneticField<double>& field);
  int field_stack_cell() { return cells("fields", 1); }

  // The types that work together, as Union's do, see each other through these.
  BuildContext& context() const { return context_; }
  const Instance& instance() const { return context_.instances[index_]; }
  std::size_t index() const { return index_; }

  // These serve the types that come from .comp files.
  compiled::Program& compiled_program() const { return *context_.compiled; }
  int component_number() const { return instance().number; }
  kernel::CompiledLink compiled_link() const;

 private:
  void warn_once(const std::string& message) const;
  std::size_t position_of(std::string_view name) const;
  const Argument& argument(std::string_view name) const { return instance().arguments[position_of(name)]; }

  BuildContext& context_;
  std::size_t index_;
};

// McStas has three ways to say that a text parameter names nothing.
inline bool names_nothing(std::string_view text) { return text.empty() || text == "NULL" || text == "0"; }

// Returns a number in the shortest form that can be read back, or a string in quotes.
std::string show(const script::Value& value);

}  // namespace psim
