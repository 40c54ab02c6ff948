#include "lib/gpu/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "lib/components/narrow.hpp"
#include "lib/gpu/data_block.hpp"
#include "lib/gpu/needed_headers.hpp"
#include "lib/gpu/shared_tallies.hpp"
#include "lib/script/cuda.hpp"

namespace psim::gpu {
namespace {

constexpr std::size_t kConstantMemoryBytes = 60000;  // of 64 kB; the maths library has tables there too

std::string script_type(const std::optional<script::RayScript>& script) {
  return script && !script->constant ? fmt::format("Script{}", script->entry) : "NoScript";
}

std::string grammar_type(const Link& link) {
  return fmt::format("Grammar<{}, {}, {}, {}, {}, {}, {}>", script_type(link.when), script_type(link.extend),
                     link.jump ? script_type(link.jump->condition) : "NoScript",
                     link.when && link.when->constant, link.in_group(),
                     link.jump ? link.jump->count_cell : -1, link.field_site.has_value());
}

bool needs_route(const Link& link) {
  return link.asks_each_ray() || link.extend || link.jump || link.split || link.in_group() || link.field_site;
}

template <class T>
kernel::Route<T> route_of(const Link& link) {
  kernel::Route<T> route{.out_of_group = narrow<T>(link.out_of_group), .group_end = link.group_end};
  if (link.split) route.split = narrow<T>(link.split->rule);
  if (link.field_site) route.field_site = narrow<T>(*link.field_site);
  if (link.when) route.when_bindings = link.when->bindings;
  if (link.extend) route.extend_bindings = link.extend->bindings;
  if (link.jump) route.jump = link.jump->rule;
  if (link.jump && link.jump->condition) {
    route.jump_bindings = link.jump->condition->bindings;
    route.always_jumps = link.jump->condition->constant.value_or(false);
  }
  return route;
}

template <class T>
class SourceWriter {
 public:
  explicit SourceWriter(const Job& job) : job_(job), chain_(job.chain) {
    for (const kernel::TallyLayout& layout : chain_.plan.tallies) places_.push_back({layout});
  }

  ChainSource write() {
    find_spans();
    std::string kernels;
    for (const KernelSpan& span : source_.spans) kernels += kernel_text(span);
    data_.declare("State<T>", "start", 1);
    data_.append_aligned(narrow<T>(chain_.start));
    places_.emplace_back();  // C++ has no empty arrays
    data_.declare("TallyPlace", "tallies", places_.size());
    for (const kernel::TallyPlace& place : places_) data_.append_aligned(place);

    for (const std::string_view path : headers_for(chain_))
      source_.text += fmt::format("#include \"{}\"\n", path);
    const std::vector<int> entries(script_entries_.begin(), script_entries_.end());
    source_.has_scripts = !entries.empty();
    if (source_.has_scripts) source_.text += script::cuda_source(chain_.scripts, entries);
    source_.stack_bytes = script::cuda_stack_bytes(chain_.scripts, entries);
    source_.text += fmt::format("\nnamespace psim::kernel {{\n\n{}{}{}{}}}\n", shape_text(), scripts_text(),
                                data_text(), kernels);
    source_.data = {data_.symbol(), loop_data_.symbol()};
    source_.options = {"--std=c++20", "--device-as-default-execution-space"};
    if (sizeof(T) == sizeof(float))
      source_.options.insert(source_.options.end(), {"--ftz=true", "--prec-div=false", "--prec-sqrt=false"});
    return std::move(source_);
  }

 private:
  void find_spans() {
    for (const Section& section : job_.sections) {
      if (section.on_cpu) continue;
      if (section.fixed)
        source_.spans.push_back({fmt::format("trace_from_{}", section.begin), section.begin});
      source_.spans.back().end = section.end;
    }
    for (KernelSpan& span : source_.spans) {
      for (int i = 0; i < span.end; ++i) {
        const auto count = static_cast<int>(chain_.links[i].tallies.size());
        span.end_tally += count;
        span.first_tally += i < span.begin ? count : 0;
      }
      span.shared_slots = place_in_shared_memory(
          std::span(places_).subspan(span.first_tally, span.end_tally - span.first_tally));
    }
  }

  // Whether a fused kernel or a funnel's is wanted makes no difference to the text unless there are splits.
  // So --mode auto can change its mind with a parameter, and still find the kernel in the cache.
  bool splits_in_kernel() const { return job_.mode == Mode::kFused; }

  bool any_link(bool (*holds)(const Link&)) const {
    return std::any_of(chain_.links.begin(), chain_.links.end(), holds);
  }

  std::string shape_text() const {
    const bool has_splits = any_link([](const Link& link) { return link.split.has_value(); });
    const bool has_loops = any_link([](const Link& link) { return link.jumps_back(); });
    const bool has_fields = any_link([](const Link& link) { return link.field_site.has_value(); });
    return fmt::format(R"(using T = {};

struct Needs {{
  using Real = T;
  static constexpr int kLinks = {}, kCells = {}, kReachCell = {};
  static constexpr bool kGravity = {}, kSpin = {}, kTraffic = {}, kCorrelated = {}, kQueues = {}, kFields = {};
}};

)",
                       sizeof(T) == sizeof(float) ? "float" : "double", chain_.size(), chain_.cells_per_ray,
                       chain_.reach_cell, chain_.gravity, chain_.has_spin, job_.count_traffic,
                       has_splits || has_loops, !(has_splits && splits_in_kernel()), has_fields);
  }

  std::string scripts_text() const {
    std::string text;
    for (const int entry : script_entries_) {
      text += fmt::format(R"(struct Script{0} {{
  static constexpr bool kExists = true;
  static PSIM_FN bool run(Walker<Needs>& walker, int bindings) {{
    return script_{0}(walker.ray, walker.context.cells, walker.context, walker.context.launch.scripts, bindings);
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
  DataBlock& block_for(int begin, int end) { return end - begin > 2 ? loop_data_ : data_; }

  // Links that differ only in values make a loop.
  int end_of_run(int first, int limit) const {
    const Link& head = chain_.links[first];
    const auto is_alike = [&](const Link& link) {
      return link.kernel.form<T>().type == head.kernel.form<T>().type &&
             grammar_type(link) == grammar_type(head) && !link.split;
    };
    int end = first + 1;
    while (end < limit && is_alike(chain_.links[end])) ++end;
    return end;
  }

  void add_data(int begin, int end) {
    const auto run = std::span(chain_.links).subspan(begin, end - begin);
    DataBlock& block = block_for(begin, end);
    block.declare(fmt::format("Element<T, {}>", run[0].kernel.template form<T>().type),
                  fmt::format("links_{}", begin), run.size());
    for (const Link& link : run) {
      block.append_aligned(
          kernel::Stage<T>{narrow<T>(link.onward), link.gravity.as<T>(), !link.switched_off()});
      block.append(link.kernel.form<T>().data);
      for (const script::RayScript* script : link.scripts()) script_entries_.insert(script->entry);
    }
    if (!needs_route(run[0])) return;
    block.declare("Route<T>", fmt::format("routes_{}", begin), run.size());
    for (const Link& link : run) block.append_aligned(route_of<T>(link));
  }

  std::string kernel_text(const KernelSpan& span) {
    std::string forks;
    std::string fetch = "walker.fetch(data.start[0])";
    std::string steps;
    std::string will_skip = "false";
    bool loops = false;
    for (int begin = span.begin, end = 0; begin < span.end; begin = end) {
      end = end_of_run(begin, span.end);
      add_data(begin, end);
      const Link& head = chain_.links[begin];
      const std::string& block = block_for(begin, end).name();
      const std::string routes = needs_route(head) ? fmt::format("{}.routes_{}", block, begin) : "nullptr";
      loops = loops || head.jumps_back();
      if (head.split && splits_in_kernel()) {
        forks += fmt::format("  Fork<Needs> fork_{};\n", begin);
        fetch = fmt::format("walker.fetch_copy(fork_{}, {}->split) || {}", begin, routes, fetch);
        steps += fmt::format("      walker.fork({0}, fork_{0}, {1}->split);\n", begin, routes);
      } else if (head.split) {
        fetch = fmt::format("walker.fetch(data.start[0], &{}->split, {})", routes, begin);
      }
      if (head.can_be_sorted()) {
        will_skip +=
            fmt::format(" || walker.would_skip<{}>({}, {}, {})", script_type(head.when), begin, end, routes);
      }
      steps += fmt::format("      walker.pass<{0}>({1}, {2}.links_{1}, {3});\n", grammar_type(head), begin,
                           block, routes);
    }
    return fmt::format(R"(extern "C" __global__ void {}(const __grid_constant__ Launch launch) {{
  Walker<Needs> walker(launch, data.tallies);
{}  while (any_lane({})) {{
    do {{
{}    }} while ({});
    walker.retire({});
  }}
  walker.close();
}}

)",
                       span.name, forks, fetch, steps, loops ? "any_lane(walker.goes_round())" : "false",
                       will_skip);
  }

  const Job& job_;
  const Chain& chain_;
  ChainSource source_;
  DataBlock data_{"data"}, loop_data_{"loop_data"};
  std::vector<kernel::TallyPlace> places_;
  std::set<int> script_entries_;
};

}  // namespace

ChainSource write_source(const Job& job) {
  return job.precision == Precision::kDouble ? SourceWriter<double>(job).write()
                                             : SourceWriter<float>(job).write();
}

}  // namespace psim::gpu
