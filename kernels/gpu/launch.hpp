// What the host tells a kernel.
#pragma once

#include "kernels/engine/frame.hpp"
#include "kernels/engine/grammar.hpp"
#include "kernels/engine/shard.hpp"
#include "kernels/script/environment.hpp"
#include "kernels/tally/bin.hpp"

namespace psim::kernel {

// What every link needs besides its component.
template <class T>
struct alignas(16) Stage {
  FrameChange<T> onward;
  Vec3<T> gravity;
  T roulette_weight;
  bool enabled;  // false where `when` is false for the whole run
};

template <class T, class Component>
struct alignas(16) Element {
  Stage<T> stage;
  Component component;
};

inline constexpr int kNoScript = -1;

struct ScriptCall {
  int entry;  // or kNoScript
  int bindings;
};

// What a link with scripts, a group, a jump or a split needs as well.
template <class T>
struct alignas(16) Route {
  FrameChange<T> out_of_group;
  Split<T> split;
  Jump jump;
  int group_end;
  ScriptCall when, extend, jump_if;
  bool always_jumps;
};

// Consecutive links of one kind, and where the first is among that kind's elements.
struct alignas(16) LinkRun {
  int kind, begin, end, element;
};

// A small tally, and the extra slots of a large one, are gathered in each block's shared memory. There they
// may have several replicas, for different lanes, so that rays that fall in one slot do not queue for it.
struct alignas(16) TallyPlace {
  TallyLayout layout;
  int first_shared_slot;  // those before it stay in global memory
  int shared_offset;
  int replica_bits;

  PSIM_FN int shared_index(int slot, int replica) const {
    return shared_offset + ((slot - first_shared_slot) << replica_bits) + replica;
  }
};

inline constexpr int kSharedBytesPerSlot = 2 * sizeof(double) + sizeof(U32);

// An entry of the hash table of what each source ray has brought to each slot.
struct RaySum {
  U64 key;  // 0 while it is free
  double sum;
};

struct FaultCount {
  U64 rays;
  U64 example;  // the complement of a source ray's number, so that the largest is the first
};

struct EventBuffer {
  Cell* rows;
  U64* count;  // of rows asked for, which may be more than fit
  U64 capacity;
  int row_cells;
};

// A queue fills from both ends: from the front with rays that the next link will work on, from the back with
// the others. One word counts both, so that one atomic tells whether there is room.
PSIM_FN U32 front_count(U64 counts) { return U32(counts); }
PSIM_FN U32 back_count(U64 counts) { return U32(counts >> 32); }
PSIM_FN U64 queue_counts(U32 front, U32 back) { return front | U64(back) << 32; }

// Set in a batch's status when something did not fit. The host then repeats the batch in smaller parts.
enum Overflow : U64 { kQueueFull = 1, kSumsFull = 2, kEventsFull = 4 };

struct BatchStatus {
  U64 overflow;
  U64 sums_opened;
};

inline constexpr int kWarpLanes = 32;
inline constexpr int kMostRefills = 15;  // in one section

// A RefillBuffer has rows for the state, for SCATTERED, the stream and the next link, and for the cells.
PSIM_FN constexpr int refill_buffer_rows(int cells_per_ray) { return kStateFields + 5 + cells_per_ray; }

struct Launch {
  RandomKey key;
  Shard shard;
  U64 first_ray;   // of the batch, in the shard's numbering
  int begin, end;  // the links of this section

  // Blocks go through them in legs, between which they refill their lanes from lay-bys.
  int legs;
  Array<int, kMostRefills + 2> leg_starts;  // and then the end
  Cell* refill_buffers;

  // The section starts `sources` new rays if there is no input.
  U32 sources;
  const Cell* input;
  const U64* input_counts;
  Cell* output;
  U64* output_counts;
  U32 queue_capacity;
  bool next_splits, next_is_sorted;
  BatchStatus* status;

  Bin* slots;
  int first_tally, end_tally;  // of this kernel
  int shared_slots;
  RaySum* ray_sums;
  U32 ray_sums_mask;
  const EventBuffer* event_lists;  // null if no one wants the events

  FaultCount* faults;  // kFates for each link
  // Each link has 2^traffic_bits of each, over which the threads spread their atomics.
  double* traffic_weights;
  U64* traffic_rays;  // how many more enter a link than the one before, modulo 2^64
  int traffic_bits;

  const void* numbers;  // the pools of kernels/tables/pooled.hpp
  const int* integers;

  ScriptEnvironment scripts;
};

}  // namespace psim::kernel
