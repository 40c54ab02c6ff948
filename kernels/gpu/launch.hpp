// The host passes these structs to a kernel.
#pragma once

#include "kernels/engine/boxes.hpp"
#include "kernels/engine/frame.hpp"
#include "kernels/engine/grammar.hpp"
#include "kernels/engine/shard.hpp"
#include "kernels/script/environment.hpp"
#include "kernels/tally/bin.hpp"

namespace psim::kernel {

// A stage holds what every link needs besides its component.
template <class T>
struct alignas(16) Stage {
  FrameChange<T> onward;
  Vec3<T> gravity;
  T roulette_weight;
  bool enabled;  // This is false where `when` is false for the whole run.
};

template <class T, class Component>
struct alignas(16) Element {
  Stage<T> stage;
  Component component;
};

inline constexpr int kNoScript = -1;

struct ScriptCall {
  int entry;  // The entry may be kNoScript.
  int bindings;
};

// A route holds what a link with scripts, a group, a jump, a split or an aim needs as well.
template <class T>
struct alignas(16) Route {
  FrameChange<T> out_of_group;
  Split<T> split;
  Jump jump;
  int group_end;
  ScriptCall when, extend, jump_if;
  bool always_jumps;
  BoxChoice<T> aim;
};

// A run is consecutive links of one kind. `element` is the first link's index among that kind's elements.
struct alignas(16) LinkRun {
  int kind, begin, end, element;
};

// A small tally, and the extra slots of a large one, are gathered in each block's shared memory. There they
// may have several replicas, for different lanes, so that rays that fall in one slot do not queue for it.
struct alignas(16) TallyPlace {
  TallyLayout layout;
  int first_shared_slot;  // The slots before this one stay in global memory.
  int shared_offset;
  int replica_bits;

  PSIM_FN int shared_index(int slot, int replica) const {
    return shared_offset + ((slot - first_shared_slot) << replica_bits) + replica;
  }
};

inline constexpr int kSharedBytesPerSlot = 2 * sizeof(double) + sizeof(U32);

// This is an entry of the hash table of what each source ray has brought to each slot.
struct RaySum {
  U64 key;  // The key is 0 while the entry is free.
  double sum;
};

// Each warp has a list of these: see kernels/gpu/scoring.hpp.
struct alignas(16) Hit {
  double weight;
  // Where tallies may be correlated, these are the low half of the source ray's number and a slot among all
  // of the run's. Elsewhere they are a tally and a slot of it.
  U32 owner, slot;
};

// A warp scores its list once that has this many hits, before it takes new rays.
inline constexpr U32 kHitsDue = 128;

struct FaultCount {
  U64 rays;
  U64 example;  // This is the complement of a source ray's number, so that the largest is the first ray.
};

struct EventBuffer {
  Cell* rows;
  U64* count;  // This counts the rows asked for, which may be more than fit.
  U64 capacity;
  int row_cells;
};

// A queue fills from both ends: from the front with rays that the next link will work on, from the back with
// the others. One word counts both, so that one atomic tells whether there is room.
PSIM_FN U32 front_count(U64 counts) { return U32(counts); }
PSIM_FN U32 back_count(U64 counts) { return U32(counts >> 32); }
PSIM_FN U64 queue_counts(U32 front, U32 back) { return front | U64(back) << 32; }

// A batch's status gets these flags when something does not fit. The host then repeats it in smaller parts.
enum Overflow : U64 { kQueueFull = 1, kSumsFull = 2, kEventsFull = 4, kHitsFull = 8 };

struct BatchStatus {
  U64 overflow;
  U64 sums_opened;
};

inline constexpr int kWarpLanes = 32;
inline constexpr int kMostRefills = 15;  // The limit is for one section.

// A RefillBuffer has rows for the state, for SCATTERED, the stream and the next link, and for the cells.
PSIM_FN constexpr int refill_buffer_rows(int cells_per_ray) { return kStateFields + 5 + cells_per_ray; }

// Each compiled component has one of these, at the start of their memory.
struct CompiledStatus {
  void* component;
  int has_printed, has_exited, has_looped;
};

// This says how a section takes its rays from a kept beam, which may hold more than the batch wants.
template <class T>
struct KeptRays {
  U64 counts;  // These are the counts of the input.
  U64 first_source, last_source;
  FrameChange<T> move;

  // Returns whether the ray belongs to the batch.
  PSIM_FN bool take(State<T>& state, U64 source, bool has_spin) const {
    move.apply(state, has_spin);
    return source >= first_source && source <= last_source;
  }
};

struct Launch {
  RandomKey key;
  Shard shard;
  U64 first_ray;   // This is the batch's first ray, in the shard's numbering.
  int begin, end;  // The section has these links.

  // Blocks go through the links in legs, between which they refill their lanes from refill buffers.
  int legs;
  Array<int, kMostRefills + 2> leg_starts;  // The last entry is the end of the last leg.
  Cell* refill_buffers;
  bool in_step;  // The warps of a block wait for each other before they take new rays.

  // The section starts `sources` new rays if there is no input.
  U32 sources;
  U32 copies;  // In a kernel with queues, a split at the first link makes at most so many of each ray.
  double per_copy;
  Cell* input;
  const U64* input_counts;
  Cell* output;
  U64* output_counts;
  U32 queue_capacity;
  bool next_splits, next_is_sorted;
  BatchStatus* status;

  Bin* slots;
  int first_tally, end_tally;  // This kernel scores these tallies.
  int shared_slots;
  RaySum* ray_sums;  // This is null if no tally is correlated.
  U32 ray_sums_mask;
  Hit* hit_lists;
  U32 hits_per_warp;
  const EventBuffer* event_lists;  // This is null if no one wants the events.

  FaultCount* faults;  // Each link has kFates counts.
  // Each link has 2^traffic_bits counters in both lists, over which the threads spread their atomics.
  double* traffic_weights;
  U64* traffic_rays;  // This counts how many more rays enter a link than the one before it, modulo 2^64.
  int traffic_bits;

  const void* numbers;  // These are the pools of kernels/tables/pooled.hpp.
  const int* integers;

  ScriptEnvironment scripts;
  CompiledStatus* compiled;  // See kernels/compiled/device.hpp.
  I64 compiled_bytes;

  const void* kept;  // If the input is a kept beam, this points to its KeptRays.
};

}  // namespace psim::kernel
