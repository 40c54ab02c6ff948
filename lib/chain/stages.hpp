// A stage is a component before it is linked, with `repeat` spelt out and its settings evaluated.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/chain/settings.hpp"

namespace psim {

class OwnC;

struct Stage {
  const ComponentSpec* spec = nullptr;
  Instance instance;         // This is an Arm if psim lacks the type.
  script::Bindings counter;  // This binds `i` if the component is repeated.
  bool lacks_type = false;
  script::Bindings given;  // If psim lacks the type, this holds what is known of the parameters.
  bool is_placed = false;
};

struct StageScripts {
  std::optional<script::RayScript> when, extend;
  std::vector<std::optional<script::RayScript>> jumps;  // These are the jumps' conditions.
  bool is_complete = true;  // This is false if `extend` needs a type that psim lacks.
};

// Returns the component's `extend` as it is compiled, with each of the names replaced.
script::Source extend_of(const ComponentSpec& spec, const std::map<std::string, std::string>& names);

class Stages {
 public:
  // `own_c` is null unless the instrument's own C is compiled.
  Stages(const Instrument& instrument, script::Program& program, const OwnC* own_c = nullptr);

  int size() const { return static_cast<int>(stages_.size()); }
  const Stage& operator[](int index) const { return stages_[index]; }

  // Returns the stage that stage `from` means. "previous" and "next" may give one beyond either end.
  int index_of(const Reference& reference, int from) const;
  Scope scope_of(int index) const;
  StageScripts compile_scripts(int index) const;

 private:
  void add(const ComponentSpec& spec, int count);
  void add_instance(const ComponentSpec& spec, const std::string& name, const script::Bindings& counter);
  void claim_name(const std::string& name, const Location& where);
  Placement frame_of(const Reference& reference) const;
  script::RayScript compile_extend(const Stage& stage, Scope scope) const;
  script::Bindings parameters_of(const Stage& stage) const;
  script::Value answer(const script::ComponentQuery& query, int from) const;

  const Instrument& instrument_;
  script::Program& program_;
  const OwnC* own_c_;
  std::vector<Stage> stages_;
  std::map<std::string, int> indices_;
};

}  // namespace psim
