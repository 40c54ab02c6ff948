#include "lib/cli/page_options.hpp"

#include <algorithm>

namespace psim {
namespace {

// A browser reads no text of more than 512 MB, and a bin takes 32 bytes.
constexpr std::uint64_t kMostBinsOnPage = 10'000'000;
constexpr std::uint64_t kMostRaysOnPage = 2000;

// One of `psim run`'s, perhaps with another explanation.
Option borrowed(std::string_view name, std::string_view help = {}) {
  const Options& all = instrument_options();
  Option option =
      *std::find_if(all.begin(), all.end(), [&](const Option& each) { return each.name == name; });
  if (!help.empty()) option.help = help;
  return option;
}

}  // namespace

Options plot_options() {
  return {
      borrowed("output", "The .html file to write"),
      borrowed("force"),
      {"monitor", "NAME", "Show only this monitor; may be repeated",
       [](const OptionValue& v, Request& r) { r.page.monitors.push_back(v.text); }, 0, "", true},
      {"max-bins", "N", "Beyond so many bins on the page, merge bins and thin sweeps (default 1e6)",
       [](const OptionValue& v, Request& r) { r.page.most_bins = v.whole_number(1, kMostBinsOnPage); }},
  };
}

Options view_options() {
  return {
      borrowed("output", "The .html file to write"),
      borrowed("force"),
      {"rays", "N", "Rays to draw that reach the end; half as many that are lost come too (default 40)",
       [](const OptionValue& v, Request& r) { r.page.rays = v.whole_number(0, kMostRaysOnPage); }},
      borrowed("ncount", "The most source rays to trace in search of those (default 1e7)"),
      borrowed("max-time", "The longest time to search (default 10s)"),
      borrowed("seed"),
      borrowed("gravity"),
      borrowed("data-path"),
  };
}

}  // namespace psim
