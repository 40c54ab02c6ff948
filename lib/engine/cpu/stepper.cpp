#include "lib/engine/cpu/stepper.hpp"

#include <span>

#include "lib/base/narrow.hpp"
#include "lib/components/compiled/trace.hpp"

namespace psim::cpu {
namespace {

template <class T, class Visit>
void for_each_live_ray(Batch<T>& batch, const Visit& visit) {
  RayList<T> living;
  living.add_living(batch);
  for (const int i : living) {
    kernel::Ray<T> ray = batch.get(i);
    visit(i, ray);
  }
}

}  // namespace

template <class T>
Stepper<T>::Stepper(const Job& job, Recorder& recorder, Divert divert)
    : job_(job),
      recorder_(recorder),
      divert_(std::move(divert)),
      machine_(job.chain.scripts, job.chain.ncount, job.silent),
      context_{{job.key,
                job.chain.gravity,
                {},
                job.chain.pools.numbers<T>().data(),
                job.chain.pools.integers().data()},
               &recorder},
      arrivals_(Batch<T>::kPacks) {
  for (const Link& link : job.chain.links) {
    onward_.push_back(narrow<T>(link.onward));
    out_of_group_.push_back(narrow<T>(link.out_of_group));
  }
  if (job.chain.compiled) compiled.emplace(job, recorder);
}

template <class T>
PSIM_FN bool Stepper<T>::run_script(const script::RayScript& script, const Link& link, kernel::Ray<T>& ray,
                                    kernel::Cell* cells) {
  if (script.own_code >= 0)
    return compiled::run_own_script(script.own_code, link.compiled, ray, cells, context_);
  return machine_.run(script, ray, cells, context_);
}

template <class T>
int Stepper<T>::step(Batch<T>& batch, int index, int live) {
  const Link& link = job_.chain.links[index];
  Traffic& traffic = recorder_.tallies.traffic[index];
  const int packs = batch.packs_in_use();
  context_.batch = &batch;
  if (compiled && context_.image == nullptr) context_.image = &compiled->image();
  context_.gravity = link.gravity.template as<T>();
  if (job_.count_traffic) count_traffic(batch, traffic, live);
  for (int p = 0; p < packs && !job_.takes_rays_back; ++p) batch.packs[p].start_flight();

  const bool runs = !link.switched_off() && !link.is_inert();
  const bool keeps_arrivals =
      link.asks_each_ray() || link.in_group() || (runs && link.may_restore()) || observer;
  if (keeps_arrivals) {
    for (int p = 0; p < packs; ++p) note_arrival(batch, p, PackMask<T>(!runs));
  }
  if (runs) {
    if (link.asks_each_ray()) traffic.skipped += set_aside_skipping(batch, link);
    for (int p = 0; p < packs; ++p) batch.packs[p].scattered = Pack<T>(0);
    context_.keeps_outputs = link.extend && !job_.chain.instances[index].type->outputs.empty();
    for (int p = 0; p < packs && context_.keeps_outputs; ++p)
      std::fill_n(batch.packs[p].outputs.elements, kernel::kRayOutputs, Pack<T>(0));
    const KernelForm<T>& form = link.kernel.template form<T>();
    if (link.field) {
      const KernelForm<T>& field = link.field->template form<T>();
      field_marks_.start(field.act_on_cpu, field.data.data(), context_);
    }
    form.trace_on_cpu(form.data.data(), batch, context_);
    recorder_.settle(batch);
    if (link.field) field_marks_.finish(context_);
    if (link.extend) extend(batch, link);
    if (keeps_arrivals) restore(batch, index);
  }
  if (observer) observe(batch, index);
  if (link.jump) live -= jump(batch, link);
  if (link.in_group()) live -= leave_group(batch, index);
  if (link.roulette_weight > 0) {
    for (int p = 0; p < packs; ++p)
      kernel::play_roulette(batch.packs[p], static_cast<T>(link.roulette_weight), job_.key);
  }
  const bool is_idle = !runs && !link.jump && !link.in_group() && onward_[index].kind == onward_[index].kNone;
  return is_idle && index + 1 < job_.chain.size() ? live : live - depart(batch, index);
}

template <class T>
void Stepper<T>::count_traffic(Batch<T>& batch, Traffic& traffic, int live) {
  double sums[kLanes<T>] = {};
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    const Pack<T> weights = select(batch.packs[p].alive(), batch.packs[p].weight, Pack<T>(0));
    for (int i = 0; i < kLanes<T>; ++i) sums[i] += lane(weights, i);
  }
  traffic.entered += live;
  for (const double sum : sums) traffic.weight += sum;
}

template <class T>
PSIM_FN void Stepper<T>::note_arrival(const Batch<T>& batch, int pack, const PackMask<T>& skipping) {
  Arrival& arrival = arrivals_[pack];
  const auto copy = [](Pack<T>& to, const Pack<T>& from) { to = from; };
  for_each_field(batch.has_spin, copy, arrival.state, batch.packs[pack]);
  arrival.scattered = batch.packs[pack].scattered;
  arrival.skipping = skipping;
}

// To the component, a ray that skips it looks dead. `restore` brings it back.
template <class T>
int Stepper<T>::set_aside_skipping(Batch<T>& batch, const Link& link) {
  int skipping = 0;
  for_each_live_ray(batch, [&](int i, kernel::Ray<T>& ray) {
    const bool enters = run_script(*link.when, link, ray, batch.cells_of(i));
    if (link.when->changes_ray) batch.set(i, ray);
    if (enters || !ray.alive()) return;
    batch.fate(i) = kSkipping;
    ++skipping;
  });
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p)
    note_arrival(batch, p, batch.packs[p].fate == Pack<T>(kSkipping));
  return skipping;
}

template <class T>
void Stepper<T>::extend(Batch<T>& batch, const Link& link) {
  for_each_live_ray(batch, [&](int i, kernel::Ray<T>& ray) {
    for (int k = 0; k < kernel::kRayOutputs && context_.keeps_outputs; ++k)
      ray.outputs[k] = batch.output(i, k);
    run_script(*link.extend, link, ray, batch.cells_of(i));
    ray.lose(!ray.is_sound(), kernel::kNotANumber);
    batch.set(i, ray);
  });
}

template <class T>
void Stepper<T>::restore(Batch<T>& batch, int index) {
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    kernel::Ray<Pack<T>>& rays = batch.packs[p];
    const Arrival& arrival = arrivals_[p];
    // A ray that is restored after a fault goes on, but its hit is lost.
    count_faults(rays, only_if(rays.restoring, rays.fate), index);
    const PackMask<T> undone = arrival.skipping || (rays.restoring && rays.fate != Pack<T>(kVacant));
    rays.restoring = PackMask<T>(false);
    if (!any(undone)) continue;
    kernel::undo(rays, arrival.state, undone, batch.has_spin);
    rays.scattered = select(arrival.skipping, arrival.scattered, rays.scattered);
  }
}

template <class T>
void Stepper<T>::observe(Batch<T>& batch, int index) {
  for (int i = 0; i < batch.size; ++i) {
    const bool skipped = (bits_of(arrivals_[i / kLanes<T>].skipping) >> i % kLanes<T> & 1) != 0;
    if (batch.fate(i) != kVacant) observer(index, batch.get(i), batch.cells_of(i), skipped);
  }
}

template <class T>
int Stepper<T>::jump(Batch<T>& batch, const Link& link) {
  const JumpLink& jump = *link.jump;
  int jumped = 0;
  for_each_live_ray(batch, [&](int i, kernel::Ray<T>& ray) {
    kernel::Cell* cells = batch.cells_of(i);
    const auto& condition = jump.condition;
    const bool holds =
        condition && (condition->constant ? *condition->constant : run_script(*condition, link, ray, cells));
    if (ray.alive() && jump.rule.is_taken(ray, holds, cells[jump.count_cell], cells[job_.chain.reach_cell])) {
      divert(batch, i, ray, jump.rule.to);
      ++jumped;
    } else {
      batch.set(i, ray);
    }
  });
  return jumped;
}

template <class T>
int Stepper<T>::leave_group(Batch<T>& batch, int index) {
  const int group_end = job_.chain.links[index].group_end;
  RayList<T> leaving;
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    kernel::Ray<Pack<T>>& rays = batch.packs[p];
    const bool is_last = index + 1 == group_end;
    const auto taken = kernel::settle_group(rays, arrivals_[p].state, arrivals_[p].skipping, is_last);
    if (!is_last) leaving.add(p, taken && rays.alive());
  }
  for (const int i : leaving) {
    kernel::Ray<T> ray = batch.get(i);
    out_of_group_[index].apply(ray, job_.chain.has_spin);
    divert(batch, i, ray, group_end);
  }
  return leaving.size();
}

// Takes the rays to the next link's frame. Counts the faults of those that have just ended, and vacates their
// lanes. Returns how many have ended.
template <class T>
int Stepper<T>::depart(Batch<T>& batch, int index) {
  const Pack<T> last_going(index + 1 == job_.chain.size() ? kVacant : kernel::kAlive);
  const kernel::FrameChange<T> onward = onward_[index];
  const bool has_spin = batch.has_spin;
  std::array<int, Batch<T>::kPacks> with_ended_rays;  // They are listed without a branch.
  int listed = 0;
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    onward.apply(batch.packs[p], has_spin);
    with_ended_rays[listed] = p;
    listed += bits_of(batch.packs[p].fate > last_going) != 0 ? 1 : 0;
  }
  int ended_rays = 0;
  for (const int p : std::span(with_ended_rays).first(listed)) {
    kernel::Ray<Pack<T>>& rays = batch.packs[p];
    const PackMask<T> ended = rays.fate > last_going;
    count_faults(rays, only_if(ended, kernel::cause_of_end(rays)), index);
    ended_rays += std::popcount(bits_of(ended));
    rays.fate = select(ended, Pack<T>(kVacant), rays.fate);
  }
  return ended_rays;
}

template <class T>
PSIM_FN void Stepper<T>::count_faults(const kernel::Ray<Pack<T>>& rays, const Pack<T>& causes, int index) {
  if (!any(causes > Pack<T>(kernel::kAbsorbed))) return;
  for (int i = 0; i < kLanes<T>; ++i) {
    const int cause = static_cast<int>(lane(causes, i));
    if (cause > kernel::kAbsorbed)
      recorder_.tallies.traffic[index].faults[cause].include({1, rays.stream.get(i).source});
  }
}

template <class T>
void Stepper<T>::divert(Batch<T>& batch, int index, const kernel::Ray<T>& ray, int next) {
  batch.fate(index) = kVacant;
  divert_(kernel::park(ray, next), batch.cells_of(index));
}

template class Stepper<double>;
template class Stepper<float>;

}  // namespace psim::cpu
