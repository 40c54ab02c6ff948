#include "lib/runner/pilot/shared_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/chain/build.hpp"
#include "lib/engine/cpu/scheduler.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim {
namespace {

using compiled::Image;
using compiled::Output;
using compiled::Reading;
using Sources = std::vector<std::uint64_t>;
using Readings = std::map<std::pair<int, std::string>, Reading>;  // The key is the component and the output.

bool are_close(double a, double b) {
  return a == b || std::abs(a - b) <= 1e-7 * std::max(std::abs(a), std::abs(b)) ||
         (std::isnan(a) && std::isnan(b));
}

bool are_in_proportion(const Reading& a, const Reading& b, double factor) {
  return a.limits == b.limits && std::ranges::equal(a.weights, b.weights, [&](double x, double y) {
           return are_close(x * factor, y);
         });
}

bool runs_compiled_code(const Chain& chain, int link) {
  const Link& own = chain.links[link];
  const auto is_compiled = [](const script::RayScript* script) { return script->own_code >= 0; };
  return !own.switched_off() &&
         ((chain.instances[link].type->compiled && (own.kernel.traits & kernel::kInert) == 0) ||
          std::ranges::any_of(own.scripts(), is_compiled));
}

// A pass takes some source rays through the chain, on an image as INITIALIZE has left it.
class Pass {
 public:
  Pass(Chain& chain, bool singly)
      : chain_(chain), pilot_((chain.traces_singly = singly, chain)), scheduler_(pilot_.job(), nullptr) {
    scheduler_.stepper.observer = [this](int link, const kernel::Ray<double>& ray, const kernel::Cell* cells,
                                         bool skipped) {
      ++entries;
      if (!is_watched_[link]) return;
      if (on_ray && !skipped) on_ray(link, ray);
      note_fate(link, ray, cells, skipped);
    };
    for (int link = 0; link < chain.size(); ++link) is_watched_.push_back(runs_compiled_code(chain, link));
  }

  Image& image() { return scheduler_.stepper.compiled->image(); }

  void trace(std::span<const std::uint64_t> sources) {
    const std::vector<kernel::Cell> cells(chain_.cells_per_ray);
    for (const std::uint64_t source : sources) {
      scheduler_.admit({chain_.start, {source, 0, 0}, 0, 0}, cells.data());
      scheduler_.advance(false);
    }
    scheduler_.advance(true);
    scheduler_.recorder.close_rays();
  }

  // Runs the SAVE sections. An output that is new to `outputs` is added there.
  Readings read(std::vector<Output>& outputs, bool only_known = true, bool with_finally = false) {
    Readings readings;
    for (const Instance& instance : chain_.instances) {
      if (instance.is_implied ||
          (only_known && std::ranges::count(outputs, instance.number, &Output::component) == 0))
        continue;
      compiled::visit_outputs(
          image(), instance.number, with_finally, [&](const std::string& key, const psim_output& made) {
            auto known = std::ranges::find_if(outputs, [&](const Output& one) {
              return one.component == instance.number && one.key == key;
            });
            if (known == outputs.end()) {
              known = outputs.insert(
                  known, compiled::output_from(made, instance.number, instance.name, key, outputs));
              known->is_in_finally = with_finally;
            }
            Reading& reading = readings[{instance.number, key}];
            made.rank < 0 ? reading.add_rows(made, 0, known->weight_column) : reading.take(made);
          });
    }
    return readings;
  }

  using Fates = std::map<std::tuple<int, std::uint64_t, std::uint32_t>, std::array<double, 4>>;

  // Returns the first link at which any ray has fared otherwise in another pass.
  std::optional<int> first_difference(const Fates& other) const {
    const auto same = [](const auto& a, const auto& b) {
      return a.first == b.first && std::ranges::equal(a.second, b.second, are_close);
    };
    const auto [ours, theirs] = std::ranges::mismatch(fates, other, same);
    if (ours == fates.end() && theirs == other.end()) return std::nullopt;
    return std::min(ours == fates.end() ? INT_MAX : std::get<0>(ours->first),
                    theirs == other.end() ? INT_MAX : std::get<0>(theirs->first));
  }

  std::function<void(int link, const kernel::Ray<double>&)> on_ray;
  Fates fates;
  std::uint64_t entries = 0;

 private:
  // A few sums stand for all that a ray has. The offsets keep rounding near 0 from counting as a difference.
  void note_fate(int link, const kernel::Ray<double>& ray, const kernel::Cell* cells, bool skipped) {
    if (on_ray) return;
    std::array<double, 4>& sums = fates[{link, ray.stream.source, ray.stream.lineage}];
    sums[0] += skipped ? 0.5 : ray.alive() ? 2 + ray.scattered : 1;
    if (!ray.alive()) return;
    const Vector mixture{0.3, 0.5, 0.7};
    sums[1] += ray.weight;
    sums[2] += 100 + dot(ray.position + ray.spin + ray.velocity * 1e-2, mixture) + ray.time * 1e3;
    for (int i = 0; i < chain_.reach_cell; ++i) {
      const bool is_small_integer = std::abs(cells[i].integer) < (std::int64_t{1} << 32);
      sums[3] += 1 + std::abs(is_small_integer               ? static_cast<double>(cells[i].integer)
                              : std::isnormal(cells[i].real) ? cells[i].real
                                                             : 0);
    }
  }

  Chain& chain_;
  Pilot pilot_;
  cpu::Scheduler<double> scheduler_;
  std::vector<bool> is_watched_;
};

class Survey {
 public:
  explicit Survey(Chain& chain) : chain_(chain), program_(*chain.compiled) {}

  void run() {
    choose_rays();
    judge_by_text();
    trace_in_order();
    if (!carries_state_) trace_in_other_ways();
    test_sums();
    run_last_sections();
    std::ranges::stable_sort(outputs_, {}, &Output::component);
    program_.outputs = outputs_;
    chain_.traces_singly = carries_state_ || needs_single_rays_;
  }

 private:
  // Keeps the first source rays that enter each link, and the first that it scatters.
  void choose_rays() {
    constexpr std::size_t kRays = 48;
    constexpr std::uint64_t kEntriesForEach = 1000, kBudget = 1'000'000;
    struct Seen {
      std::set<std::uint64_t> entering, scattered;
      std::uint64_t entries = 0;
    };
    std::map<int, Seen> links;
    for (int link = 0; link < chain_.size(); ++link) {
      if (runs_compiled_code(chain_, link)) links[link];
    }
    Pass pass(chain_, true);
    pass.on_ray = [&](int link, const kernel::Ray<double>& ray) {
      Seen& seen = links[link];
      const auto wants = [&](const auto& chosen) {
        return chosen.size() < (seen.entries < kEntriesForEach ? kRays : 4);
      };
      if (wants(seen.entering)) seen.entering.insert(ray.stream.source);
      if (ray.scattered > 0 && wants(seen.scattered)) seen.scattered.insert(ray.stream.source);
      ++seen.entries;
    };
    const auto is_known = [](const auto& link) {
      return link.second.scattered.size() >= kRays ||
             (link.second.entries >= kEntriesForEach && link.second.entering.size() >= 4);
    };
    const std::uint64_t most = std::min<std::uint64_t>(kBudget, chain_.most_rays.value_or(kBudget));
    for (std::uint64_t source = 0;
         source < most && pass.entries < kBudget && !std::ranges::all_of(links, is_known); ++source)
      pass.trace({&source, 1});
    std::set<std::uint64_t> chosen;
    for (auto& [link, seen] : links) {
      if (seen.entering.size() < 2) unreached_.insert(link);
      chosen.merge(seen.entering);
      chosen.merge(seen.scattered);
    }
    program_.surveyed_rays =
        std::min(most, std::max<std::uint64_t>(chosen.empty() ? 0 : *chosen.rbegin() + 1, 256));
    sources_.assign(chosen.begin(), chosen.end());
  }

  void forbid_dividing(int link, const std::string& reason) {
    if (chain_.undivided.empty()) chain_.undivided = located(chain_.instances[link].where, reason);
  }

  void find_carried_state(int link, const std::string& reason) {
    carries_state_ = true;
    forbid_dividing(link, reason);
  }

  // The first link stands for the instrument itself.
  int link_of(int component) const {
    const auto is_it = [&](const Instance& instance) {
      return !instance.is_implied && instance.number >= component;
    };
    return static_cast<int>(std::ranges::find_if(chain_.instances, is_it) - chain_.instances.begin());
  }

  void judge_by_text() {
    for (int link = 0; link < chain_.size(); ++link) {
      const auto& type = chain_.instances[link].type->compiled;
      if (!type || chain_.links[link].switched_off()) continue;
      if (!type->carried_state.empty()) find_carried_state(link, type->carried_state);
      if (!unreached_.contains(link) || type->suspected_state.empty()) continue;
      find_carried_state(link, "no pilot ray has reached it, and " + type->suspected_state);
      program_.unrepeatable.insert(chain_.instances[link].number);
    }
    if (const auto& [library, where] = program_.flags().unsafe_library; !library.empty()) {
      carries_state_ = true;
      chain_.undivided = located(where, fmt::format("the library {} may keep a state of its own", library));
    }
    if (const auto counter = compiled::tested_counter_in(program_.unit()))
      find_carried_state(link_of(counter->first), counter->second);
  }

  void trace_in_order() {
    Pass pass(chain_, true);
    const compiled::Files::Snapshot files = pass.image().files.save();
    pass.trace(sources_);
    if (const auto writer = pass.image().files.writer_since(files))
      find_carried_state(link_of(*writer), "it writes to a file as the rays pass");
    fates_ = std::move(pass.fates);
    readings_ = pass.read(outputs_, false);
  }

  // Returns the first link whose rays or outputs differ from those of the pass in order.
  std::optional<int> difference_in(Pass& pass) {
    if (const auto link = pass.first_difference(fates_)) return link;
    for (const auto& [key, reading] : pass.read(outputs_)) {
      if (!readings_.contains(key) || !are_in_proportion(readings_[key], reading, 1))
        return link_of(key.first);
    }
    return std::nullopt;
  }

  // Code that relies on the order of the rays may also crash without it.
  std::optional<int> difference_in(bool singly, const std::function<void(Pass&)>& trace) {
    Pass pass(chain_, singly);
    try {
      trace(pass);
      return difference_in(pass);
    } catch (const RunError&) {
      return link_of(pass.image().running());
    }
  }

  void trace_in_other_ways() {
    const Sources reversed(sources_.rbegin(), sources_.rend());
    const auto upsetting = [&](Pass& pass) {
      std::vector<Image::Number> numbers;
      for (int i = 0; i < std::ssize(program_.unit().components); ++i) {
        for (const Image::Variable& variable : pass.image().variables_of(i)) {
          if (!variable.is_sum)
            numbers.insert(numbers.end(), variable.numbers.begin(), variable.numbers.end());
        }
      }
      // A variable that each ray sets before it reads it may hold anything in between.
      for (const std::uint64_t& source : reversed) {
        for (const Image::Number& number : numbers) number.set(number.value() == 0 ? 1 : 0);
        pass.trace({&source, 1});
      }
    };
    if (const auto link = difference_in(true, upsetting))
      return find_carried_state(*link, "it carries a value from one ray to the next");
    needs_single_rays_ = difference_in(false, [&](Pass& pass) { pass.trace(sources_); }).has_value();
  }

  // A SAVE between the rays must change nothing, and the same rays again must double each output.
  void test_sums() {
    Pass pass(chain_, true);
    const std::size_t half = sources_.size() / 2;
    Readings none = pass.read(outputs_);
    pass.trace(std::span(sources_).first(half));
    Readings early = pass.read(outputs_);
    pass.trace(std::span(sources_).subspan(half));
    Readings once = pass.read(outputs_);
    pass.trace(sources_);
    Readings twice = pass.read(outputs_);
    for (Output& output : outputs_) {
      const std::pair key(output.component, output.key);
      const Reading& usual = readings_[key];
      const bool is_repeatable = are_in_proportion(usual, once[key], 1) &&
                                 (early[key].weights.empty() || early[key].limits == usual.limits);
      const bool is_sum = is_repeatable && (carries_state_ || are_in_proportion(usual, twice[key], 2));
      if (!is_repeatable) program_.unrepeatable.insert(output.component);
      if (!is_sum)
        forbid_dividing(link_of(output.component),
                        fmt::format("its output '{}' is not a plain sum over the rays", output.layout.name));
      if (!is_sum || carries_state_) doubtful_.push_back(&output - outputs_.data());
    }
    if (doubtful_.empty()) return;
    Pass double_pass(chain_, true);
    double_pass.trace(sources_);
    double_pass.trace(sources_);
    twice = double_pass.read(outputs_);
    for (const std::size_t index : doubtful_) {
      Output& output = outputs_[index];
      const Reading& usual = readings_[{output.component, output.key}];
      output.is_mean =
          output.layout.kind != MonitorLayout::Kind::kEvents &&
          are_in_proportion(usual, twice[{output.component, output.key}], 1) &&
          std::ranges::any_of(usual.weights, [](double weight) { return std::isnormal(weight); });
    }
  }

  void run_last_sections() {
    Pass pass(chain_, true);
    pass.trace(sources_);
    Image& image = pass.image();
    const compiled::Files::Snapshot files = image.files.save();
    const std::size_t known = outputs_.size();
    try {
      pass.read(outputs_, false, true);
      image.run(compiled::kNoComponent, "SAVE or FINALLY", image.library().finally);
    } catch (const RunError&) {
      return;  // The run itself will report this, once its results are safe.
    }
    for (const Output& output : std::span(outputs_).subspan(known)) {
      program_.unrepeatable.insert(output.component);
      forbid_dividing(link_of(output.component), "it gives its outputs in FINALLY, and not in SAVE");
    }
    const std::optional<int> writer = image.files.writer_since(files);
    if (!writer) return;
    needs_single_rays_ = true;
    program_.unrepeatable.insert(*writer);
    forbid_dividing(link_of(*writer), "a file of its own is written after the last ray");
  }

  Chain& chain_;
  compiled::Program& program_;
  Sources sources_;
  std::set<int> unreached_;
  std::vector<Output> outputs_;
  std::vector<std::size_t> doubtful_;
  Pass::Fates fates_;
  Readings readings_;
  bool carries_state_ = false, needs_single_rays_ = false;
};

}  // namespace

void survey_compiled_code(Chain& chain) {
  Survey(chain).run();
  const std::vector<Range> no_ranges;
  build_kernels(chain, &no_ranges);
  chain.files.add_notes(chain.compiled->data_notes());
}

}  // namespace psim
