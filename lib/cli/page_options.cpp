#include "lib/cli/page_options.hpp"

namespace psim {
namespace {

// A browser reads no text of more than 512 MB, and a bin takes 32 bytes.
constexpr std::uint64_t kMostBinsOnPage = 10'000'000;
constexpr std::uint64_t kMostRaysOnPage = 2000;

}  // namespace

Options plot_options() {
  return {
      run_option("output", "The .html file to write"),
      run_option("force"),
      {"monitor", "NAME", "Show only this monitor; may be repeated",
       [](const OptionValue& v, Request& r) { r.page.monitors.push_back(v.text); }, 0, "", true},
      {"max-bins", "N", "Beyond so many bins on the page, merge bins and thin sweeps (default 1e6)",
       [](const OptionValue& v, Request& r) { r.page.most_bins = v.whole_number(1, kMostBinsOnPage); }},
  };
}

Options view_options() {
  return {
      run_option("output", "The .html file to write"),
      run_option("force"),
      {"rays", "N", "Rays to draw that reach the goal; half as many that are lost come too (default 40)",
       [](const OptionValue& v, Request& r) { r.page.rays = v.whole_number(0, kMostRaysOnPage); }},
      {"goal", "NAME", "The component that those rays reach (default: the last monitor with a surface)",
       [](const OptionValue& v, Request& r) { r.page.goal = v.path(); }},
      run_option("ncount", "The most source rays to trace in search of those (default 1e7)"),
      run_option("max-time", "The longest time to search (default 10s)"),
      run_option("seed"),
      run_option("gravity"),
      run_option("data-path"),
      run_option("include"),
      run_option("use-comp"),
      run_option("scripts-only"),
  };
}

}  // namespace psim
