#include "lib/engine/gpu/source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "lib/base/narrow.hpp"
#include "lib/engine/gpu/data_block.hpp"
#include "lib/engine/gpu/kernel_plan.hpp"
#include "lib/engine/gpu/shared_tallies.hpp"
#include "lib/script/cuda.hpp"

namespace psim::gpu {
namespace {

constexpr std::size_t kConstantMemoryBytes = 60000;  // The maths library's tables share the 64 kB.

std::string scripts_type(const std::set<int>& entries) {
  if (entries == std::set{kernel::kNoScript}) return "OneOf<>";
  std::vector<std::string> types;
  types.reserve(entries.size());
  for (const int entry : entries)
    types.push_back(entry == kernel::kNoScript ? "NoScript" : fmt::format("Script{}", entry));
  return fmt::format("OneOf<{}>", fmt::join(types, ", "));
}

std::string grammar_type(const LinkKind& kind, const Link& first) {
  return fmt::format("Grammar<{}, {}, {}, {}, {}, {}, {}, {}, {}, {}>", scripts_type(kind.whens),
                     scripts_type(kind.extends),
                     scripts_type({first.jump ? entry_of(first.jump->condition) : kernel::kNoScript}),
                     kind.switchable, first.in_group(), first.jump ? first.jump->count_cell : -1,
                     first.field.has_value(), kind.scores, first.aim.has_value(), first.can_pause());
}

kernel::ScriptCall call_of(const std::optional<script::RayScript>& script) {
  return {entry_of(script), script ? script->bindings : 0};
}

template <class T>
kernel::Route<T> route_of(const Link& link) {
  kernel::Route<T> route{.out_of_group = narrow<T>(link.out_of_group),
                         .group_end = link.group_end,
                         .when = call_of(link.when),
                         .extend = call_of(link.extend)};
  if (link.split) route.split = narrow<T>(link.split->rule);
  if (link.aim) route.aim = narrow<T>(*link.aim);
  if (link.jump) {
    route.jump = link.jump->rule;
    route.jump_if = call_of(link.jump->condition);
    route.always_jumps = link.jump->condition && link.jump->condition->constant.value_or(false);
  }
  return route;
}

// The most threads leave each 64 registers, and what spills then usually costs less than fewer warps would.
// But a costly component that may restore the ray holds two rays, and runs up to half as fast again with 80.
// A master of volumes does best with 128.
int most_threads_for(std::span<const Link> links) {
  if (std::ranges::any_of(links, &Link::can_pause)) return kMostThreadsPerBlock / 2;
  constexpr unsigned kHoldsTwoRays = kernel::kCostly | kernel::kRestores;
  const auto holds_two = [](const Link& link) {
    return (link.kernel.traits & kHoldsTwoRays) == kHoldsTwoRays;
  };
  return std::ranges::any_of(links, holds_two) ? kMostThreadsPerBlock * 3 / 4 : kMostThreadsPerBlock;
}

struct KernelText {
  std::string forks;
  std::string fetch = "thread.fetch(data.start[0])";
  std::string steps;
  std::string will_skip = "false";
};

template <class T>
class SourceWriter {
 public:
  SourceWriter(const Job& job, std::size_t shared_bytes)
      : job_(job), chain_(job.chain), shared_bytes_(shared_bytes) {
    for (const kernel::TallyLayout& layout : chain_.plan.tallies)
      places_.push_back({layout, layout.bins + kernel::kExtraSlots});
  }

  ChainSource write() {
    find_spans();
    add_fields();
    std::string kernels;
    for (const KernelSpan& span : source_.spans) kernels += kernel_text(span);
    data_.declare("State<T>", "start", 1);
    data_.append_aligned(narrow<T>(chain_.start));
    places_.emplace_back();  // C++ has no empty arrays.
    data_.declare("TallyPlace", "tallies", places_.size());
    for (const kernel::TallyPlace& place : places_) data_.append_aligned(place);

    source_.text = definitions_text();
    const std::vector<int> entries(script_entries_.begin(), script_entries_.end());
    source_.has_scripts = !entries.empty();
    if (source_.has_scripts) source_.text += script::cuda_source(chain_.scripts, entries);
    source_.stack_bytes = script::cuda_stack_bytes(chain_.scripts, entries);
    source_.text += fmt::format("\nnamespace psim::kernel {{\n\n{}{}{}{}}}\n", shape_text(), scripts_text(),
                                data_text(), kernels);
    source_.data = {data_.symbol(), loop_data_.symbol()};
    source_.options = kNvrtcOptions;
    if (sizeof(T) == sizeof(float))
      source_.options.insert(source_.options.end(), {"--ftz=true", "--prec-div=false", "--prec-sqrt=false"});
    return std::move(source_);
  }

 private:
  // Only the kernels in use are defined. Reading all of kernels/ would take NVRTC longer than compiling a
  // small instrument.
  std::string definitions_text() const {
    std::set<std::string_view> sources;
    for (const Link& link : chain_.links) {
      sources.insert(link.kernel.source);
      if (link.field) sources.insert(link.field->source);
    }
    return fmt::format("#include \"kernels/gpu/thread.hpp\"\n#include \"kernels/script/device.hpp\"\n{}\n",
                       fmt::join(sources, "\n"));
  }

  void add_fields() {
    const auto first = std::find_if(chain_.links.begin(), chain_.links.end(),
                                    [](const Link& link) { return link.field.has_value(); });
    if (first == chain_.links.end()) return;
    field_ = &first->field->template form<T>();
    loop_data_.declare(field_->type, "fields", chain_.links.size());
    for (const Link& link : chain_.links)
      loop_data_.append((link.field ? link.field->form<T>() : *field_).data);
  }

  std::span<const Link> links_of(const KernelSpan& span) const {
    return std::span(chain_.links).subspan(span.begin, span.end - span.begin);
  }

  void find_spans() {
    for (const Section& section : job_.sections) {
      if (section.on_cpu) continue;
      if (!section.sorted && !section.shares_kernel)
        source_.spans.push_back({fmt::format("trace_from_{}", section.begin), section.begin});
      source_.spans.back().end = section.end;
    }
    for (KernelSpan& span : source_.spans) {
      span.first_tally = chain_.tallies_before(span.begin);
      span.end_tally = chain_.tallies_before(span.end);
      const auto places = std::span(places_).subspan(span.first_tally, span.end_tally - span.first_tally);
      span.shared_slots = place_in_shared_memory(places, shared_bytes_);
      span.lists_hits = may_repeat_hits(span);
      span.most_threads = most_threads_for(links_of(span));
    }
  }

  // A split counts whatever its number of copies, so that this number compiles nothing.
  bool may_repeat_hits(const KernelSpan& span) const {
    bool repeats_rays = chain_.has_loops();
    for (int i = 0; i < span.end; ++i) {
      const Link& link = chain_.links[i];
      repeats_rays = repeats_rays || link.split;
      const bool repeats = link.repeats_hits() || std::ranges::any_of(link.tallies, [&](int tally) {
                             return repeats_rays || places_[tally].layout.correlated;
                           });
      if (i >= span.begin && repeats) return true;
    }
    return false;
  }

  // Whether a fused kernel or a funnel's is wanted makes no difference to the text unless there are splits.
  // So --mode auto can change its mind with a parameter, and still find the kernel in the cache.
  bool splits_in_kernel() const { return job_.mode == Mode::kFused; }

  std::string shape_text() const {
    const bool forks = chain_.has_splits() && splits_in_kernel();
    const bool jumps =
        std::ranges::any_of(chain_.links, [](const Link& link) { return link.jump.has_value(); });
    return fmt::format(R"(using T = {};

struct ChainNeeds {{
  using Real = T;
  using Field = {};
  static constexpr int kLinks = {}, kCells = {}, kReachCell = {}, kHistoryCell = {};
  static constexpr bool kGravity = {}, kSpin = {}, kTraffic = {}, kReach = {}, kQueues = {}, kFields = {};
  static constexpr bool kRoulette = {}, kPhotons = {}, kTakesBeam = {};
}};

)",
                       sizeof(T) == sizeof(float) ? "float" : "double",
                       field_ != nullptr ? field_->type : "void", chain_.size(), chain_.cells_per_ray,
                       chain_.reach_cell, chain_.plan.history_cell, chain_.gravity, chain_.has_spin,
                       job_.count_traffic, forks || jumps, !forks, field_ != nullptr, chain_.plays_roulette,
                       chain_.particle == Particle::kXray, job_.beam_cut > 0);
  }

  std::string scripts_text() const {
    std::string text;
    for (const int entry : script_entries_) {
      text += fmt::format(R"(struct Script{0} {{
  static constexpr int kEntry = {0};
  template <class Needs>
  static PSIM_FN bool run(Thread<Needs>& thread, int bindings) {{
    return script_{0}(thread.ray, thread.context.cells, thread.context, thread.context.launch.scripts, bindings);
  }}
}};

)",
                          entry);
    }
    return text;
  }

  std::string data_text() const {
    return data_.definition(data_.size() <= kConstantMemoryBytes ? "__constant__" : "__device__") +
           loop_data_.definition("__device__");
  }

  // Constant memory serves single links best. Its cache is too small for a loop, which runs a third faster
  // from global memory.
  DataBlock& block_for(const LinkKind& kind) { return kind.links.size() > 2 ? loop_data_ : data_; }

  void add_data(const LinkKind& kind) {
    DataBlock& block = block_for(kind);
    const int first = kind.links.front();
    block.declare(fmt::format("Element<T, {}>", chain_.links[first].kernel.template form<T>().type),
                  fmt::format("links_{}", first), kind.links.size());
    for (const int index : kind.links) {
      const Link& link = chain_.links[index];
      block.append_aligned(kernel::Stage<T>{narrow<T>(link.onward), link.gravity.as<T>(),
                                            static_cast<T>(link.roulette_weight), !link.switched_off()});
      block.append(link.kernel.form<T>().data);
      for (const script::RayScript* script : link.scripts()) script_entries_.insert(script->entry);
    }
    if (!kind.needs_route) return;
    block.declare("Route<T>", fmt::format("routes_{}", first), kind.links.size());
    for (const int index : kind.links) block.append_aligned(route_of<T>(chain_.links[index]));
  }

  // Writes the address of a kind's routes, from that element on.
  std::string routes_text(const LinkKind& kind, const std::string& element) {
    if (!kind.needs_route) return "nullptr";
    return fmt::format("({}.routes_{} + {})", block_for(kind).name(), kind.links.front(), element);
  }

  // Writes the call for the kind's only run, or else for the `run` of a table.
  std::string pass_text(const LinkKind& kind) {
    const int first = kind.links.front();
    const std::string element = kind.runs > 1 ? "run.element" : "0";
    return fmt::format(
        "thread.pass<{}, {}>({}, {}.links_{} + {}, {});", grammar_type(kind, chain_.links[first]),
        kind.links.size() > 1,
        kind.runs > 1 ? "run.begin, run.end" : fmt::format("{}, {}", first, kind.links.back() + 1),
        block_for(kind).name(), first, element, routes_text(kind, element));
  }

  std::string table_text(const KernelPlan& plan, std::span<const kernel::LinkRun> runs) {
    const std::string name = fmt::format("runs_{}", runs.front().begin);
    data_.declare("LinkRun", name, runs.size());
    std::set<int> kinds;
    for (const kernel::LinkRun& run : runs) {
      data_.append_aligned(run);
      kinds.insert(run.kind);
    }
    // Legs start anywhere, so each link, and the end, lists the run to begin with.
    std::vector<int> first_runs;
    for (int i = 0; i < std::ssize(runs); ++i) first_runs.resize(runs[i].end - runs.front().begin, i);
    first_runs.push_back(static_cast<int>(runs.size()));
    data_.declare("int", "first_" + name, first_runs.size());
    data_.append_aligned(first_runs.front());
    data_.append(std::as_bytes(std::span(first_runs).subspan(1)));
    std::string cases;
    for (const int kind : kinds)
      cases += fmt::format("          case {}: {} break;\n", kind, pass_text(plan.kinds[kind]));
    return fmt::format(R"(#pragma unroll 1
      for (int i = data.first_{0}[::min(::max(thread.leg_begin() - {1}, 0), {2})]; i < {3}; ++i) {{
        const LinkRun run = data.{0}[i];
        if (!thread.may_reach(run.begin)) break;
        switch (run.kind) {{
{4}        }}
      }}
)",
                       name, runs.front().begin, first_runs.size() - 1, runs.size(), cases);
  }

  // Between the first and the last run that shares its code, a table says which comes next.
  std::string steps_text(const KernelPlan& plan) {
    const auto& runs = plan.runs;
    const auto is_shared = [&](const kernel::LinkRun& run) { return plan.kinds[run.kind].runs > 1; };
    std::string steps;
    for (auto run = runs.begin(); run != runs.end();) {
      if (is_shared(*run)) {
        const auto end = std::find_if(runs.rbegin(), runs.rend(), is_shared).base();
        steps += table_text(plan, {std::exchange(run, end), end});
      } else {
        steps += fmt::format("      {}\n", pass_text(plan.kinds[run++->kind]));
      }
    }
    return steps;
  }

  // Adds a stretch of links, of which only the first may split.
  void add_stretch(int begin, int end, KernelText& text) {
    const KernelPlan plan = plan_kernel(chain_, begin, end);
    for (const LinkKind& kind : plan.kinds) add_data(kind);
    const std::string split = routes_text(plan.kinds.front(), "0") + "->split";
    if (chain_.links[begin].split && splits_in_kernel()) {
      text.forks += fmt::format("  Fork<Needs> fork_{};\n", begin);
      text.fetch = fmt::format("thread.fetch_copy(fork_{}, {}) || {}", begin, split, text.fetch);
      text.steps += fmt::format("      thread.fork({0}, fork_{0}, {1});\n", begin, split);
    } else if (chain_.links[begin].split) {
      text.fetch = fmt::format("thread.fetch(data.start[0], &{}, {})", split, begin);
    }
    text.steps += steps_text(plan);
    for (const kernel::LinkRun& run : plan.runs) {
      const Link& head = chain_.links[run.begin];
      if (!head.can_be_sorted()) continue;
      text.will_skip +=
          fmt::format(" || thread.would_skip<Script{}>({}, {}, {})", head.when->entry, run.begin, run.end,
                      routes_text(plan.kinds[run.kind], std::to_string(run.element)));
    }
  }

  // Says what this one kernel needs. That holds wherever the rays are sorted.
  std::string needs_text(const KernelSpan& span) const {
    const bool takes_queue =
        span.begin > 0 || chain_.has_loops() || job_.beam_cut > 0 ||
        std::ranges::any_of(std::span(chain_.links).first(span.end), &Link::can_be_sorted);
    return fmt::format(R"(struct NeedsFrom{} : ChainNeeds {{
  static constexpr bool kCorrelated = {}, kStartsRays = {}, kTakesQueue = kQueues && {};
  static constexpr bool kPauses = kQueues && {};
}};

)",
                       span.begin, span.lists_hits, span.begin == 0, takes_queue,
                       std::ranges::any_of(links_of(span), &Link::can_pause));
  }

  std::string kernel_text(const KernelSpan& span) {
    KernelText text;
    bool loops = false;
    for (int begin = span.begin, end = begin + 1; end <= span.end; ++end) {
      loops = loops || chain_.links[end - 1].jumps_back();
      if (end == span.end || chain_.links[end].split) add_stretch(std::exchange(begin, end), end, text);
    }
    return needs_text(span) +
           fmt::format(
               R"(extern "C" __global__ void __launch_bounds__({}, 1) {}(const __grid_constant__ Launch launch) {{
  using Needs = NeedsFrom{};
  Thread<Needs> thread(launch, data.tallies, {});
{}  while (thread.start_leg([&] {{ return {}; }})) {{
    do {{
{}    }} while ({});
    thread.retire({});
  }}
  thread.close();
}}

)",
               span.most_threads, span.name, span.begin, field_ != nullptr ? "loop_data.fields" : "nullptr",
               text.forks, text.fetch, text.steps, loops ? "thread.goes_round()" : "false", text.will_skip);
  }

  const Job& job_;
  const Chain& chain_;
  std::size_t shared_bytes_;
  ChainSource source_;
  DataBlock data_{"data"}, loop_data_{"loop_data"};
  std::vector<kernel::TallyPlace> places_;
  std::set<int> script_entries_;
  const KernelForm<T>* field_ = nullptr;  // The fields of all links have the type of this one.
};

}  // namespace

ChainSource write_source(const Job& job, std::size_t shared_bytes) {
  return job.precision == Precision::kDouble ? SourceWriter<double>(job, shared_bytes).write()
                                             : SourceWriter<float>(job, shared_bytes).write();
}

}  // namespace psim::gpu
