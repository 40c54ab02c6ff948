#include "lib/engine/gpu/engine.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <future>
#include <map>

#include "lib/base/cache.hpp"
#include "lib/base/kernel_headers.hpp"
#include "lib/base/message_scope.hpp"
#include "lib/base/narrow.hpp"
#include "lib/engine/cpu/host_sections.hpp"
#include "lib/engine/gpu/compiled_memory.hpp"
#include "lib/engine/gpu/compiler.hpp"
#include "lib/engine/gpu/kernels.hpp"
#include "lib/engine/gpu/sums.hpp"
#include "lib/engine/gpu/workspace.hpp"

namespace psim::gpu {

// A card is a device, and the kernels that were last loaded on it.
class Card {
 public:
  explicit Card(int ordinal) : device(ordinal) {}

  bool holds(const ChainSource& source) const { return module && source.text == text_; }
  void load(const ChainSource& source, const std::string& image) {
    module.emplace(image);
    text_ = source.text;
  }

  Device device;
  std::optional<Module> module;

 private:
  std::string text_;
};

namespace {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::duration<double>;

// Runs batches of source rays through all the sections. The size of a batch follows from how long the last
// took and how full it left the workspace. One that does not fit is taken back and done in parts, so no size
// changes a result.
template <class T>
class GpuWorker : public Worker {
 public:
  GpuWorker(const Job& job, const RunOptions& options, const Device& device, const Module& module,
            int threads, const ChainSource& source)
      : job_(job),
        largest_batch_(largest_batch_for(job, options)),
        device_(device),
        sums_(job, device_),
        kernels_(job, options, device_, source, module),
        tuner_(job.sections.size(), tuning_key(job, device, source), cache_folder()),
        host_queue_(job.chain.cells_per_ray) {
    workspace_.emplace(job, device_, host_queue_.bytes_per_ray(), scale_);
    if (std::any_of(job.sections.begin(), job.sections.end(),
                    [](const Section& section) { return section.on_cpu; })) {
      host_sections_.emplace(job, threads);
    }
    if (CompiledMemory::is_needed_by(job.chain)) compiled_.emplace(job, device_);
    const bool loops = job.chain.has_loops();
    batch_ = std::min(loops || workspace_->can_overflow() ? kCautiousBatch : kFirstBatch, largest_batch_);
    if (job.sections.front().on_cpu) {
      const double copies = job.chain.links[job.sections.front().end - 1].lineages;
      batch_ = std::clamp<std::uint64_t>(kUsualFullness * kRaysOnHost / copies, 1, batch_);
    }
    is_timed_ = options.innerloop == 0 || loops;
    if (!is_timed_) batch_ = largest_batch_;
    is_tuned_ = options.vecsize == 0 && options.numgangs == 0 && !host_sections_;
  }

  std::uint64_t rays_wanted() const override { return batch_; }

  void trace(RayRange rays) override {
    device_.enter();
    job_.tallies.count_sources(rays.count);
    for (std::uint64_t done = 0; done < rays.count;) {
      const std::uint64_t count = std::min(batch_, rays.count - done);
      if (attempt({rays.first + done, count})) done += count;
      if (Clock::now() > next_hand_in_) hand_in();
    }
  }

  void finish() override {
    device_.enter();
    workspace_->hand_on_events();
    hand_in();
    if (compiled_) compiled_->hand_in();
  }

  std::size_t room_for_beam() const override { return device_.free_bytes() / 4; }
  bool can_reach(const BeamPiece& piece) const override { return piece.card == &device_; }

  // A piece is one batch, unless it overflows now. Each smaller batch then picks its own rays out of it.
  void resume(const BeamPiece& piece, const kernel::FrameChange<double>& move) override {
    resumed_ = &piece;
    move_ = narrow<T>(move);
    std::swap(batch_, resumed_batch_);
    trace(piece.sources);
    std::swap(batch_, resumed_batch_);
    resumed_ = nullptr;
  }

 private:
  static constexpr std::uint64_t kCautiousBatch = 1 << 16;
  static constexpr std::uint64_t kFirstBatch = 1 << 21;
  static constexpr std::uint64_t kLargestBatch = 1 << 28;
  // The host should hold about so many rays of a batch. More would only cost it fresh pages, and miss its
  // cache.
  static constexpr double kRaysOnHost = 1 << 20;
  static constexpr double kBatchSeconds = 0.1;    // This suits the progress bar and a display's watchdog.
  static constexpr double kTrialSeconds = 0.008;  // A batch this long shows which shape of launch is best.
  // A batch ends with its slowest ray, and a ray that is trapped in a crystal takes a tenth of a second. So
  // an instrument whose first batches are slow gets long ones, in its trials too.
  static constexpr double kSlowSeconds = 0.03, kLongBatchSeconds = 0.5;
  static constexpr double kMostGrowth = 32;
  static constexpr double kUsualFullness = 0.7;

  // The table of sums knows a source ray by the low 32 bits of its number, which must differ within a batch.
  static std::uint64_t largest_batch_for(const Job& job, const RunOptions& options) {
    const std::uint64_t distinct = (std::uint64_t{1} << 32) / job.shard.count - kRaysPerBlock;
    return std::min({options.innerloop > 0 ? options.innerloop : kLargestBatch, kLargestBatch, distinct});
  }

  static std::string tuning_key(const Job& job, const Device& device, const ChainSource& source) {
    std::string key = fmt::format("{} {}", device.name(), kernel_headers_digest());
    for (const Section& section : job.sections)
      key += fmt::format(" {}:{}", section.begin, section.refills.size());
    return key + source.text;
  }

  bool is_trial(RayRange rays) const {
    return resumed_ == nullptr && tuner_.is_trying() && rays.count == batch_;
  }

  bool attempt(RayRange rays) {
    const Clock::time_point started = Clock::now();
    const auto count = static_cast<double>(rays.count);
    if (workspace_->can_overflow()) sums_.save();
    if (workspace_->can_overflow() && compiled_) compiled_->save();
    workspace_->reset(sums_per_ray_ * count);
    const Usage usage = run_sections(rays);
    const bool fitted = usage.status.overflow == 0;
    kernels_.read_mailbox(fitted);
    if (host_sections_) host_sections_->end_batch(fitted);
    if (!fitted) {
      sums_.roll_back();
      if (compiled_) compiled_->roll_back();
      make_room(rays.count, usage.status.overflow);
      return false;
    }
    if (new_piece_) job_.pieces->add(*new_piece_, new_piece_->rays * host_queue_.bytes_per_ray());
    new_piece_.reset();
    workspace_->fetch_events(usage);
    sums_per_ray_ = std::max(static_cast<double>(usage.status.sums_opened) / count, sums_per_ray_ / 2);
    if (is_trial(rays)) {
      record_trial(count);
    } else if (resumed_ == nullptr && !tuner_.is_trying() &&
               2 * rays.count > batch_) {  // The small remainder of a range says little.
      resize_batch(count, Duration(Clock::now() - started).count());
    }
    return true;
  }

  void resize_batch(double count, double seconds) {
    is_slow_ = is_slow_ || (count <= kFirstBatch && seconds > kSlowSeconds);
    // A batch that cannot fill the card would be no quicker for being smaller.
    const double by_time =
        std::max((is_slow_ ? kLongBatchSeconds : kBatchSeconds) / seconds, kCautiousBatch / count);
    double growth = std::min({kMostGrowth, kUsualFullness / fullest_, is_timed_ ? by_time : kMostGrowth});
    const bool will_try = is_tuned_ && !tuner_.is_settled();
    if (will_try && is_timed_ && !is_slow_)
      growth = std::min(growth, std::max({kTrialSeconds / seconds, kFirstBatch / count, 1.0}));
    batch_ = std::clamp<std::uint64_t>(growth * count, 1, largest_batch_);
    // The first batch also loads the kernels, so its time says little.
    if (will_try && ++batches_ > 1 && static_cast<double>(batch_) < 1.5 * count) tuner_.begin();
  }

  void record_trial(double rays) {
    std::vector<double> seconds(job_.sections.size());
    for (std::size_t i = 0; i < seconds.size(); ++i)
      seconds[i] = timestamps_[i + 1].seconds_after(timestamps_[i]) / rays;
    tuner_.record(seconds);
  }

  void make_room(std::uint64_t rays, kernel::U64 overflow) {
    if ((overflow & kernel::kHitsFull) != 0) {
      kernels_.lengthen_hit_lists();
    } else if (overflow == kernel::kSumsFull && !workspace_->uses_whole_table()) {
      sums_per_ray_ = 4.0 * static_cast<double>(workspace_->table_in_use()) / static_cast<double>(rays);
    } else if (rays > 1) {
      batch_ = (rays + 7) / 8;
    } else {
      workspace_->hand_on_events();
      workspace_.emplace(job_, device_, host_queue_.bytes_per_ray(), scale_ *= 2);
    }
  }

  // Rays that a jump sends back over a cut come out of the last section, and go round again.
  Usage run_sections(RayRange rays) {
    fullest_ = 0;
    timestamps_.clear();
    new_piece_.reset();
    const auto stamp_time = [&] {
      if (is_trial(rays) && timestamps_.size() <= job_.sections.size()) timestamps_.emplace_back(device_);
    };
    stamp_time();
    for (bool first_round = true;; first_round = false) {
      for (std::size_t section = 0; section < job_.sections.size(); ++section) {
        const bool has_input = section > 0 || !first_round;
        const bool is_at_cut = section > 0 && job_.sections[section].begin == job_.beam_cut;
        if (resumed_ != nullptr && job_.sections[section].begin < job_.beam_cut) continue;
        if (is_at_cut && resumed_ == nullptr && job_.keeps_beam()) keep_queue(section, rays);
        if (!job_.sections[section].on_cpu) {
          kernel::Launch launch{
              .shard = job_.shard, .first_ray = rays.first, .sources = static_cast<kernel::U32>(rays.count)};
          sums_.point_at(launch);
          if (compiled_) compiled_->point_at(launch);
          workspace_->point_at(launch, section, has_input);
          if (is_at_cut && resumed_ != nullptr) point_at_piece(launch, rays);
          const std::size_t shape = is_trial(rays) || tuner_.is_settled() ? tuner_.shape_for(section) : 0;
          kernels_.start(section, kLaunchShapes.at(shape), launch);
        } else if (!run_on_cpu(section, rays, !has_input)) {
          const kernel::U64 on_device = workspace_->usage().status.overflow;
          return {.status = {.overflow = on_device != 0 ? on_device : kernel::kQueueFull}};
        }
        stamp_time();
      }
      workspace_->hand_on_events();
      Usage usage = workspace_->usage();
      fullest_ = std::max(fullest_, workspace_->fullness(usage));
      if (usage.status.overflow != 0 || usage.queues.back() == 0) return usage;
      workspace_->send_back(usage);
    }
  }

  void keep_queue(std::size_t section, RayRange rays) {
    const Usage usage = workspace_->usage();
    if (usage.status.overflow == 0) new_piece_ = workspace_->copy_of_queue(section, usage, rays);
  }

  kernel::KeptRays<T> kept_rays_of(RayRange batch) const {
    return {kernel::queue_counts(resumed_->rays, 0), job_.shard.source(batch.first),
            job_.shard.source(batch.first + batch.count - 1), move_};
  }

  void point_at_piece(kernel::Launch& launch, RayRange batch) {
    const kernel::KeptRays<T> kept = kept_rays_of(batch);
    if (!kept_on_device_) kept_on_device_ = device_.allocate<kernel::KeptRays<T>>(1);
    device_.upload(kept_on_device_.get(), &kept, sizeof kept);
    launch.kept = kept_on_device_.get();
    launch.input_counts = &kept_on_device_[0].counts;
    // The kernel only reads its input.
    launch.input = reinterpret_cast<kernel::Cell*>(const_cast<std::byte*>(resumed_->records.get()));
  }

  void download_piece(RayRange batch) {
    const kernel::KeptRays<T> kept = kept_rays_of(batch);
    host_queue_.resize(resumed_->rays);
    device_.download(host_queue_.record(0), resumed_->records.get(),
                     resumed_->rays * host_queue_.bytes_per_ray());
    std::size_t taken = 0;
    for (std::size_t i = 0; i < resumed_->rays; ++i) {
      kernel::ParkedRay<T>& ray = host_queue_.ray(i);
      if (kept.take(ray.state, ray.stream.source, job_.chain.has_spin))
        std::memmove(host_queue_.record(taken++), &ray, host_queue_.bytes_per_ray());
    }
    host_queue_.resize(taken);
  }

  bool run_on_cpu(std::size_t section, RayRange batch, bool starts_rays) {
    const Usage usage = workspace_->usage();
    if (usage.status.overflow != 0) return false;
    if (resumed_ != nullptr && job_.sections[section].begin == job_.beam_cut) {
      download_piece(batch);
    } else {
      host_queue_.resize(std::size_t{kernel::front_count(usage.queues[section])} +
                         kernel::back_count(usage.queues[section]));
      workspace_->download_queue(section, usage, host_queue_.record(0));
    }
    auto output = host_sections_->pass(job_.sections[section], batch, starts_rays, host_queue_,
                                       workspace_->queue_capacity());
    fullest_ = std::max(fullest_, output.fullness);
    if (output.fullness > 1) return false;
    const std::size_t leaving = workspace_->upload_queue(section + 1, output.front, output.back);
    fullest_ = std::max(
        fullest_, is_timed_ ? static_cast<double>(std::max(leaving, host_queue_.size())) / kRaysOnHost : 0);
    return true;
  }

  // Handing in often keeps rounding small and reveals an endless jump, but takes at most 2 % of the time.
  void hand_in() {
    const Clock::time_point started = Clock::now();
    sums_.hand_in();
    next_hand_in_ = started + 50 * (Clock::now() - started);
  }

  const Job& job_;
  std::uint64_t largest_batch_;
  const Device& device_;
  DeviceSums sums_;
  Kernels kernels_;
  LaunchTuner tuner_;
  std::vector<Timestamp> timestamps_;  // In a trial, these stand before and after each section.
  cpu::Queue<T> host_queue_;
  std::optional<Workspace> workspace_;
  std::optional<cpu::HostSections<T>> host_sections_;
  std::optional<CompiledMemory> compiled_;
  std::optional<BeamPiece> new_piece_;  // This is kept if its batch fits.
  const BeamPiece* resumed_ =
      nullptr;  // This is set while a piece is traced, with the move into the cut's frame.
  kernel::FrameChange<T> move_{};
  DeviceArray<kernel::KeptRays<T>> kept_on_device_;
  std::uint64_t resumed_batch_ = largest_batch_;
  std::size_t scale_ = 1;
  std::uint64_t batch_ = 0, batches_ = 0;
  bool is_timed_ = true, is_tuned_ = true;
  bool is_slow_ = std::ranges::any_of(job_.chain.links, &Link::can_pause);
  double sums_per_ray_ = 4;
  double fullest_ = 0;
  Clock::time_point next_hand_in_ =
      Clock::now() + std::chrono::milliseconds(20) + job_.chain.plan.slots() * std::chrono::nanoseconds(500);
};

}  // namespace

std::string objection_to(const std::string& source) {
  constexpr std::string_view kAccepted = "accepted";
  const ChainSource probe{source, kNvrtcOptions};
  try {
    const std::string verdict =
        cached(fmt::format("{} {}\n{}", CUDA_VERSION, kernel_headers_digest(), source), ".verdict", [&] {
          try {
            compile(probe, "compute_90");
            return std::string(kAccepted);
          } catch (const RunError& error) {
            const std::string_view log = error.what();
            const std::size_t start = log.find("error: ");
            if (start == std::string_view::npos) throw;
            return fmt::format("NVRTC refuses its code ({})",
                               log.substr(start + 7, log.find('\n', start) - start - 7));
          }
        });
    return verdict == kAccepted ? "" : verdict;
  } catch (const RunError&) {
    return "";
  }
}

WorkerList Cards::make_workers(const Job& job, const RunOptions& options, int threads) {
  std::size_t shared_bytes = shared_bytes_for_a_block(ordinals_.front());
  for (const int ordinal : ordinals_)
    shared_bytes = std::min(shared_bytes, shared_bytes_for_a_block(ordinal));
  const ChainSource source = write_source(job, shared_bytes);
  // Compiling overlaps with starting the cards.
  std::map<std::string, std::shared_future<std::string>> images;
  for (std::size_t i = 0; i < ordinals_.size(); ++i) {
    if (i < cards_.size() && cards_[i]->holds(source)) continue;
    const std::string architecture = architecture_of(ordinals_[i]);
    if (images.contains(architecture)) continue;
    images[architecture] = start_thread(
        [&source, architecture] { return compile_cached(source, architecture, cache_folder()); });
  }
  while (cards_.size() < ordinals_.size()) cards_.push_back(std::make_shared<Card>(ordinals_[cards_.size()]));

  const int share = std::max(1, threads / static_cast<int>(cards_.size()));
  WorkerList workers;
  for (std::size_t i = 0; i < cards_.size(); ++i) {
    Card& card = *cards_[i];
    card.device.enter();
    if (!card.holds(source)) card.load(source, images.at(architecture_of(ordinals_[i])).get());
    if (job.precision == Precision::kDouble) {
      workers.push_back(
          std::make_unique<GpuWorker<double>>(job, options, card.device, *card.module, share, source));
    } else {
      workers.push_back(
          std::make_unique<GpuWorker<float>>(job, options, card.device, *card.module, share, source));
    }
  }
  return workers;
}

}  // namespace psim::gpu
