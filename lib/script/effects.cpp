#include "lib/script/effects.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/script/natives.hpp"
#include "lib/script/contents.hpp"

namespace psim::script {
namespace {

// A GPU reserves local memory for every thread that it can hold.
constexpr int kMostGpuCells = 4096;

// Returns whether this load of p begins `p *= factor` or `p /= factor`.
bool scales_weight(const Instruction& load, const Code& code) {
  const auto next =
      std::find_if(code.begin() + (&load - code.data()) + 1, code.end(), [](const Instruction& i) {
        // These instructions only prepare the factor.
        return i.op != Op::kConstant && i.op != Op::kIntegerToReal && i.op != Op::kRefuseIf;
      });
  if (code.end() - next < 2) return false;
  const Instruction &change = next[0], &store = next[1];
  return (change.op == Op::kMultiplyReal || change.op == Op::kDivideReal) && change.b == load.a &&
         store.op == Op::kStoreRay && store.a == change.a && store.b == load.b;
}

class EffectFinder {
 public:
  EffectFinder(const Contents& contents, const Function& script) : contents_(contents), script_(script) {}

  Effects run() {
    visit(script_, 0, 1);
    measure_stack();
    if (contents_.options.particle == Particle::kXray) include_whole_photon();
    return std::move(effects_);
  }

 private:
  void visit(const Function& function, Site caller, int depth) {
    for (const Instruction& instruction : function.code) {
      const Site site = function.is_library ? caller : function.site(instruction);
      if ((instruction.op == Op::kLoadRay || instruction.op == Op::kRayAddress) &&
          instruction.b == kernel::kCellWeight && !scales_weight(instruction, function.code))
        effects_.inspects_weight = true;
      switch (instruction.op) {
        case Op::kLoadRay: touch(instruction.b, false); break;
        case Op::kStoreRay: touch(instruction.b, true); break;
        case Op::kRayAddress:
          for (int i = 0; i < instruction.c; ++i) touch(instruction.b + i, true);
          [[fallthrough]];
        case Op::kFrameAddress: effects_.takes_local_address = true; break;
        case Op::kStoreStatic: refuse_write(instruction.b, site);
        case Op::kStore:
          if (instruction.c != 0) refuse_write(instruction.c, site);
          break;
        case Op::kCall: visit_call(contents_.functions[function.lists[instruction.b]], site, depth); break;
        case Op::kNative: visit_native(natives()[function.lists[instruction.b]]); break;
        case Op::kExit: effects_.exits = true; break;
        case Op::kPrint: effects_.prints = true; break;
        case Op::kFormat: effects_.needs_cpu = "it calls sprintf or snprintf"; break;
        case Op::kParseReal: effects_.needs_cpu = "it calls atof"; break;
        case Op::kAllocate:
        case Op::kFree: refuse(site, "a per-ray script cannot use malloc or free; declare an array instead");
        case Op::kSetNcount: refuse(site, "a per-ray script cannot call mcset_ncount; call it in the setup");
        case Op::kReadTable: refuse(site, "a per-ray script cannot call Table_Read; call it in the setup");
        case Op::kOpenFile:
        case Op::kPrintToFile:
          refuse(site,
                 "a per-ray script cannot write a file; record uservars in a Monitor_nD's list instead");
        case Op::kRefuse: refuse(site, contents_.refusals[instruction.b]);
        default: break;
      }
    }
  }

  // A photon's wave vector, phase and time are worked out from each other, so they are passed together.
  void include_whole_photon() {
    constexpr kernel::U32 kWaveCells = kernel::kVelocityCells | 1U << kernel::kCellPhase;
    if ((effects_.writes & (kWaveCells | 1U << kernel::kCellTime)) != 0)
      effects_.writes |= kernel::kPhotonCells;
    if (((effects_.reads | effects_.writes) & kWaveCells) != 0) effects_.reads |= kernel::kPhotonCells;
  }

  void measure_stack() {
    std::int64_t all_frames = 0;
    std::int64_t largest_frame = 0;
    for (const int number : effects_.functions) {
      const Function& function = contents_.functions[number];
      const auto frame = static_cast<int>(addressable_frame(function).size());
      all_frames += frame;
      largest_frame = std::max<std::int64_t>(largest_frame, frame);
      effects_.most_variables = std::max(effects_.most_variables, function.slots - frame);
    }
    const std::int64_t cells = std::ssize(addressable_frame(script_)) +
                               (effects_.is_recursive ? kernel::kRayCallDepth * largest_frame : all_frames);
    if (cells > kMostGpuCells) {
      effects_.needs_cpu = fmt::format("its local arrays may hold more than {} values", kMostGpuCells);
    } else {
      effects_.stack_cells = static_cast<int>(cells);
    }
  }

  void touch(int cell, bool writes) {
    if (cell < kernel::kRayCells) {
      effects_.reads |= 1U << cell;
      if (writes) effects_.writes |= 1U << cell;
    } else {
      effects_.uservars.insert(cell - kernel::kRayCells);
      if (writes) effects_.uservars_written.insert(cell - kernel::kRayCells);
    }
  }

  void visit_call(const Function& callee, Site site, int depth) {
    if (!callee.is_defined)
      refuse(site, fmt::format("function '{}' is declared but never defined", callee.name));
    if (const auto [known, is_new] = is_finished_.emplace(callee.number, false); !is_new) {
      effects_.is_recursive = effects_.is_recursive || !known->second;
      return;
    }
    if (depth > kernel::kRayCallDepth) {
      refuse(site, fmt::format("calls are nested more than {} deep", kernel::kRayCallDepth));
    }
    visit(callee, site, depth + 1);
    is_finished_[callee.number] = true;
    effects_.functions.push_back(callee.number);
  }

  void visit_native(const Native& native) {
    effects_.reads |= native.reads;
    effects_.writes |= native.writes;
    effects_.draws = effects_.draws || native.name == "Uniform" || native.name == "Normal";
    effects_.reads_run = effects_.reads_run || native.name == "Ncount";
  }

  [[noreturn]] void refuse(Site site, const std::string& message) const {
    throw UnsupportedError(contents_.locate(site, script_.where), message);
  }

  [[noreturn]] void refuse_write(int cell, Site site) const {
    const std::string& name = std::prev(contents_.static_names.upper_bound(cell))->second;
    if (name == "mcgravitation") {
      refuse(site,
             "gravity holds for the whole instrument, so a per-ray script cannot switch it. Remove this "
             "assignment to mcgravitation, and run with or without --gravity");
    }
    throw SharedWriteError(contents_.locate(site, script_.where), name);
  }

  const Contents& contents_;
  const Function& script_;
  Effects effects_;
  std::map<int, bool> is_finished_;  // The key is the function's number.
};

}  // namespace

SharedWriteError::SharedWriteError(const Location& place, const std::string& variable)
    : UnsupportedError(place,
                       fmt::format("'{}' is shared by all rays, so a per-ray script cannot write to it. "
                                   "List it under uservars, or declare it inside the script",
                                   variable)),
      where(place),
      name(variable) {}

std::map<int, int> addressable_frame(const Function& function) {
  std::set<std::pair<int, int>> objects;
  for (const Instruction& instruction : function.code) {
    if (instruction.op == Op::kFrameAddress) objects.emplace(instruction.b, instruction.b + instruction.c);
  }
  std::map<int, int> frame;
  for (const auto& [begin, end] : objects) {
    for (int slot = begin; slot < end; ++slot) frame.emplace(slot, frame.size());
  }
  return frame;
}

Effects effects_of(const Contents& contents, const Function& script) {
  return EffectFinder(contents, script).run();
}

}  // namespace psim::script
