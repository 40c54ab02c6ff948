// The BatchInterpreter runs a per-ray script for many rays at once, so that they share the cost of reading
// each instruction. Rays that take different branches wait for each other where the branches meet.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/script/natives.hpp"
#include "lib/script/contents.hpp"

namespace psim::script {

class BatchInterpreter {
 public:
  static constexpr int kRays = 64;
  using Rays = std::uint64_t;  // This has a bit for each ray.

  // A column holds one cell of each ray. It keeps plain integers, since compilers make no vectors of unions.
  struct alignas(64) Column {
    std::array<std::int64_t, kRays> bits;

    PSIM_FN Cell operator[](std::size_t ray) const { return kernel::integer_cell(bits[ray]); }
    PSIM_FN void set(std::size_t ray, Cell cell) { bits[ray] = cell.integer; }
  };

  BatchInterpreter(const Program& program, std::uint64_t ncount);

  const Effects& effects_of(const RayScript& script) const { return contents_.entries[script.entry].effects; }
  bool can_run(const RayScript& script) const;

  // The cells are numbered as in kernel::RayCell, and the uservars follow. A run may move them.
  Column& column(int cell) { return columns_[cell]; }
  std::array<kernel::Stream<double>, kRays> streams{};  // Only a script that draws needs these.

  // Returns those of the rays for which the script is true. Returns nothing if a ray may have met a fault,
  // which the Interpreter can then name. The columns and streams are then spoilt.
  std::optional<Rays> run(const RayScript& script, Rays rays,
                          const kernel::Surroundings<double>& surroundings);

 private:
  // These return false after a fault.
  bool execute(const Function& function, int base, int depth, Rays rays);
  bool call(const Function& caller, const Instruction& instruction, int base, int depth, Rays rays);
  bool access_memory(const Instruction& instruction, Column* frame, Rays rays);

  void call_native(const int* list, int count, Column* frame, int result, Rays rays);
  template <class Value>
  void assign(Column& target, Rays rays, bool is_cheap, const Value& value_of) const;
  bool make_room(int cells);

  const Contents& contents_;
  double ncount_;
  std::vector<Column> columns_;
  kernel::ScriptMemory shared_{};
  kernel::Surroundings<double> surroundings_{};
  int bindings_ = 0;
  Rays all_ = 0;
  std::int64_t steps_ = 0;  // No single ray has spent more of its steps than the batch has.
};

}  // namespace psim::script
