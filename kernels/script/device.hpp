// The CUDA source that lib/script/cuda.cpp prints uses this header, beside the operations and natives.
#pragma once

#include "kernels/script/environment.hpp"
#include "kernels/script/natives.hpp"
#include "kernels/script/operations.hpp"

namespace psim::kernel {

PSIM_OUTLINED void post_fault(ScriptMailbox* mailbox, ScriptFault fault, I64 site, int bindings,
                              Cell detail) {
  if (atomicCAS(&mailbox->fault, 0U, U32(fault)) != 0) return;
  mailbox->site = site;
  mailbox->bindings = bindings;
  mailbox->detail = detail;
}

// `list` holds the kind and the value of each argument of a printf. Returns false if a string has no end.
PSIM_OUTLINED bool post_record(ScriptMailbox* mailbox, ScriptMemory memory, I64 site, int bindings,
                               const Cell* list, int cells) {
  const auto is_local_string = [&](int i) {
    return list[i].integer == kPrintedString && Pointer::from(list[i + 1]).space == kLocalSpace;
  };
  U32 length = kRecordHeader + cells;
  for (int i = 0; i < cells; i += 2) {
    if (list[i].integer != kPrintedString || list[i + 1].integer == 0) continue;
    const int characters = memory.string_length(list[i + 1]);
    if (characters < 0) return false;
    if (is_local_string(i)) length += characters;
  }
  // Reading the count first keeps it from wrapping round in a long launch.
  const bool is_full = *static_cast<volatile U32*>(&mailbox->used) >= kMailboxCells;
  const U32 start = is_full ? kMailboxCells : atomicAdd(&mailbox->used, length);
  if (start + length > kMailboxCells) {
    if (start < kMailboxCells) mailbox->records[start] = integer_cell(0);
    atomicAdd(&mailbox->dropped, 1ULL);
    return true;
  }
  Cell* record = mailbox->records + start;
  *record++ = integer_cell(length);
  *record++ = integer_cell(site);
  *record++ = integer_cell(bindings);
  for (int i = 0; i < cells; i += 2) {
    const int characters = is_local_string(i) ? memory.string_length(list[i + 1]) : 0;
    *record++ = is_local_string(i) ? integer_cell(kInlineText) : list[i];
    *record++ = is_local_string(i) ? integer_cell(characters) : list[i + 1];
    for (int k = 0; k < characters; ++k) *record++ = memory.readable(list[i + 1])[k];
  }
  return true;
}

// Each member function that returns a bool tells whether the script may go on.
struct ScriptRun : ScriptState {
  ScriptMemory memory;
  ScriptMailbox* mailbox;
  int bindings;
  int steps;
  bool failed;

  // Local memory that no pointer can reach is left out of `memory`, and then fits into registers.
  PSIM_FN ScriptRun(Cell* local, Region reachable, const ScriptEnvironment& environment, int own_bindings)
      : ScriptState{local, {}, {}, environment.ncount},
        mailbox(environment.mailbox),
        bindings(own_bindings),
        steps(kRaySteps),
        failed(false) {
    Cell* const shared = const_cast<Cell*>(environment.shared);
    const int statics = int(shared[0].integer);
    memory = {reachable, {shared, statics}, {shared + statics, environment.shared_size - statics}, false};
  }

  PSIM_FN bool require(bool condition, ScriptFault fault, I64 site, Cell detail = {}) {
    if (condition) return true;
    post_fault(mailbox, fault, site, bindings, detail);
    failed = true;
    return false;
  }

  PSIM_FN bool load(Cell& value, Cell pointer, I64 site) {
    const Cell* cell = memory.readable(pointer);
    if (cell != nullptr) value = *cell;
    return require(cell != nullptr, kBadRead, site, pointer) &&
           require(value.integer != kUnsetValue, kUnsetRead, site);
  }

  PSIM_FN bool store(Cell value, Cell pointer, I64 site) {
    Cell* cell = memory.writable(pointer);
    if (cell != nullptr) *cell = value;
    return require(cell != nullptr, kBadWrite, site, pointer);
  }

  PSIM_FN bool narrow(Cell& part, Cell pointer, int size, I64 site) {
    part = Pointer::from(pointer).narrowed(size).cell();
    return require(Pointer::from(pointer).holds(size), kBadRead, site, pointer);
  }

  // Every 4096 steps this checks whether another ray has failed, which makes going on pointless.
  PSIM_FN bool spend(int cost, I64 site) {
    const int before = steps;
    steps -= cost;
    if ((before ^ steps) >> 12 == 0) return true;
    failed = *static_cast<volatile U32*>(&mailbox->fault) != 0;
    return !failed && require(steps >= 0, kTooManySteps, site);
  }

  PSIM_FN bool may_call(int depth, int cost, I64 site) {
    return require(depth <= kRayCallDepth, kTooDeep, site) && spend(cost, site);
  }

  template <int Size>
  PSIM_FN bool print(const Array<Cell, Size>& list, I64 site) {
    return require(post_record(mailbox, memory, site, bindings, list.elements, Size), kUnendedString, site);
  }

  template <class T>
  PSIM_FN bool leave(Ray<T>& ray, U32 written) const {
    if (failed) {
      ray.fate = kAbsorbed;
      ray.restoring = false;
      return false;
    }
    cells_to_ray(cells, ray, written, ncount);
    ray.stream.draws = stream.draws;
    return true;
  }
};

}  // namespace psim::kernel
