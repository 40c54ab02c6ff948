#pragma once

#include <cstdint>
#include <memory>

#include "lib/script/program.hpp"

namespace psim::script {

class Interpreter;

// A Machine runs per-ray scripts on the CPU. Each thread needs its own, and the program must outlive it.
class Machine {
 public:
  // `ncount` is what p and mcget_ncount() use. If `silent`, printf prints nothing, as pilot runs want.
  Machine(const Program& program, std::uint64_t ncount, bool silent = false);
  Machine(Machine&&) noexcept;
  Machine& operator=(Machine&&) noexcept;
  ~Machine();

  // Returns a condition's value, or true for statements. Throws RunError with the line. T is float or double.
  template <class T>
  bool run(const RayScript& script, kernel::Ray<T>& ray, kernel::Cell* uservars,
           const kernel::Surroundings<T>& surroundings);

 private:
  const Program::Contents* contents_;
  std::unique_ptr<Interpreter> interpreter_;
};

}  // namespace psim::script
