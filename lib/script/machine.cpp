#include "lib/script/machine.hpp"

#include "lib/script/interpreter.hpp"

namespace psim::script {

Machine::Machine(const Program& program, std::uint64_t ncount, bool silent)
    : contents_(&program.contents()),
      interpreter_(std::make_unique<Interpreter>(*contents_, static_cast<double>(ncount), silent)) {}

Machine::Machine(Machine&&) noexcept = default;
Machine& Machine::operator=(Machine&&) noexcept = default;
Machine::~Machine() = default;

template <class T>
bool Machine::run(const RayScript& script, kernel::Ray<T>& ray, Cell* uservars,
                  const kernel::Surroundings<T>& surroundings) {
  const Entry& entry = contents_->entries[script.entry];
  const Effects& effects = entry.effects;
  kernel::ScriptState& state = interpreter_->state();
  state.enter(ray, surroundings);
  kernel::ray_to_cells(ray, state.cells, effects.reads, state.ncount);
  for (const int cell : effects.uservars) state.cells[kernel::kRayCells + cell] = uservars[cell];

  const Cell result = interpreter_->run(entry.live_code, script.bindings);

  if (effects.writes != 0) kernel::cells_to_ray(state.cells, ray, effects.writes, state.ncount);
  for (const int cell : effects.uservars_written) uservars[cell] = state.cells[kernel::kRayCells + cell];
  ray.stream.draws = state.stream.draws;
  return result.integer != 0;
}

template bool Machine::run(const RayScript&, kernel::Ray<float>&, Cell*, const kernel::Surroundings<float>&);
template bool Machine::run(const RayScript&, kernel::Ray<double>&, Cell*,
                           const kernel::Surroundings<double>&);

}  // namespace psim::script
