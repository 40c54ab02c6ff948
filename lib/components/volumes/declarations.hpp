// Union's processes, materials, volumes, loggers and conditionals leave rays alone. Each only declares itself
// here, for the masters that follow it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/volumes/master.hpp"
#include "lib/base/narrow.hpp"
#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/medium.hpp"
#include "lib/data/pools.hpp"

namespace psim::volumes {

struct DeclaredProcess {
  std::string name;
  kernel::Process<double> process;  // The fraction is negative unless one is given.
  bool is_isotropic = true;
  double absorption_rate = 0;  // The process adds this to its material's, in 1/s.
  bool precedes_material = false;
};

struct DeclaredMaterial {
  std::string name;
  kernel::Material<double> material;
  unsigned features = 0;
};

struct DeclaredMirror {
  std::string name;
  kernel::SurfaceMirror<double> mirror;
};

struct DeclaredVolume {
  std::string name;
  std::size_t instance;
  Placement placement;
  std::vector<kernel::PlacedSolid<double>>
      solids;  // These are its own and any cavity, yet without their poses.
  // The solid lies within `padding` of the convex hull of these points, in its own frame.
  std::vector<Vector> hull;
  double padding = 0;
  double priority = 0;
  kernel::Filling<double> filling{};
  kernel::Skin<double> skin{};
  bool is_mask = false;
  std::vector<int> masks{};  // These volumes mask the present one.
  bool in_any_mask = false;
  int activations = 0;  // So many more masters take the volume.
  unsigned features = 0;
};

struct DeclaredLogger {
  std::string name;
  std::size_t instance;
  std::vector<std::size_t> volumes;  // It logs the volumes of these instances, or all if there are none.
  // The first master after the logger calls this, since the link that fills a tally must own it. The second
  // argument takes any traits that the master needs for the logger.
  std::function<kernel::Logger<double>(Arguments&, unsigned&)> add_outputs;
  unsigned traits = 0;
  std::optional<kernel::Logger<double>> logger{};
  std::size_t first_tally = 0, end_tally = 0;
  kernel::U32 conditions = 0;
  bool takes_final_weight = false;
};

struct DeclaredConditional {
  Placement placement;
  kernel::Conditional<double> conditional;
};

using Media = std::vector<std::shared_ptr<const ncrystal::Medium>>;

struct Declarations {
  std::vector<DeclaredProcess> processes;
  Media media;  // These are the materials of kLibraryProcess.
  std::vector<DeclaredMaterial> materials;
  std::vector<DeclaredMirror> mirrors;
  std::vector<DeclaredVolume> volumes;
  std::vector<DeclaredLogger> loggers;
  std::vector<DeclaredConditional> conditionals;
  std::vector<std::string> other_parts;  // These are the parts so far, less the sample.
  int tube_pixels = 0;                   // The tubes so far have taken so many pixel ids.
};

Declarations& declarations_of(const Arguments& arguments);

// Returns null if the type has no such parameter.
const Argument* argument_named(const Instance& instance, std::string_view name);

// Completes the entry of a type whose `declare` only adds to the declarations.
ComponentType declaring_type(ComponentType type, std::function<void(Arguments&)> declare);

// Returns whether `when` has switched the component off. McStas pays no heed to the WHEN of a declaration.
bool is_taken_out(const Arguments& arguments);

// Refuses a component that no master follows, since it would have no effect.
void require_master(const Arguments& arguments);

// Returns the names in a parameter such as "can, sample".
std::vector<std::string> listed_names(const Arguments& arguments, std::string_view parameter);

// Returns the place of a name among the declarations of one kind. `kind` is that kind in words, as in
// "process".
template <class Declared>
int find_declared(const std::vector<Declared>& all, const std::string& name, const Arguments& arguments,
                  std::string_view parameter, std::string_view kind) {
  std::vector<std::string> names;
  for (const Declared& one : all) {
    if (one.name == name) return static_cast<int>(names.size());
    names.push_back(one.name);
  }
  arguments.refuse(parameter, "there is no " + std::string(kind) + " '" + name +
                                  "' before it. Name one that is." + did_you_mean(name, names));
}

// Pools the structs of kernels/ that hold integers as well as numbers.
template <class Record>
kernel::Pooled<Record> add_records(Pools& pools, const std::vector<Record>& records) {
  const auto in_single = [](const Record& record) {
    if constexpr (requires { narrow<float>(record); }) {
      return narrow<float>(record);
    } else {
      return record;
    }
  };
  std::vector<decltype(in_single(Record{}))> narrowed;
  narrowed.reserve(records.size());
  for (const Record& record : records) narrowed.push_back(in_single(record));
  return {pools.add_records(std::as_bytes(std::span(records)), std::as_bytes(std::span(narrowed))),
          static_cast<int>(records.size())};
}

// Returns the offset of a single struct.
template <class Record>
int add_record(Pools& pools, const Record& record) {
  return add_records(pools, std::vector{record}).offset;
}

// Says where `inner` stands in the frame of `outer`.
kernel::Pose<double> pose_within(const Placement& outer, const Placement& inner);

inline constexpr ParameterType kInitParameter{"init", "", "init", kText,
                                              "No effect: psim needs no Union_init"};

}  // namespace psim::volumes
