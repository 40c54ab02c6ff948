#include "lib/engine/gpu/kernels.hpp"

#include <algorithm>

#include "lib/script/cuda.hpp"

namespace psim::gpu {
namespace {

constexpr int kUsualThreads = 512;
constexpr int kLeastRaysPerThread = 32;
constexpr int kMostWaves = 12;

std::size_t shared_bytes_of(const KernelSpan& span) {
  return std::size_t{kernel::kSharedBytesPerSlot} * span.shared_slots;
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
    : job_(job), device_(device), numgangs_(options.numgangs), sections_(job.sections.size()) {
  device.reserve_stack(source.stack_bytes);
  for (const auto& [name, bytes] : source.data) {
    if (!bytes.empty() && !source.spans.empty())
      device.upload(module.symbol(name.c_str()), bytes.data(), bytes.size());
  }
  std::size_t buffer_cells = 0;
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    if (job.sections[i].on_cpu) continue;
    Prepared& section = sections_[i];
    section.span = *std::find_if(source.spans.begin(), source.spans.end(),
                                 [&](const KernelSpan& span) { return span.end >= job.sections[i].end; });
    section.function = module.kernel(section.span.name);
    section.threads = options.vecsize > 0 ? options.vecsize : kUsualThreads;
    section.resident_blocks =
        device.multiprocessors() *
        blocks_per_multiprocessor(section.function, section.threads, shared_bytes_of(section.span));
    plan_legs(job.sections[i], section);
    buffer_cells = std::max(buffer_cells, (section.leg_starts.size() - 2) * buffer_cells_of(section));
  }
  refill_buffers_ = device.allocate<kernel::Cell>(buffer_cells);
  const Pools& pools = job.chain.pools;
  numbers_ = copy_to(device, job.precision == Precision::kDouble ? std::as_bytes(pools.numbers<double>())
                                                                 : std::as_bytes(pools.numbers<float>()));
  integers_ = copy_to(device, pools.integers());
  if (!source.has_scripts) return;
  shared_cells_ = copy_to<kernel::Cell>(device, job.chain.scripts.shared_memory());
  mailbox_ = device.allocate<kernel::ScriptMailbox>(1);
  device.zero(mailbox_.get(), sizeof(kernel::ScriptMailbox));
}

// Returns the cells that one refill buffer for each block takes.
std::size_t Kernels::buffer_cells_of(const Prepared& section) const {
  const std::size_t blocks = numgangs_ > 0 ? numgangs_ : section.resident_blocks;
  return blocks * section.threads * kernel::refill_buffer_rows(job_.chain.cells_per_ray);
}

// Refills change no result, so those for which there is no room are left out.
void Kernels::plan_legs(const Section& section, Prepared& prepared) const {
  const std::size_t room = device_.free_bytes() / 16 / (buffer_cells_of(prepared) * sizeof(kernel::Cell));
  const bool has_whole_warps = prepared.threads % kernel::kWarpLanes == 0;
  const std::size_t refills =
      std::min({section.refills.size(), has_whole_warps ? room : 0, std::size_t{kernel::kMostRefills}});
  prepared.leg_starts = {section.begin};
  prepared.leg_starts.insert(prepared.leg_starts.end(), section.refills.begin(),
                             section.refills.begin() + static_cast<std::ptrdiff_t>(refills));
  prepared.leg_starts.push_back(section.end);
}

void Kernels::start(std::size_t section, kernel::Launch launch) const {
  const Prepared& prepared = sections_[section];
  launch.key = job_.key;
  launch.begin = job_.sections[section].begin;
  launch.end = job_.sections[section].end;
  launch.legs = static_cast<int>(prepared.leg_starts.size()) - 1;
  std::copy(prepared.leg_starts.begin(), prepared.leg_starts.end(), launch.leg_starts.elements);
  launch.refill_buffers = refill_buffers_.get();

  if (section + 1 < sections_.size()) {
    launch.next_splits = job_.chain.links[launch.end].split.has_value();
    launch.next_is_sorted = job_.sections[section + 1].sorted;
  }
  launch.first_tally = prepared.span.first_tally;
  launch.end_tally = prepared.span.end_tally;
  launch.shared_slots = prepared.span.shared_slots;
  launch.numbers = numbers_.get();
  launch.integers = integers_.get();
  launch.scripts = {shared_cells_.get(), static_cast<int>(job_.chain.scripts.shared_memory().size()),
                    static_cast<double>(job_.chain.ncount), mailbox_.get()};
  // Several waves of blocks even out the load, as long as each thread still gets many rays. But only one wave
  // has refill buffers.
  const std::int64_t wave = std::int64_t{prepared.resident_blocks} * prepared.threads * kLeastRaysPerThread;
  const auto waves = std::clamp<std::int64_t>(
      launch.input == nullptr && launch.legs == 1 ? launch.sources / wave : 1, 1, kMostWaves);
  device_.launch(prepared.function, numgangs_ > 0 ? numgangs_ : waves * prepared.resident_blocks,
                 prepared.threads, shared_bytes_of(prepared.span), &launch);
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
