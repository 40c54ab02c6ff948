// Takes a batch through a component that has kernel::kBounces, one bounce of all its rays at a time. The
// packs of a pass are independent, so the processor overlaps their long chains of arithmetic.
#pragma once

#include "kernels/core/component.hpp"
#include "lib/simd/ray_list.hpp"

namespace psim::cpu {

// This form is for cheap bounces. Each pass runs over the packs in which any ray still bounces.
template <class Component, class T, class Context>
PSIM_FN void bounce_in_place(const Component& component, Batch<T>& batch, Context& context) {
  std::array<kernel::Ray<Pack<T>>*, Batch<T>::kPacks> listed;
  std::array<PackMask<T>, Batch<T>::kPacks> going;
  std::size_t count = 0;
  const auto list_if_going = [&](kernel::Ray<Pack<T>>& rays, const PackMask<T>& lanes) {
    listed[count] = &rays;
    going[count] = lanes;
    count += bits_of(lanes) != 0 ? 1 : 0;
  };
  for (auto& rays : batch.in_use()) list_if_going(rays, component.enter(rays, context));
  for (int bounces = 0; count > 0 && bounces < kernel::kMaxBounces; ++bounces) {
    for (std::size_t i = 0, end = std::exchange(count, 0); i < end; ++i)
      list_if_going(*listed[i], component.bounce(*listed[i], context, going[i]));
  }
  for (std::size_t i = 0; i < count; ++i) listed[i]->lose(going[i], kernel::kLoopLimit);
}

// This form is for costly bounces. Each pass gathers the rays that still bounce into full packs.
template <class Component, class T, class Context>
PSIM_FN void bounce_gathered(const Component& component, Batch<T>& batch, Context& context) {
  RayList<T> going;
  for (int pack = 0, end = batch.packs_in_use(); pack < end; ++pack)
    going.add(pack, component.enter(batch.packs[pack], context));
  for (int bounces = 0; going.size() > 0 && bounces < kernel::kMaxBounces; ++bounces) {
    going.pad();
    const int count = going.size();
    going.start_again();
    for (int first = 0; first < count; first += kLanes<T>) {
      const GatheredPack<T> gathered(batch, going, first);
      kernel::Ray<Pack<T>> rays;
      gathered.gather(rays, false);
      for (int i = 0; i < kernel::kBounceNotes; ++i) gathered.gather_field(rays, rays.outputs[i]);
      rays.fate = Pack<T>(kernel::kAlive);
      const PackMask<T> is_own = Batch<T>::lane_numbers() < Pack<T>(static_cast<T>(count - first));
      const unsigned again = bits_of(component.bounce(rays, context, is_own));
      gathered.scatter(rays);
#pragma GCC unroll 16
      for (int i = 0; i < kLanes<T>; ++i) going.add_if((again >> i & 1) != 0, going[first + i]);
    }
  }
  for (const int ray : going) batch.fate(ray) = kernel::kLoopLimit;
}

// Lets the compiler drop the other case from the hottest loops.
template <class Context, bool HasGravity>
struct KnownGravity : Context {
  static constexpr bool has_gravity = HasGravity;
};

template <bool HasGravity, class Component, class T, class Context>
void trace_bounces(const Component& shared_component, Batch<T>& batch, const Context& shared_context) {
  const Component component = shared_component;
  KnownGravity<Context, HasGravity> context{shared_context};
  if constexpr (HasGravity || (Component::kTraits & kernel::kCostly) != 0) {
    bounce_gathered(component, batch, context);
  } else {
    bounce_in_place(component, batch, context);
  }
  for (auto& rays : batch.in_use()) component.leave(rays, context);
}

}  // namespace psim::cpu
