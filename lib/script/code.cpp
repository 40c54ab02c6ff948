#include "lib/script/code.hpp"

#include "kernels/script/natives.hpp"

namespace psim::script {

const std::vector<Native>& natives() {
  using kernel::kFlightCells;
  using kernel::kPhotonCells;
  using kernel::kVelocityCells;
#define PSIM_DESCRIBE(Name, ...) {#Name, __VA_ARGS__, kernel::native::Name},
  static const std::vector<Native> kNatives = {PSIM_SCRIPT_NATIVES(PSIM_DESCRIBE)};
#undef PSIM_DESCRIBE
  return kNatives;
}

Cell apply(Op op, Cell a, Cell b) {
  switch (op) {
#define PSIM_APPLY(Name, ...) \
  case Op::k##Name: return kernel::operation::Name(a, b);
    PSIM_SCRIPT_PURE(PSIM_APPLY)
#undef PSIM_APPLY
    default: throw std::logic_error("not an operation on two cells");
  }
}

std::string_view operation_name(Op op) {
#define PSIM_NAME(Name, ...) #Name,
  static constexpr std::string_view kNames[] = {PSIM_SCRIPT_PURE(PSIM_NAME)};
#undef PSIM_NAME
  return kNames[static_cast<int>(op) - static_cast<int>(Op::kMove)];
}

}  // namespace psim::script
