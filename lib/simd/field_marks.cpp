#include "lib/simd/field_marks.hpp"

#include <utility>

namespace psim::cpu {

template <class T>
void apply_field_to(Context<T> context, kernel::Ray<T>& ray) {
  FieldMarks<T>& field = *context.field_marks;
  field.act(field.data, ray, std::exchange(field.marks[context.cursor], {ray.position, ray.time}), context);
}

template <class T>
void apply_field_to(Context<T> context, kernel::Ray<Pack<T>>& rays) {
  for (int i = 0; i < kLanes<T>; ++i, ++context.cursor) {
    if (lane(rays.fate, i) != T{kernel::kAlive}) continue;
    kernel::Ray<T> ray{};
    for_each_field(
        true, [i](T& one, Pack<T>& all) { one = lane(all, i); }, ray, rays);
    apply_field_to(context, ray);
    for_each_field(
        true, [i](T one, Pack<T>& all) { lane(all, i) = one; }, ray, rays);
    lane(rays.fate, i) = static_cast<T>(ray.fate);
  }
}

template <class T>
void FieldMarks<T>::start(Act* field_act, const std::byte* field_data, Context<T>& context) {
  act = field_act;
  data = field_data;
  context.field_marks = this;
  for (int i = 0; i < context.batch->size; ++i) {
    const kernel::Ray<T> ray = context.batch->get(i);
    marks[i] = {ray.position, ray.time};
  }
}

template <class T>
void FieldMarks<T>::finish(Context<T>& context) {
  for (int pack = 0; pack < context.batch->packs_in_use(); ++pack) {
    context.cursor = pack * kLanes<T>;
    apply_field_to(context, context.batch->packs[pack]);
  }
  context.field_marks = nullptr;
}

template void apply_field_to(Context<double>, kernel::Ray<double>&);
template void apply_field_to(Context<float>, kernel::Ray<float>&);
template void apply_field_to(Context<double>, kernel::Ray<Pack<double>>&);
template void apply_field_to(Context<float>, kernel::Ray<Pack<float>>&);
template struct FieldMarks<double>;
template struct FieldMarks<float>;

}  // namespace psim::cpu
