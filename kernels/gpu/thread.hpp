// A GPU thread takes ray after ray through a section. lib/engine/gpu/source.cpp writes the calls.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/gpu/compaction.hpp"
#include "kernels/gpu/context.hpp"

namespace psim::kernel {

// Lists the scripts that links of one kind have in one place. Each Script has its `kEntry` and a `run`.
template <class... Script>
struct OneOf {
  static constexpr bool kExists = sizeof...(Script) > 0;

  static PSIM_FN bool has_one_for(const ScriptCall& call) {
    return sizeof...(Script) == 1 || call.entry != kNoScript;
  }

  template <class Thread>
  static PSIM_FN bool run(Thread& thread, const ScriptCall& call) {
    if constexpr (sizeof...(Script) == 1) {
      return (Script::run(thread, call.bindings), ...);
    } else {
      return ((call.entry == Script::kEntry && Script::run(thread, call.bindings)) || ...);
    }
  }
};

// This stands in for the script of a link that has none.
struct NoScript {
  static constexpr int kEntry = kNoScript;

  template <class Thread>
  static PSIM_FN bool run(Thread& /*thread*/, int /*bindings*/) {
    return true;
  }
};

// Holds what is known of a link's grammar when its kernel is compiled.
template <class WhenScript, class ExtendScript, class JumpScript, bool Switchable, bool Grouped, int JumpCell,
          bool InField, bool Scores, bool Aimed, bool Pauses>
struct Grammar {
  using When = WhenScript;
  using Extend = ExtendScript;
  using JumpIf = JumpScript;
  static constexpr bool kSwitchable = Switchable;  // The link's `when` is constant for a run.
  static constexpr bool kGrouped = Grouped;
  static constexpr int kJumpCell = JumpCell;  // This is negative if the link has no jump.
  static constexpr bool kInField = InField, kScores = Scores, kAimed = Aimed;
  static constexpr bool kPauses = Pauses;  // See Link::can_pause.
};

// Where its size allows, a ray is moved in pieces of 16 bytes.
template <class Needs>
struct alignas((sizeof(ParkedRay<typename Needs::Real>) + Needs::kCells * sizeof(Cell)) % 16 == 0
                   ? 16
                   : 8) QueuedRay {
  ParkedRay<typename Needs::Real> parked;
  Cell cells[Needs::kCells];
};

// Holds the ray at a split within a fused kernel, and which of its copies comes next.
template <class Needs>
struct Fork {
  QueuedRay<Needs> parent;
  U32 next_copy = 0, copies = 0;
};

template <class Needs>
class Thread {
  using T = typename Needs::Real;

 public:
  // `fields` has an element for each link, unless the instrument has no field.
  PSIM_FN Thread(const Launch& launch, const TallyPlace* places, const typename Needs::Field* fields)
      : context{launch, places}, launch_(launch), fields_(fields) {
    if (threadIdx.x == 0) {
      // After an overflow the input holds gaps, and the host will throw the batch away.
      const U64 counts = !has_input()                   ? launch.sources
                         : launch.status->overflow == 0 ? *launch.input_counts
                                                        : 0;
      const U64 front = U64(front_count(counts)) * launch.copies;
      items() = {front, front + back_count(counts)};
    }
    open_tallies(launch);
  }

  PSIM_FN void close() const { close_tallies(launch_, context.places); }

  // Takes the thread's next ray, new or from the input queue. `split` is that of link `split_link`, or null.
  // Returns false if there is none for this thread or, in a kernel with queues, for any in its block.
  PSIM_FN bool fetch(const State<T>& start, const Split<T>* split = nullptr, int split_link = 0) {
    const auto [front, end] =
        has_input() || split != nullptr ? items() : Items{launch_.sources, launch_.sources};
    const U32 stride = gridDim.x * blockDim.x;
    const U64 first = U64(rounds_) * stride + U64(blockIdx.x * blockDim.x), own = first + threadIdx.x;
    if ((Needs::kQueues ? first : own) >= end) {
      load({});  // This tells the compiler that the last ray's registers are free.
      next_ = kIdle;
      return false;
    }
    ++rounds_;
    // This quotient is exact for up to 2^48 items, and much quicker than that of integers.
    const auto parent_of = [&](U64 item) {
      return split == nullptr ? U32(item) : U32((double(item) + 0.5) * launch_.per_copy);
    };
    const U64 item = ::min(own, end - 1);
    const U32 parent = item < front ? parent_of(item) : launch_.queue_capacity - 1 - U32(item - front);
    if (has_input()) {
      prefetch(queued_in(launch_.input) + parent_of(item + stride < front ? item + stride : 0));
      load(queued_in(launch_.input)[parent]);
      if constexpr (Needs::kTakesBeam) {
        const auto* kept = static_cast<const KeptRays<T>*>(launch_.kept);
        if (kept != nullptr && !kept->take(ray, ray.stream.source, Needs::kSpin)) next_ = kIdle;
      }
    } else {
      load({{start, {launch_.shard.source(launch_.first_ray + parent), 0, 0}, 0, 0}, {}});
    }
    if (split != nullptr && launch_.copies > 1 && item < front) {
      if constexpr (Needs::kReach) reach() = split_link + 1;
      if (!split->make_copy(ray, U32(item) - parent * launch_.copies, launch_.key)) next_ = kIdle;
    }
    if (own >= end) next_ = kIdle;
    if (next_ != kIdle) count_flow(next_, 1);
    return true;
  }

  // Gives the block rays for a leg, and says whether there are any left. `fetch_ray` starts a ray at the
  // first leg. The barriers also keep the warps in step, so that they fetch each instruction once between
  // them. Left to drift apart in a long kernel, they wait for instructions most of the time.
  template <class Fetch>
  PSIM_FN bool start_leg(const Fetch& fetch_ray) {
    // Rays that have paused join those that wait for the last leg.
    if (Needs::kPauses && may_pause()) {
      score_if_due();
      --leg_;
    }
    for (bool is_draining = false, is_done = false;; is_draining = true) {
      if (!is_done && !is_last_leg() && refill(is_draining)) return true;
      bool is_due = Needs::kCorrelated && context.scorer.is_list_due();
      if (Needs::kQueues && launch_.in_step) is_due = __syncthreads_or(is_due) != 0;
      if (Needs::kCorrelated && any_lane(is_due || is_done)) context.scorer.score_list();
      if (is_done) return false;
      leg_ = 0;
      if (any_lane(fetch_ray())) return true;
      // Only parked rays remain.
      const U32 occupied = Needs::kQueues ? __ballot_sync(~0U, parked_ > 0) : 0;
      is_done = occupied == 0;
      leg_ = __ffs(occupied) - 1;
    }
  }

  PSIM_FN int leg_begin() const { return Needs::kQueues ? launch_.leg_starts[leg_] : launch_.begin; }
  PSIM_FN int leg_end() const { return Needs::kQueues ? launch_.leg_starts[leg_ + 1] : launch_.end; }
  PSIM_FN bool is_last_leg() const { return !Needs::kQueues || leg_ + 1 == launch_.legs; }

  // Returns whether a jump has sent any of the warp's rays back within this leg.
  PSIM_FN bool goes_round() {
    score_if_due();
    return any_lane(next_ >= leg_begin() && next_ < leg_end());
  }

  // In a fused kernel, the thread itself goes through the copies, one after the other.
  PSIM_FN void fork(int link, Fork<Needs>& fork, const Split<T>& split) {
    if (next_ != link || split.most == 1 || reach() > link) return;
    reach() = link + 1;
    fork = {stored(), 1, split.most};
    split.make_copy(ray, 0, launch_.key);
  }

  PSIM_FN bool fetch_copy(Fork<Needs>& fork, const Split<T>& split) {
    if (fork.next_copy == fork.copies) return false;
    load(fork.parent);
    if (!split.make_copy(ray, fork.next_copy++, launch_.key)) return false;  // Only the last may be missing.
    count_flow(next_, 1);
    return true;
  }

  // Returns whether any of the warp's rays may yet come to that link in this leg. The whole warp must call
  // this and `pass`.
  PSIM_FN bool may_reach(int link) const { return any_lane(next_ >= 0) && link < leg_end(); }

  // Takes the ray through the links of one LinkRun.
  template <class Rules, bool InLoop, class Component>
  PSIM_FN void pass(int begin, int end, const Element<T, Component>* elements, const Route<T>* routes) {
#pragma unroll 1
    for (int link = InLoop ? ::max(begin, leg_begin()) : begin; link < end && may_reach(link); ++link) {
      int fault = kAlive;
      if (next_ == link) step<Rules, InLoop>(link, elements[link - begin], routes + (link - begin), fault);
      __syncwarp();
      if constexpr (Rules::kScores) context.scorer.score_noted();
      if constexpr ((kTraitsOf<Component> & kRestores) != 0 || Rules::Extend::kExists)
        count_faults(link, fault);
      if (!InLoop) break;
    }
  }

  // Returns whether the next section is sorted and starts at one of these links, which the ray will skip.
  template <class When>
  PSIM_FN bool would_skip(int begin, int end, const Route<T>* routes) {
    return launch_.next_is_sorted && is_last_leg() && next_ == launch_.end && next_ >= begin && next_ < end &&
           !When::run(*this, routes[next_ - begin].when.bindings);
  }

  // Counts the ray's end after a leg, or queues the ray for another section.
  PSIM_FN void retire(bool will_skip = false) {
    const bool has_paused = Needs::kPauses && next_ >= leg_begin() && next_ < leg_end();
    const bool leaves = next_ != kIdle && (next_ < 0 || is_last_leg()) && !has_paused;
    if (leaves) count_flow(next_ < 0 ? ~next_ + 1 : next_, -1);
    if (leaves && next_ == Needs::kLinks) end_at(Needs::kLinks - 1);
    __syncwarp();
    count_faults(~next_, leaves && next_ < 0 ? cause_of_end(ray) : kAlive);
    if constexpr (Needs::kQueues) {
      if (is_last_leg())
        enqueue(next_ >= 0 && !has_paused,
                next_ == launch_.end && !will_skip && (!launch_.next_splits || reach() <= next_));
    }
    if (leaves) next_ = kIdle;
  }

  Ray<T> ray;
  GpuContext<Needs> context;

 private:
  static constexpr int kIdle = ~Needs::kLinks;
  static constexpr int kMostBytesInRegisters = 96;

  PSIM_FN bool has_input() const {
    return Needs::kTakesQueue && (!Needs::kStartsRays || launch_.input != nullptr);
  }

  PSIM_FN void score_if_due() {
    if (Needs::kCorrelated && any_lane(context.scorer.is_list_due())) context.scorer.score_list();
  }

  PSIM_FN bool may_pause() const { return leg_ > 0 && is_last_leg(); }

  // An item is a ray of the input, or one of its copies. Those from the front of the queue come first.
  struct Items {
    U64 front, end;
  };

  static PSIM_FN Items& items() {
    __shared__ Items of_launch;
    return of_launch;
  }

  static PSIM_FN QueuedRay<Needs>* queued_in(Cell* queue) {
    return static_cast<QueuedRay<Needs>*>(__builtin_assume_aligned(queue, alignof(QueuedRay<Needs>)));
  }

  PSIM_FN I64& reach() { return context.cells[Needs::kReachCell].integer; }

  // If the rays in the block and those in the refill buffer after this leg fill the block, they go on to the
  // next leg. Otherwise they all wait there, unless no more will come.
  PSIM_FN bool refill(bool no_more_will_come) {
    const RefillBuffer<Needs> buffer(launch_, leg_);
    const BlockScan::Count count = scan_.take(next_ >= 0);
    const int parked = __shfl_sync(~0U, parked_, leg_);
    const int left = parked + count.holders - int(blockDim.x);
    const bool goes_on = any_lane(left >= 0 || no_more_will_come);
    if (lane_number() == leg_) parked_ = goes_on ? ::max(left, 0) : parked + count.holders;
    if (!goes_on) {
      if (next_ >= 0) buffer.put(parked + count.place, ray, next_, context.cells);
      next_ = kIdle;
    } else if (next_ < 0 && count.place < parked) {
      buffer.take(parked - 1 - count.place, ray, next_, context.cells);
    }
    leg_ += goes_on ? 1 : 0;
    return goes_on;
  }

  PSIM_FN void end_at(int link) { next_ = ~link; }

  PSIM_FN void divert_to(int link) {
    count_flow(next_ + 1, -1);
    count_flow(link, 1);
    next_ = link;
  }

  PSIM_FN void load(const QueuedRay<Needs>& queued) {
    ray = queued.parked.resume();
    if constexpr (!Needs::kSpin) ray.spin = {};
    if constexpr (!Needs::kPhotons) ray.wavenumber = ray.phase_shift = 0;
    next_ = queued.parked.next;
    for (int i = 0; i < Needs::kCells; ++i) context.cells[i] = queued.cells[i];
    if constexpr (!Needs::kReach) reach() = 0;
  }

  PSIM_FN QueuedRay<Needs> stored() const {
    QueuedRay<Needs> queued{park(ray, next_), {}};
    for (int i = 0; i < Needs::kCells; ++i) queued.cells[i] = context.cells[i];
    return queued;
  }

  // A ray that is restored goes on in spite of its `fault`, but its hit is lost.
  template <class Rules, bool InLoop, class Component>
  PSIM_FN void step(int link, const Element<T, Component>& element, const Route<T>* route, int& fault) {
    bool resumes = false;
    if constexpr (Rules::kPauses) resumes = element.component.has_paused(context);
    if (Needs::kTraffic && !resumes)
      atomicAdd(launch_.traffic_weights + traffic_index(link), double(ray.weight));
    ray.fate = kAlive;  // The ray is alive already, but this tells the compiler.
    if constexpr (Needs::kGravity) context.gravity = element.stage.gravity;
    const U32 draws = ray.stream.draws;
    int box = 0;
    if constexpr (Rules::kAimed) {
      box = route->aim.box_of(ray.stream.source, ray.stream.lineage, context);
      ray.stream.draws = route->aim.first_draw_in(box);
      context.key.boxes = route->aim.boxes.in(context);
    }
    bool runs = !Rules::kSwitchable || element.stage.enabled;
    if constexpr (Rules::When::kExists) runs = resumes || (runs && Rules::When::run(*this, route->when));
    if constexpr ((kTraitsOf<Component> & kInert) != 0 && !Rules::Extend::kExists && !Rules::When::kExists)
      runs = false;

    State<T> before = ray;
    if (runs && ray.alive()) {
      if (!resumes) ray.scattered = 0;
      ray.outputs = {};
      if constexpr (Needs::kFields) {
        context.field = Rules::kInField ? fields_ + link : nullptr;
        context.mark = {ray.position, ray.time};
      }
      if constexpr (Rules::kPauses) {
        element.component.trace_or_pause(may_pause(), ray, context);
        if (element.component.has_paused(context)) return;
      } else if constexpr (InLoop && sizeof(Component) <= kMostBytesInRegisters) {
        trace(Component(element.component), ray, context);  // The copy replaces narrow loads by wide ones.
      } else {
        trace(element.component, ray, context);
      }
      if constexpr (Rules::kInField) context.apply_field(ray);
      if (Rules::Extend::kExists && Rules::Extend::has_one_for(route->extend)) {
        if (ray.alive()) Rules::Extend::run(*this, route->extend);
        ray.lose(!ray.is_sound(), kNotANumber);
      }
      if (ray.restoring) {
        fault = ray.fate;
        undo(ray, before, true);
      }
      ray.restoring = false;
    }
    if constexpr (Rules::kAimed) {
      const T factor = route->aim.weight_factors.in(context)[box];
      ray.weight *= factor;
      before.weight *= factor;
      ray.stream.draws = draws;
      context.key.boxes = nullptr;
    }
    if constexpr (Rules::kJumpCell >= 0) {
      if (ray.alive() && jumps<Rules>(*route)) return divert_to(route->jump.to);
    }
    if constexpr (Rules::kGrouped) {
      if (settle_group(ray, before, !runs, link + 1 == route->group_end) && ray.alive()) {
        route->out_of_group.apply(ray, Needs::kSpin);
        return divert_to(route->group_end);
      }
    }
    if constexpr (Needs::kRoulette) play_roulette(ray, element.stage.roulette_weight, launch_.key);
    if (!ray.alive()) return end_at(link);
    element.stage.onward.apply(ray, Needs::kSpin);
    next_ = link + 1;
  }

  template <class Rules>
  PSIM_FN bool jumps(const Route<T>& route) {
    bool holds = route.always_jumps;
    if constexpr (Rules::JumpIf::kExists) holds = Rules::JumpIf::run(*this, route.jump_if);
    return ray.alive() &&
           route.jump.is_taken(ray, holds, context.cells[Rules::kJumpCell], context.cells[Needs::kReachCell]);
  }

  PSIM_FN U32 traffic_index(int link) const {
    const U32 number = blockIdx.x * blockDim.x + threadIdx.x;
    return (U32(link) << launch_.traffic_bits) + (number & ((1U << launch_.traffic_bits) - 1));
  }

  // Rays are counted only where they join or leave the flow from one link to the next. The host sums them.
  PSIM_FN void count_flow(int link, int change) const {
    if (Needs::kTraffic && link < Needs::kLinks)
      atomicAdd(launch_.traffic_rays + traffic_index(link), U64(I64(change)));
  }

  // The whole warp must call this and `enqueue`.
  PSIM_FN void count_faults(int link, int cause) const {
    if (!any_lane(cause > kAbsorbed)) return;
    const int index = link * kFates + cause;
    const Peers peers = peers_with(index, cause > kAbsorbed);
    if (cause > kAbsorbed && peers.leads()) {
      atomicAdd(&launch_.faults[index].rays, U64(peers.count()));
      atomicMax(&launch_.faults[index].example, ~ray.stream.source);
    }
    __syncwarp();
  }

  PSIM_FN void enqueue(bool goes, bool at_front) const {
    const U32 all = __ballot_sync(~0U, goes);
    if (all == 0) return;
    const U32 front = __ballot_sync(~0U, at_front), back = all & ~front;
    U64 counts = 0;
    if (lane_number() == 0)
      counts = atomicAdd(launch_.output_counts, queue_counts(__popc(front), __popc(back)));
    counts = __shfl_sync(~0U, counts, 0);
    const U32 index = at_front ? front_count(counts) + lanes_below(front)
                               : launch_.queue_capacity - 1 - back_count(counts) - lanes_below(back);
    if (U64(front_count(counts)) + back_count(counts) + __popc(all) > launch_.queue_capacity) {
      if (lane_number() == 0) atomicOr(&launch_.status->overflow, U64(kQueueFull));
    } else if (goes) {
      queued_in(launch_.output)[index] = stored();
    }
    __syncwarp();
  }

  const Launch& launch_;
  const typename Needs::Field* fields_;
  U32 rounds_ = 0;    // The thread has fetched so many items.
  int next_ = kIdle;  // This is the ray's next link, or the complement of the link at which it ended.
  int leg_ = launch_.legs - 1;
  BlockScan scan_;
  int parked_ = 0;  // In lane i of each warp, this counts the rays that wait after leg i.
};

}  // namespace psim::kernel
