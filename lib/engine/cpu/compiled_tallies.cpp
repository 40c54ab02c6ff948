#include "lib/engine/cpu/compiled_tallies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace psim::cpu {
namespace {

bool is_grouped(const compiled::Output& output, const Chain& chain) {
  return chain.plan.tallies[output.layout.tally].correlated;
}

// Undoing a SAVE takes long, so a run that needs that has only some fifty groups. Otherwise each doubling of
// the rays brings 64 groups, until a group is a block. That gives each error bar to 5 % or better.
std::uint64_t group_size(const Chain& chain, std::uint64_t source) {
  const auto is_slow = [&](const compiled::Output& output) {
    return is_grouped(output, chain) && chain.compiled->unrepeatable.contains(output.component);
  };
  if (std::ranges::any_of(chain.compiled->outputs, is_slow))
    return std::clamp<std::uint64_t>(std::bit_floor(chain.ncount / 32), 2, 1 << 20);
  return std::clamp<std::uint64_t>(std::bit_floor(source / 64), 2, kRaysPerBlock);
}

// Estimates the sum of the squares of single source rays from the sums of two sets of them.
double squares_from(double first, double first_rays, double second, double second_rays) {
  const double rays = first_rays + second_rays, sum = first + second;
  if (second_rays == 0) return sum * sum;
  const double difference = first / first_rays - second / second_rays;
  return ((rays - 1) * difference * difference * first_rays * second_rays + sum * sum) / rays;
}

}  // namespace

std::uint64_t grain_of(const Chain& chain) {
  const auto has_groups = [&](const compiled::Output& output) { return is_grouped(output, chain); };
  return chain.compiled && std::ranges::any_of(chain.compiled->outputs, has_groups)
             ? group_size(chain, UINT64_MAX)
             : 1;
}

CompiledTallies::CompiledTallies(const Job& job, Recorder& recorder) : job_(job), recorder_(recorder) {
  if (job.silent && !job.reads_compiled) return;
  for (const compiled::Output& output : job.chain.compiled->outputs) {
    Tally& tally = tallies_.emplace_back(Tally{&output, is_grouped(output, job.chain)});
    const std::size_t bins = output.layout.bin_count();
    tally.now = {{}, std::vector<double>(bins), std::vector<double>(bins), std::vector<double>(bins)};
    tally.handed_in = tally.now;
    if (!tally.is_grouped) continue;
    needs_groups_ = true;
    tally.before = tally.hits = tally.now.weights;
    tally.squares.resize(bins + 1);
  }
}

compiled::Image& CompiledTallies::image() {
  if (image_) return *image_;
  image_ = job_.chain.compiled->lease(job_.silent);
  image_->speaks = !job_.silent;
  // A component may empty its list of events while it traces.
  image_->on_output = [this](int component, const psim_output& made) {
    for (Tally& tally : tallies_) {
      if (made.rank < 0 && tally.output->component == component &&
          tally.output->key == compiled::key_of(made))
        take(tally, made, true);
    }
  };
  return *image_;
}

void CompiledTallies::read(bool only_grouped) {
  const compiled::Program& program = *job_.chain.compiled;
  for (int component = 0; component < std::ssize(program.unit().components); ++component) {
    const auto component_of = [](const Tally& tally) { return tally.output->component; };
    const std::span own(std::ranges::lower_bound(tallies_, component, {}, component_of),
                        std::ranges::upper_bound(tallies_, component, {}, component_of));
    if (own.empty() || (only_grouped && std::ranges::none_of(own, &Tally::is_grouped))) continue;
    std::optional<compiled::Image::Snapshot> before;
    if (program.unrepeatable.contains(component)) before = image().save(component);
    const bool with_finally =
        std::ranges::any_of(own, [](const Tally& tally) { return tally.output->is_in_finally; });
    compiled::visit_outputs(
        image(), component, with_finally, [&](const std::string& key, const psim_output& made) {
          const auto tally = std::ranges::find(own, key, [](const Tally& one) { return one.output->key; });
          if (tally != own.end()) take(*tally, made, false);
        });
    if (before) image().restore(*before);
  }
}

void CompiledTallies::take(Tally& tally, const psim_output& made, bool is_in_trace) {
  const compiled::Output& output = *tally.output;
  const bool is_list = made.rank < 0;
  const std::size_t size = is_list ? made.columns : made.rows * made.columns;
  if (size != (is_list ? output.layout.columns.size() + (output.weight_column >= 0 ? 1 : 0)
                       : output.layout.bin_count())) {
    throw RunError(
        job_.chain.compiled->place_of(output.component),
        fmt::format("its output '{}' has changed its size since the first rays. Give it a fixed size.",
                    output.layout.name));
  }
  if (!is_list) return tally.now.take(made);
  tally.now.add_rows(made, tally.rows_seen, output.weight_column);
  for (long row = tally.rows_seen; row < made.rows; ++row) {
    const double* values = made.weights + row * made.columns;
    const double weight = output.weight_column < 0 ? 0 : values[output.weight_column];
    // The list does not say which source ray a row came from, so its ray_id is -1.
    kernel::Cell* cells = recorder_.new_event(output.layout.event_list, UINT64_MAX,
                                              weight * static_cast<double>(job_.chain.ncount));
    for (long column = 0; cells != nullptr && column < made.columns; ++column) {
      if (column != output.weight_column) (cells++)->real = values[column];
    }
  }
  tally.rows_seen = is_in_trace ? 0 : made.rows;
}

// A tally holds sums that are yet to be divided by the number of rays.
void CompiledTallies::values_of(const Tally& tally, std::vector<double>& values) const {
  const auto scale = static_cast<double>(tally.output->is_mean ? sources : job_.chain.ncount);
  values.resize(tally.now.weights.size());
  std::ranges::transform(tally.now.weights, values.begin(), [&](double weight) { return weight * scale; });
}

void CompiledTallies::trace_in_groups(RayRange rays, const std::function<void(RayRange)>& trace) {
  const auto trace_and_read = [&](RayRange half) {
    if (half.count > 0) trace(half);
    if (std::exchange(rays_at_reading_, image().rays_started()) != image().rays_started()) read(true);
  };
  for (std::uint64_t first = rays.first, end = first + rays.count; first < end;) {
    const std::uint64_t source = job_.shard.source(first), size = group_size(job_.chain, source);
    const std::uint64_t count = std::min(size - source % size, end - first), half = (count + 1) / 2;
    const std::uint64_t rays_before = image().rays_started();
    trace_and_read({first, half});
    for (Tally& tally : tallies_) {
      if (tally.is_grouped) values_of(tally, tally.between);
    }
    trace_and_read({first + half, count - half});
    for (Tally& tally : tallies_) {
      if (tally.is_grouped && (image().rays_started() != rays_before || tally.output->is_mean))
        close_group(tally, static_cast<double>(half), static_cast<double>(count - half));
    }
    first += count;
  }
}

void CompiledTallies::close_group(Tally& tally, double first_rays, double second_rays) {
  values_of(tally, after_);
  const bool keeps_limits = job_.chain.undivided.empty() ||
                            std::exchange(tally.limits_before, tally.now.limits) == tally.now.limits;
  double first_total = 0, second_total = 0;
  for (std::size_t bin = 0; bin < after_.size(); ++bin) {
    const double first = tally.between[bin] - tally.before[bin], second = after_[bin] - tally.between[bin];
    if (first == 0 && second == 0) continue;
    first_total += first;
    second_total += second;
    tally.hits[bin] += 1;
    if (keeps_limits) tally.squares[bin] += squares_from(first, first_rays, second, second_rays);
  }
  tally.squares.back() += squares_from(first_total, first_rays, second_total, second_rays);
  tally.rays += first_rays + second_rays;
  if (keeps_limits) tally.rays_within_limits += first_rays + second_rays;
  tally.before.swap(after_);
}

void CompiledTallies::hand_in() {
  if (!image_ || tallies_.empty()) return;
  read(false);
  for (Tally& tally : tallies_) hand_in(tally);
}

void CompiledTallies::hand_in(Tally& tally) {
  const compiled::Output& output = *tally.output;
  const compiled::Program& program = *job_.chain.compiled;
  const auto& axes = output.layout.axes;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!(tally.now.limits[axis].first < tally.now.limits[axis].second))
      continue;  // SAVE has not given it yet.
    if (job_.chain.undivided.empty() &&
        tally.now.limits[axis] != std::pair(axes[axis].low, axes[axis].high)) {
      throw RunError(
          program.place_of(output.component),
          fmt::format("its output '{}' has changed its limits since the first rays. Give it fixed limits.",
                      output.layout.name));
    }
    program.note_limits(output, tally.now.limits);
  }
  const kernel::TallyLayout& layout = job_.chain.plan.tallies[output.layout.tally];
  const auto scale = static_cast<double>(output.is_mean ? sources : job_.chain.ncount);
  const double to_all_rays = tally.rays / std::max(tally.rays_within_limits, 1.0);
  tally.handed_in.squares.resize(layout.bins + 1);
  kernel::Bin* slots = &recorder_.tallies.slots[layout.first];
  // Each sum so far takes the place of the last, and the difference goes to the tally.
  const auto gain = [](double& handed_in, double now) { return now - std::exchange(handed_in, now); };
  for (int bin = 0; bin < layout.bins; ++bin) {
    const double counted =
        output.lacks_errors && tally.now.rays[bin] == 0 ? tally.hits[bin] : tally.now.rays[bin];
    const double weight = tally.now.weights[bin];
    if (counted == 0 && weight == 0 && tally.handed_in.rays[bin] == 0) continue;
    if (!std::isfinite(weight + counted)) continue;  // A mean of no rays is 0 / 0.
    const double squares = tally.is_grouped && tally.rays_within_limits > 0
                               ? tally.squares[bin] * to_all_rays
                               : tally.now.squares[bin] * scale * scale;
    slots[bin].rays += std::llround(gain(tally.handed_in.rays[bin], std::max(std::round(counted), 1.0)));
    slots[bin].weight += gain(tally.handed_in.weights[bin], weight * scale);
    slots[bin].weight2 += gain(tally.handed_in.squares[bin], squares);
  }
  if (tally.is_grouped && layout.bins > 1)
    slots[layout.bins + kernel::kTotalSlot].weight2 +=
        gain(tally.handed_in.squares.back(), tally.squares.back());
}

}  // namespace psim::cpu
