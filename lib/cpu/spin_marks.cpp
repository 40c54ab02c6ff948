#include "lib/cpu/spin_marks.hpp"

#include "kernels/polarisation/precession.hpp"
#include "lib/components/narrow.hpp"

namespace psim::cpu {

template <class T>
void update_spins(Context<T> context, kernel::Ray<T>& ray) {
  kernel::precess(ray, context.spin_marks->marks[context.cursor], context.spin_marks->site, context);
}

template <class T>
void update_spins(Context<T> context, kernel::Ray<Pack<T>>& rays) {
  for (int i = 0; i < kLanes<T>; ++i, ++context.cursor) {
    if (lane(rays.fate, i) != T{kernel::kAlive}) continue;
    kernel::Ray<T> ray{};
    for_each_number(ray, rays, [i](T& one, Pack<T>& all) { one = lane(all, i); });
    update_spins(context, ray);
    for_each_number(ray, rays, [i](T one, Pack<T>& all) { lane(all, i) = one; });
    lane(rays.fate, i) = static_cast<T>(ray.fate);
  }
}

template <class T>
void SpinMarks<T>::start(const kernel::FieldSite<double>& component_site, Context<T>& context) {
  site = narrow<T>(component_site);
  context.spin_marks = this;
  for (int i = 0; i < context.batch->size; ++i) {
    const kernel::Ray<T> ray = context.batch->get(i);
    marks[i] = {ray.position, ray.time};
  }
}

template <class T>
void SpinMarks<T>::finish(Context<T>& context) {
  for (int pack = 0; pack < context.batch->packs_in_use(); ++pack) {
    context.cursor = pack * kLanes<T>;
    update_spins(context, context.batch->packs[pack]);
  }
  context.spin_marks = nullptr;
}

template void update_spins(Context<double>, kernel::Ray<double>&);
template void update_spins(Context<float>, kernel::Ray<float>&);
template void update_spins(Context<double>, kernel::Ray<Pack<double>>&);
template void update_spins(Context<float>, kernel::Ray<Pack<float>>&);
template struct SpinMarks<double>;
template struct SpinMarks<float>;

}  // namespace psim::cpu
