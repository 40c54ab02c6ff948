#include "lib/engine/gpu/kernels.hpp"

#include <algorithm>
#include <utility>

#include "lib/script/cuda.hpp"

namespace psim::gpu {
namespace {

constexpr int kLeastRaysPerThread = 32;
constexpr int kMostWaves = 12;
constexpr int kMostBlocks = 1 << 20;  // A kernel counts its threads in 32 bits.

std::size_t shared_bytes_of(const KernelSpan& span) {
  return std::size_t{kernel::kSharedBytesPerSlot} * span.shared_slots;
}

int in_whole_warps(int threads) {
  return (threads + kernel::kWarpLanes - 1) / kernel::kWarpLanes * kernel::kWarpLanes;
}

template <class Element>
DeviceArray<Element> copy_to(const Device& device, std::span<const Element> elements) {
  DeviceArray<Element> copy = device.allocate<Element>(elements.size());
  device.upload(copy.get(), elements.data(), elements.size_bytes());
  return copy;
}

}  // namespace

Kernels::Kernels(const Job& job, const RunOptions& options, const Device& device, const ChainSource& source,
                 const Module& module)
    : job_(job),
      device_(device),
      numgangs_(std::min(options.numgangs, kMostBlocks)),
      vecsize_(in_whole_warps(options.vecsize)),
      sections_(job.sections.size()) {
  device.reserve_stack(source.stack_bytes);
  for (const auto& [name, bytes] : source.data) {
    if (!bytes.empty() && !source.spans.empty())
      device.upload(module.symbol(name.c_str()), bytes.data(), bytes.size());
  }
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    if (job.sections[i].on_cpu) continue;
    Prepared& section = sections_[i];
    section.span = *std::find_if(source.spans.begin(), source.spans.end(),
                                 [&](const KernelSpan& span) { return span.end >= job.sections[i].end; });
    section.function = module.kernel(section.span.name);
  }
  const Pools& pools = job.chain.pools;
  numbers_ = copy_to(device, job.precision == Precision::kDouble ? std::as_bytes(pools.numbers<double>())
                                                                 : std::as_bytes(pools.numbers<float>()));
  integers_ = copy_to(device, pools.integers());
  if (!source.has_scripts) return;
  shared_cells_ = copy_to<kernel::Cell>(device, job.chain.scripts.shared_memory());
  mailbox_ = device.allocate<kernel::ScriptMailbox>(1);
  device.zero(mailbox_.get(), sizeof(kernel::ScriptMailbox));
}

// A list starts with room for each lane to hit every tally once, on top of any hits that are not yet due. A
// kernel that scores at once needs room only for one link, and none if that has a single tally.
std::size_t Kernels::hits_per_warp(const KernelSpan& span) const {
  std::size_t rows = span.end_tally - span.first_tally;
  if (span.lists_hits) return hit_scale_ * (kernel::kHitsDue + kernel::kWarpLanes * rows);
  rows = 0;
  for (int i = span.begin; i < span.end; ++i) rows = std::max(rows, job_.chain.links[i].tallies.size());
  return rows > 1 ? kernel::kWarpLanes * rows : 0;
}

// Refills change no result, so those for which there is no room are left out.
void Kernels::plan_legs(const Section& section, const std::vector<int>& places, std::size_t threads,
                        kernel::Launch& launch) {
  const std::size_t cells = threads * kernel::refill_buffer_rows(job_.chain.cells_per_ray);
  const std::size_t refills = std::min({places.size(), std::size_t{kernel::kMostRefills},
                                        device_.free_bytes() / 16 / (cells * sizeof(kernel::Cell))});
  launch.refill_buffers = refill_buffers_.at_least(refills * cells, device_);
  launch.legs = static_cast<int>(refills) + 1;
  launch.leg_starts[0] = launch.begin = section.begin;
  std::copy_n(places.begin(), refills, &launch.leg_starts[1]);
  launch.leg_starts[launch.legs] = launch.end = section.end;
}

void Kernels::start(std::size_t section, LaunchShape shape, kernel::Launch launch) {
  Prepared& prepared = sections_[section];
  const KernelSpan& span = prepared.span;
  const int threads = vecsize_ > 0 ? std::min(vecsize_, span.most_threads)
                                   : shape.threads * span.most_threads / kMostThreadsPerBlock;
  if (std::exchange(prepared.threads, threads) != threads) {
    prepared.resident_blocks = device_.multiprocessors() *
                               blocks_per_multiprocessor(prepared.function, threads, shared_bytes_of(span));
  }
  std::size_t blocks = numgangs_ > 0 ? numgangs_ : prepared.resident_blocks;
  launch.hits_per_warp = hits_per_warp(span);
  if (const std::size_t hits = std::size_t{launch.hits_per_warp} * (threads / kernel::kWarpLanes); hits > 0) {
    blocks = std::clamp<std::size_t>(device_.free_bytes() / 16 / (hits * sizeof(kernel::Hit)), 1, blocks);
    launch.hit_lists = hit_lists_.at_least(blocks * hits, device_);
  }
  const Section& links = job_.sections[section];
  plan_legs(links, shape.refills_more ? links.more_refills : links.refills, blocks * threads, launch);
  // Several waves of blocks even out the load, as long as each thread still gets many rays. But only one wave
  // has refill buffers and lists of hits.
  if (numgangs_ == 0 && launch.input == nullptr && launch.legs == 1 && launch.hits_per_warp == 0)
    blocks *=
        std::clamp<std::size_t>(launch.sources / (blocks * threads * kLeastRaysPerThread), 1, kMostWaves);

  launch.key = job_.key;
  const std::optional<SplitLink>& split = job_.chain.links[launch.begin].split;
  launch.copies = split && job_.mode != Mode::kFused ? split->rule.most : 1;
  launch.per_copy = 1.0 / launch.copies;
  launch.in_step = shape.in_step;
  if (section + 1 < sections_.size()) {
    launch.next_splits = job_.chain.links[launch.end].split.has_value();
    launch.next_is_sorted = job_.sections[section + 1].sorted;
  }
  launch.first_tally = span.first_tally;
  launch.end_tally = span.end_tally;
  launch.shared_slots = span.shared_slots;
  launch.numbers = numbers_.get();
  launch.integers = integers_.get();
  launch.scripts = {shared_cells_.get(), static_cast<int>(job_.chain.scripts.shared_memory().size()),
                    static_cast<double>(job_.chain.ncount), mailbox_.get()};
  device_.launch(prepared.function, static_cast<int>(blocks), threads, shared_bytes_of(span), &launch);
}

void Kernels::read_mailbox(bool batch_counts) const {
  if (!mailbox_) return;
  kernel::U64 flags[2];
  device_.download(flags, mailbox_.get(), sizeof flags);
  if (flags[0] == 0 && flags[1] == 0) return;
  const auto mail = std::make_unique<kernel::ScriptMailbox>();
  device_.download(mail.get(), mailbox_.get(), sizeof *mail);
  device_.zero(mailbox_.get(), sizeof *mail);
  if ((batch_counts && !job_.silent) || mail->fault != kernel::kNoFault)
    script::deliver(job_.chain.scripts, *mail);
}

}  // namespace psim::gpu
