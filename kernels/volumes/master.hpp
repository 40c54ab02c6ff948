// A master takes a ray through nested volumes, with scattering of any order in any of them.
#pragma once

#include "kernels/geometry/approach.hpp"
#include "kernels/volumes/history.hpp"
#include "kernels/volumes/interface.hpp"
#include "kernels/volumes/loggers.hpp"
#include "kernels/volumes/processes.hpp"

namespace psim::kernel {

// From this order on, absorption ends a ray rather than lowering its weight, which keeps walks short.
inline constexpr int kWeightedVolumeOrders = 12;
// A neutron takes some ten thousand steps to be absorbed in heavy water.
inline constexpr int kMostVolumeSteps = 1000000;

inline constexpr int kVacuum = -1;

// This says what fills a region.
template <class T>
struct Filling {
  int material;  // This may be kVacuum.
  bool is_exit;  // The master lets go of a ray that enters.
  T forced;      // This share of the rays is made to interact on each crossing. 0 gives the natural share.
  Aim<T> focus;
  int history;  // A ray that scatters only once, and here, has this history.
  PooledIntegers loggers;
};

// Each of these is the first of a ray's cells for that purpose, or negative if nothing reads them.
struct MasterCells {
  int history;
  int order;
  int in_volume;   // Each region has a count of scatterings.
  int by_process;  // Each region has `processes` counts.
  int processes;
  int last_region;
  int flags, flag_count;  // Loggers set these: see Logger::flag_cell.
  int progress;           // This is 0 unless the ray has paused: see Master::pause.
  bool inherits_order;
};

template <class T, class Features>
struct Master {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kRepeatsHits;

  Pose<T> pose;  // This is the frame of the volumes. They all lie within `radius` of its origin.
  T radius;
  bool takes_back;  // A ray that has already entered the volumes goes back along its flight.
  Regions<T> regions;
  Pooled<Filling<T>> fillings;
  Pooled<Material<T>> materials;
  Interfaces<T> interfaces;
  Pooled<Logger<T>> loggers;
  Pooled<Conditional<T>> conditionals;
  MasterCells cells;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    NoLibrary library;
    trace_with(library, ray, context);
  }

  // Walks differ widely in length, so a GPU takes one flight at a time, and regroups the rays in between.
  template <class Context>
  PSIM_FN void trace_or_pause(bool may_pause, Ray<T>& ray, Context& context) const {
    NoLibrary library;
    trace_with(library, ray, context, may_pause && !has<Features>(kConditionals));
  }

  template <class Context>
  PSIM_FN bool has_paused(const Context& context) const {
    return context.cell(cells.progress).integer != 0;
  }

  // A conditional looks at how the ray ends, and a thread has no room to keep its interactions until then. So
  // a ray that passes goes the same way again, with the same random numbers, for the loggers that wait.
  template <class Library, class Context>
  PSIM_FN void trace_with(Library& library, Ray<T>& ray, Context& context, bool may_pause = false) const {
    const Ray<T> arriving = ray;
    const Walk start = may_pause && has_paused(context) ? resume(ray, context) : approach(ray, context);
    Walk walk = start;
    while (true) {
      if (walk.steps == 0) clear_counters(context);
      for (bool goes_on = dot(walk.velocity, walk.velocity) > 0; goes_on;) {
        goes_on = fly_straight(walk, library, ray, context) && ray.alive();
        if (goes_on && may_pause) return pause(walk, ray, context);
      }
      if (!has<Features>(kConditionals) || walk.passed != 0 || !ray.alive()) break;
      const U32 passed = conditionals_passed_by(walk, context);
      if (passed == 0) break;
      const T final_bias = walk.bias;
      walk = start;
      walk.passed = passed;
      walk.final_bias = final_bias;
      walk.final_weight = ray.weight;
      ray = arriving;
    }
    set_count(cells.history, walk.history, context);
    if constexpr (has<Features>(kCounters)) {
      set_count(cells.order, walk.order, context);
      set_count(cells.last_region, walk.region, context);
    }
    // A ray that has met no volume stays where it was.
    if (ray.scattered == 0) return;
    ray.absorb(walk.is_astray && walk.region == kOutside);
    ray.position = pose.origin + pose.direction_out(walk.position);
    ray.velocity = pose.direction_out(walk.velocity);
    ray.time = walk.time;
    ray.start_flight();
  }

 private:
  // This is the ray's state in the frame of the volumes, at the start of a straight flight.
  struct Walk {
    Vec3<T> position, velocity;
    T time;
    int order, history;
    int region = kOutside, steps = 0;
    bool is_astray = false;  // The last scattering has sent the ray outside a focus.
    U32 passed = 0;          // On its second way through, the ray is known to pass these conditionals.
    // The bias is the product of the factors that make up for forcing and aiming. A conditional depends on
    // the whole way, so what it admits needs those of the whole way too.
    T bias = 1, final_bias = 1, final_weight = 0;

    PSIM_FN void make_up(T factor, Ray<T>& ray) {
      ray.weight *= factor;
      if constexpr (has<Features>(kConditionals)) bias *= factor;
    }

    PSIM_FN void advance(T duration) {
      position = position + velocity * duration;
      time += duration;
    }
  };

  // Among the volumes a ray flies along the tangent to its fall where it comes nearest to their centre.
  template <class Context>
  PSIM_FN Walk approach(State<T> ray, const Context& context) const {
    ray.position = ray.position - pose.origin;
    if (!takes_back) ray.start_flight();
    const T nearest = time_to_approach(ray, context), earliest = earliest_time(ray) - nearest;
    fly(ray, nearest, context);
    Walk walk{pose.direction_in(ray.position), pose.direction_in(ray.velocity), ray.time,
              count_in(cells.inherits_order ? cells.order : -1, context), count_in(cells.history, context)};
    walk.advance(max(earliest, -radius * inverse_sqrt(dot(ray.velocity, ray.velocity))));
    return walk;
  }

  static constexpr int kProgressBits = 20;
  static_assert(kMostVolumeSteps < 1 << kProgressBits);

  // The ray holds the walk meanwhile, so it is in the frame of the volumes.
  template <class Context>
  PSIM_FN void pause(const Walk& walk, Ray<T>& ray, Context& context) const {
    ray.position = walk.position, ray.velocity = walk.velocity, ray.time = walk.time;
    const I64 counts = (I64(walk.order) << kProgressBits | walk.region) << kProgressBits | walk.steps;
    context.set_cell(cells.progress, {.integer = 2 * counts + walk.is_astray});
    set_count(cells.history, walk.history, context);
  }

  template <class Context>
  PSIM_FN Walk resume(const Ray<T>& ray, Context& context) const {
    const I64 progress = context.cell(cells.progress).integer, counts = progress >> 1;
    context.set_cell(cells.progress, {.integer = 0});
    constexpr int kMask = (1 << kProgressBits) - 1;
    return {.position = ray.position,
            .velocity = ray.velocity,
            .time = ray.time,
            .order = int(counts >> 2 * kProgressBits),
            .history = count_in(cells.history, context),
            .region = int(counts >> kProgressBits & kMask),
            .steps = int(counts & kMask),
            .is_astray = (progress & 1) != 0};
  }

  // Returns whether the flight ends with a turn, or else leaves the walk on the last face that it crosses.
  // One optical depth serves all of it, so cutting a body into parts changes no ray. As in McStas, each face
  // counts in SCATTERED.
  template <class Library, class Context>
  PSIM_FN bool fly_straight(Walk& walk, Library& library, Ray<T>& ray, Context& context) const {
    const StraightFlight<T> flight = StraightFlight<T>::from(walk.position, walk.velocity);
    const T slack = kFaceTolerance<T> * inverse_sqrt(dot(walk.velocity, walk.velocity));
    T from = 0, last_face = 0, depth = -1, choice = 0;
    int met_material = kVacuum;
    Encounter<T> met{};
    Stay<T> stay{.next = walk.region};
    U64 behind = 0;
    for (;; ++walk.steps) {
      if (walk.steps == kMostVolumeSteps) return ray.lose(true, kLoopLimit), false;
      const T after = from * T(sizeof(T) == 8 ? 1 + 0x1p-51 : 1 + 0x1p-22) + slack;
      stay = regions.template locate<Features>(stay.next, flight, after, behind, context);
      const Filling<T>& filling = fillings.in(context)[stay.region];
      if (stay.region != walk.region) {
        ray.scatter(true);
        last_face = from;
        if (has<Features>(kInterfaces) && from > 0 && turns_at_face(walk, from, stay.region, ray, context)) {
          ++walk.steps;
          return !fillings.in(context)[walk.region].is_exit;
        }
        walk.region = stay.region;
        if (filling.is_exit && walk.steps > 0) break;
      }
      if (!(stay.until < T(kForever))) break;
      if (filling.material != kVacuum) {
        if (filling.material != met_material) {
          const Material<T>& material = materials.in(context)[filling.material];
          if (depth < 0) {
            const Array<T, 4> u = ray.uniforms(context);
            depth = -log(u[0]), choice = u[1];
          }
          ray.velocity = material.is_isotropic ? walk.velocity
                                               : pose_of(walk.region, context).direction_in(walk.velocity);
          met = material.template meet<Features>(ray, walk.order, choice, library, context);
          met_material = material.is_isotropic ? filling.material : kVacuum;
        }
        const T duration = stay.until - from;
        T reached = duration, absorbed = 0;
        const bool collides = attenuate(filling, met.rates, walk, depth, reached, absorbed, ray, context);
        if (absorbed != 0) log_absorption(walk, from + reached, absorbed, ray, context);
        if (collides) {
          ++walk.steps;
          walk.advance(from + reached);
          scatter(walk, met, library, ray, context);
          return true;
        }
      }
      from = stay.until;
    }
    walk.advance(last_face);
    return false;
  }

  template <class Context>
  PSIM_FN bool turns_at_face(Walk& walk, T time, int next_region, Ray<T>& ray, Context& context) const {
    Walk there = walk;
    there.advance(time);
    const Crossing crossing = interfaces.template cross<Features>(
        regions, walk.region, next_region, there.position, there.velocity, ray, context);
    if (crossing == Crossing::kStraight) return false;
    walk = there;
    if (crossing == Crossing::kRefracted) walk.region = next_region;
    note_turn(walk, context);
    return true;
  }

  // Takes the ray through material for `duration`, and returns whether it collides. The duration then becomes
  // that of the way to the collision, or to a place that stands for all that has been absorbed.
  template <class Context>
  PSIM_FN bool attenuate(const Filling<T>& filling, const Rates<T>& rates, Walk& walk, T& depth, T& duration,
                         T& absorbed, Ray<T>& ray, Context& context) const {
    if (rates.scattering == 0 || filling.forced > 0) {
      const T interacting = rates.interaction(duration);
      if (interacting == 0) return false;
      T uniform = ray.uniforms(context)[0];
      // Higher orders are forced less and less, since weights would otherwise grow with every order.
      const T chance =
          walk.order == 0 ? filling.forced : max(filling.forced / T(4 * walk.order + 1), interacting);
      if (rates.scattering == 0) {
        absorbed = ray.weight * interacting;
        ray.weight *= rates.transmission(duration);
      } else if (uniform < chance) {
        walk.make_up(interacting / chance, ray);
        uniform = stretched(uniform, chance);
      } else {
        walk.make_up(rates.transmission(duration) / (1 - chance), ray);
        return false;
      }
      duration = min(rates.duration_for(interacting * uniform), duration);
      if (rates.scattering == 0) return false;
    } else if (const T thickness = rates.total() * duration; thickness > depth) {
      duration = depth / rates.total();
    } else {
      depth -= thickness;
      return false;
    }
    absorbed = ray.weight * (rates.absorption / rates.total());
    return true;
  }

  template <class Library, class Context>
  PSIM_FN void scatter(Walk& walk, const Encounter<T>& met, Library& library, Ray<T>& ray,
                       Context& context) const {
    // As in McStas, a conditional judges a ray by how it would leave if it were not absorbed.
    if (walk.order < kWeightedVolumeOrders || (has<Features>(kConditionals) && conditionals.size > 0)) {
      ray.weight *= met.rates.albedo();
    } else if (ray.uniforms(context)[0] >= met.rates.albedo()) {
      return ray.absorb(true);
    }
    const Filling<T>& filling = fillings.in(context)[walk.region];
    const Process<T>& process = materials.in(context)[filling.material].processes.in(context)[met.process];
    const Pose<T>& own = pose_of(walk.region, context);
    ray.position = own.point_in(walk.position);
    ray.velocity = own.direction_in(walk.velocity);
    Collision<T> collision{
        has<Features>(kFocusing) ? filling.focus : Aim<T>{.vertical = filling.focus.vertical},
        met.process_rate, walk.order, ray.uniforms(context), met.search};
    const T weight = ray.weight;
    ray.weight = met.factor;
    process.template visit<Features>(
        library, context, [&](const auto& law) PSIM_INLINE { law.scatter(ray, collision, context); });
    const T factor = ray.weight;
    ray.weight = weight;
    walk.make_up(factor, ray);
    ray.absorb(dot(ray.velocity, ray.velocity) == 0);
    ray.lose(!ray.is_sound(), kNotANumber);
    if (!ray.alive()) return;
    ray.scatter(true);
    const Vec3<T> incoming = walk.velocity;
    walk.velocity = own.direction_out(ray.velocity);
    // A process that leaves the ray as it is also leaves it within its focus, or outside.
    if (process.law != kNullProcess) walk.is_astray = collision.is_astray;
    const Orders orders = orders_of(walk, met.process, context);
    record({walk.position, incoming, walk.velocity, walk.time, ray.weight, process.number, orders}, walk, ray,
           context);
    ++walk.order;
    walk.history = history_after(walk.history, filling.history);
    if constexpr (has<Features>(kCounters)) {
      if (cells.in_volume >= 0) set_count(cells.in_volume + walk.region, orders.in_volume + 1, context);
      if (cells.by_process >= 0)
        set_count(cell_by_process(walk.region, met.process), orders.by_process + 1, context);
    }
    note_turn(walk, context);
  }

  template <class Context>
  PSIM_FN void log_absorption(const Walk& walk, T flight, T weight, Ray<T>& ray, Context& context) const {
    record({walk.position + walk.velocity * flight, walk.velocity, walk.velocity, walk.time + flight, weight,
            kAbsorption, orders_of(walk, 0, context)},
           walk, ray, context);
  }

  template <class Context>
  PSIM_FN void record(const Interaction<T>& event, const Walk& walk, Ray<T>& ray, Context& context) const {
    if constexpr (has<Features>(kHistogramLoggers | kDetectorLoggers)) {
      const PooledIntegers& listed = fillings.in(context)[walk.region].loggers;
#ifdef __CUDACC__
#pragma unroll 1
#endif
      for (int i = 0; i < listed.size; ++i) {
        const Logger<T>& logger = loggers.in(context)[listed.in(context)[i]];
        const bool is_due =
            logger.conditions == 0 ? walk.passed == 0 : (logger.conditions & ~walk.passed) == 0;
        if (!is_due || !logger.admits(event, context)) continue;
        T weight = event.weight;
        if (has<Features>(kConditionals) && walk.passed != 0)
          weight = logger.takes_final_weight ? walk.final_weight
                   : walk.bias != 0          ? weight * (walk.final_bias / walk.bias)
                                             : T(0);
        logger.template record<Features>(event, weight, ray, context);
        if (has<Features>(kCounters) && logger.conditions != 0) set_count(logger.flag_cell, 1, context);
      }
    }
  }

  template <class Context>
  PSIM_FN U32 conditionals_passed_by(const Walk& walk, const Context& context) const {
    U32 passed = 0;
    for (int i = 0; i < conditionals.size; ++i) {
      if (conditionals.in(context)[i].passes(walk.position, walk.velocity, walk.time, walk.order,
                                             walk.region))
        passed |= 1U << i;
    }
    return passed;
  }

  template <class Context>
  PSIM_FN const Pose<T>& pose_of(int region, const Context& context) const {
    return regions.solids.in(context)[regions.regions.in(context)[region].first_solid].pose;
  }

  PSIM_FN int cell_by_process(int region, int process) const {
    return cells.by_process + region * cells.processes + process;
  }

  template <class Context>
  PSIM_FN Orders orders_of(const Walk& walk, int process, const Context& context) const {
    Orders orders{walk.order, 0, 0};
    if constexpr (has<Features>(kCounters)) {
      if (cells.in_volume >= 0) orders.in_volume = int(context.cell(cells.in_volume + walk.region).integer);
      if (cells.by_process >= 0)
        orders.by_process = int(context.cell(cell_by_process(walk.region, process)).integer);
    }
    return orders;
  }

  template <class Context>
  PSIM_FN static int count_in(int cell, const Context& context) {
    return cell >= 0 ? int(context.cell(cell).integer) : 0;
  }

  template <class Context>
  PSIM_FN static void set_count(int cell, int count, Context& context) {
    if (cell >= 0) context.set_cell(cell, {.integer = count});
  }

  template <class Context>
  PSIM_FN void clear_counters(Context& context) const {
    if constexpr (has<Features>(kCounters)) {
      const auto clear = [&](int first, int count) {
        for (int i = 0; first >= 0 && i < count; ++i) set_count(first + i, 0, context);
      };
      clear(cells.in_volume, fillings.size);
      clear(cells.by_process, fillings.size * cells.processes);
      clear(cells.flags, cells.flag_count);
    }
  }

  template <class Context>
  PSIM_FN void note_turn(const Walk& walk, const Context& context) const {
    if (walk.passed == 0)
      context.note_turn({pose.origin + pose.direction_out(walk.position), {}, {}, walk.time});
  }
};

}  // namespace psim::kernel
