#include "lib/engine/cpu/stepper.hpp"

#include <numeric>
#include <span>

#include "lib/base/narrow.hpp"

namespace psim::cpu {

template <class T>
Stepper<T>::Stepper(const Job& job, Recorder& recorder, Divert divert)
    : job_(job),
      recorder_(recorder),
      divert_(std::move(divert)),
      context_{{job.key,
                job.chain.gravity,
                {},
                job.chain.pools.numbers<T>().data(),
                job.chain.pools.integers().data()},
               &recorder},
      scripts_(job, context_),
      arrivals_(Batch<T>::kPacks) {
  for (const Link& link : job.chain.links) {
    onward_.push_back(narrow<T>(link.onward));
    out_of_group_.push_back(narrow<T>(link.out_of_group));
  }
  if (job.chain.compiled) compiled.emplace(job, recorder);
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

  if (link.aim) enter_boxes(batch, narrow<T>(*link.aim));
  const int skipping = link.asks_each_ray() ? ask_when(batch, link, live) : 0;
  traffic.skipped += skipping;
  const bool runs = !link.switched_off() && !link.is_inert() && skipping < live;
  const bool keeps_arrivals = link.in_group() || (runs && (skipping > 0 || link.may_restore())) || observer;
  if (keeps_arrivals) note_arrivals(batch, runs, skipping > 0);
  if (runs) {
    trace(batch, index);
    if (keeps_arrivals) restore(batch, index);
  }
  if (link.aim) leave_boxes(batch, keeps_arrivals);
  if (batch_observer) batch_observer(index, batch);
  if (observer) observe(batch, index);
  if (link.jump) live -= jump(batch, link);
  if (link.in_group()) live -= leave_group(batch, index);
  if (link.roulette_weight > 0) {
    for (int p = 0; p < packs; ++p)
      kernel::play_roulette(batch.packs[p], static_cast<T>(link.roulette_weight), job_.key);
  }
  const bool is_idle = !runs && !link.jump && !link.in_group() && link.roulette_weight == 0 &&
                       onward_[index].kind == onward_[index].kNone;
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
void Stepper<T>::enter_boxes(Batch<T>& batch, const kernel::BoxChoice<T>& aim) {
  const T* const factors = aim.weight_factors.in(context_);
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    kernel::Stream<Pack<T>>& stream = batch.packs[p].stream;
    arrivals_[p].draws = stream.pieces.back();
    stream.set_draws([&](int /*lane*/) { return aim.choosing_draw(); });
    const Pack<T> uniforms = stream.uniforms(job_.key, PackMask<T>(false))[0];
    std::array<int, kLanes<T>> boxes;
    for (int i = 0; i < kLanes<T>; ++i) boxes[i] = aim.box_at(lane(uniforms, i), context_);
    stream.set_draws([&](int i) { return aim.first_draw_in(boxes[i]); });
    arrivals_[p].aim_factor = assemble<T>([&](int i) { return factors[boxes[i]]; });
  }
  context_.key.boxes = aim.boxes.in(context_);
}

// A ray that its group puts back keeps the factor too, since its box has had a say in that.
template <class T>
void Stepper<T>::leave_boxes(Batch<T>& batch, bool keeps_arrivals) {
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    batch.packs[p].stream.pieces.back() = arrivals_[p].draws;
    batch.packs[p].weight *= arrivals_[p].aim_factor;
    if (keeps_arrivals) arrivals_[p].state.weight *= arrivals_[p].aim_factor;
  }
  context_.key.boxes = nullptr;
}

// Returns how many of the live rays skip the link. Unless all do, it notes which.
template <class T>
int Stepper<T>::ask_when(Batch<T>& batch, const Link& link, int live) {
  context_.keeps_outputs = false;
  const std::span<const unsigned> entering = scripts_.run(*link.when, link, batch);
  if (std::reduce(entering.begin(), entering.end(), 0U, std::bit_or()) == 0) return live;
  int skipping = 0;
  for (std::size_t p = 0; p < entering.size(); ++p) {
    arrivals_[p].skipping = batch.packs[p].alive() && !mask_of<T>(entering[p]);
    skipping += std::popcount(bits_of(arrivals_[p].skipping));
  }
  return skipping;
}

// To the component, a ray that skips it looks dead. `restore` brings it back.
template <class T>
void Stepper<T>::note_arrivals(Batch<T>& batch, bool runs, bool some_skip) {
  const auto copy = [](Pack<T>& to, const Pack<T>& from) { to = from; };
  for (int p = 0, packs = batch.packs_in_use(); p < packs; ++p) {
    Arrival& arrival = arrivals_[p];
    kernel::Ray<Pack<T>>& rays = batch.packs[p];
    for_each_field(batch.has_spin, copy, arrival.state, rays);
    arrival.scattered = rays.scattered;
    if (runs && some_skip) {
      rays.fate = select(arrival.skipping, Pack<T>(kSkipping), rays.fate);
    } else {
      arrival.skipping = PackMask<T>(!runs);
    }
  }
}

template <class T>
void Stepper<T>::trace(Batch<T>& batch, int index) {
  const Link& link = job_.chain.links[index];
  for (kernel::Ray<Pack<T>>& rays : batch.in_use()) rays.scattered = Pack<T>(0);
  context_.keeps_outputs = link.extend && !job_.chain.instances[index].type->outputs.empty();
  for (int p = 0; p < batch.packs_in_use() && context_.keeps_outputs; ++p)
    std::fill_n(batch.packs[p].outputs.elements, kernel::kRayOutputs, Pack<T>(0));
  const KernelForm<T>& form = link.kernel.template form<T>();
  if (link.field) {
    const KernelForm<T>& field = link.field->template form<T>();
    field_marks_.start(field.act_on_cpu, field.data.data(), context_);
  }
  form.trace_on_cpu(form.data.data(), batch, context_);
  recorder_.settle(batch);
  if (link.field) field_marks_.finish(context_);
  if (!link.extend) return;
  scripts_.run(*link.extend, link, batch);
  for (kernel::Ray<Pack<T>>& rays : batch.in_use()) rays.lose(!rays.is_sound(), kernel::kNotANumber);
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
  const auto& condition = jump.condition;
  context_.keeps_outputs = false;
  std::span<const unsigned> holding;
  if (condition && !condition->constant) holding = scripts_.run(*condition, link, batch);
  RayList<T> living;
  living.add_living(batch);
  for (const int i : living) {
    kernel::Ray<T> ray = batch.get(i);
    kernel::Cell* cells = batch.cells_of(i);
    const bool holds =
        condition &&
        (condition->constant ? *condition->constant : (holding[i / kLanes<T>] >> i % kLanes<T> & 1) != 0);
    if (jump.rule.is_taken(ray, holds, cells[jump.count_cell], cells[job_.chain.reach_cell])) {
      divert(batch, i, ray, jump.rule.to);
      ++jumped;
    } else {
      batch.set(i, ray);
    }
  }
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
