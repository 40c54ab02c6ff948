#include "lib/chain/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace psim {
namespace {

// These are a GPU's costs for each ray, in units of a slit's. They were measured on an H200, where that is 7
// ps.
constexpr double kGuideCost = 3;  // A monitor costs the same.
constexpr double kSampleCost = 10;
constexpr double kQueueCost = 40;
constexpr double kRefillCost = 1;
constexpr double kWarp = 32;
constexpr double kLeastGain = 0.02;  // A cut that saves a smaller share is within the error of the model.

// This finds the cheapest places to regroup rays within one fixed section. A warp pays for a component if any
// of its rays uses it.
class CutSearch {
 public:
  CutSearch(const Chain& chain, const std::vector<Traffic>& traffic, const Section& whole, bool may_sort,
            double least_gain = kLeastGain)
      : chain_(chain), traffic_(traffic), whole_(whole), may_sort_(may_sort), least_gain_(least_gain) {}

  std::vector<Section> best(const std::vector<bool>& in_loop) const {
    const std::vector<Place> places = candidates(in_loop);
    // For each place, these hold the least cost from there to the end, and the next place to regroup at.
    std::vector<double> least(places.size(), 0);
    std::vector<std::size_t> next(places.size());
    const double whole_cost = cost(places.front(), whole_.end);
    for (std::size_t from = places.size() - 1; from-- > 0;) {
      least[from] = std::numeric_limits<double>::infinity();
      for (std::size_t to = from + 1; to < places.size(); ++to) {
        const auto [link, sorts] = places[to];
        if (link == places[from].link) continue;
        double total = cost(places[from], link) + least[to];
        if (link < whole_.end) {
          total += least_gain_ * whole_cost +
                   (sorts ? kQueueCost * passing(link) : kRefillCost * passing(places[from].link));
        }
        if (total <= least[from]) std::tie(least[from], next[from]) = std::pair(total, to);
      }
    }
    std::vector<Section> sections = {whole_};
    for (std::size_t at = next[0]; at + 1 < places.size(); at = next[at]) {
      if (places[at].sorts) {
        sections.back().end = places[at].link;
        sections.push_back(sorted_section_from(places[at].link));
      } else {
        sections.back().refills.push_back(places[at].link);
      }
    }
    return sections;
  }

 private:
  struct Place {
    int link;
    bool sorts;  // Rays are sorted here, at a cut. Otherwise the place is a refill.
  };

  double entering(int link) const { return static_cast<double>(traffic_[link].entered); }
  double using_it(int link) const { return entering(link) - static_cast<double>(traffic_[link].skipped); }

  // Counts the rays that enter the link, and those that are on their way past its group.
  double passing(int link) const {
    const Link& here = chain_.links[link];
    return here.in_group() && here.group_end < chain_.size()
               ? std::max(entering(link), entering(here.group_end))
               : entering(link);
  }

  bool asks_the_same(int link, int as) const {
    return chain_.links[link].asks_each_ray() &&
           chain_.links[link].when->entry == chain_.links[as].when->entry;
  }

  // Returns the section's ends, and between them the places where rays have died or part ways.
  std::vector<Place> candidates(const std::vector<bool>& in_loop) const {
    constexpr std::size_t kMostPlaces = 64;
    std::vector<Place> places = {{whole_.begin, false}};
    for (int i = whole_.begin + 1; i < whole_.end && places.size() < kMostPlaces; ++i) {
      if ((in_loop[i - 1] && in_loop[i]) || entering(i) == 0) continue;
      if (passing(i) < 0.9 * passing(places.back().link)) places.push_back({i, false});
      if (may_sort_ && chain_.links[i].can_be_sorted()) places.push_back({i, true});
    }
    places.push_back({whole_.end, false});
    return places;
  }

  double cost(const Place& from, int end) const {
    const double threads = passing(from.link);
    double sum = 0;
    for (int i = from.link; i < end && threads > 0; ++i) {
      const double share = using_it(i) / threads;
      const bool packed = share >= 1 || (from.sorts && asks_the_same(i, from.link));
      sum += cost_of(chain_.links[i]) * threads * (packed ? share : 1 - std::pow(1 - share, kWarp));
    }
    return sum;
  }

  Section sorted_section_from(int begin) const {
    return {.begin = begin,
            .end = whole_.end,
            .sorted = true,
            .reason = fmt::format("sorted by `when`, which holds for {:.3g} %",
                                  100 * using_it(begin) / entering(begin))};
  }

  const Chain& chain_;
  const std::vector<Traffic>& traffic_;
  const Section& whole_;
  bool may_sort_;
  double least_gain_;
};

// Rays pause only in a section's last leg, so that must start at the last link where they can.
void make_way_for_pauses(const Chain& chain, const std::vector<bool>& in_loop, Section& section) {
  for (int link = section.end - 1; link >= section.begin; --link) {
    if (!chain.links[link].can_pause() || in_loop[link]) continue;
    for (std::vector<int>* refills : {&section.refills, &section.more_refills}) {
      std::erase_if(*refills, [&](int place) { return place >= link; });
      refills->push_back(link);
    }
    return;
  }
}

std::vector<Section> best_cuts(const Chain& chain, const std::vector<Traffic>& traffic, const Section& whole,
                               bool may_sort) {
  const std::vector<bool> in_loop = chain.links_in_loops();
  std::vector<Section> sections = CutSearch(chain, traffic, whole, may_sort).best(in_loop);
  for (Section& section : sections) {
    const Section bare{.begin = section.begin, .end = section.end};
    section.more_refills =
        CutSearch(chain, traffic, bare, false, kLeastGain / 10).best(in_loop).front().refills;
    make_way_for_pauses(chain, in_loop, section);
  }
  return sections;
}

std::vector<Section> fixed_sections(const Chain& chain) {
  // Arms ahead of a source on the CPU stay with it, which spares the rays a trip to the GPU and back.
  const auto is_idle = [](const Link& link) { return link.is_inert() && !link.split && !link.jump; };
  const auto head = std::ranges::find_if_not(chain.links, is_idle);
  const bool starts_on_cpu = head != chain.links.end() && !head->cpu_reason.empty();
  std::vector<Section> sections;
  for (int i = starts_on_cpu ? static_cast<int>(head - chain.links.begin()) : 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    const std::string& name = chain.instances[i].name;
    const bool on_cpu = !link.cpu_reason.empty();
    const bool was_on_cpu = !sections.empty() && sections.back().on_cpu;
    std::string reason;
    if (on_cpu != was_on_cpu) {
      reason =
          on_cpu ? fmt::format("'{}' runs on the CPU: {}", name, link.cpu_reason) : "the CPU components end";
    } else if (link.split) {
      reason = fmt::format("'{}' splits each ray into {:.4g}", name, link.split->copies);
    }
    if (i == 0 || !reason.empty()) sections.push_back({.begin = i, .on_cpu = on_cpu, .reason = reason});
    sections.back().end = i + 1;
  }
  sections.front().begin = 0;
  return sections;
}

}  // namespace

double cost_of(const Link& link) {
  if (link.is_inert() || link.switched_off()) return 0;
  const unsigned traits = link.kernel.traits;
  if ((traits & kernel::kMasked) == 0 || (traits & kernel::kCostly) != 0) return kSampleCost;
  return (traits & kernel::kBounces) != 0 || !link.tallies.empty() ? kGuideCost : 1;
}

std::vector<Section> one_section(const Chain& chain) { return {{.begin = 0, .end = chain.size()}}; }

// Rays that pause need a refill before their link, even where a section starts with it.
std::vector<Section> cut_for_beam(const Chain& chain, std::vector<Section> sections, int link) {
  const auto head =
      std::ranges::find_if(sections, [&](const Section& section) { return section.end > link; });
  if (head->begin == link) return sections;
  Section tail = *head;
  head->end = tail.begin = link;
  tail.sorted = false;
  tail.shares_kernel = true;
  const int first_refill = chain.links[link].can_pause() ? link : link + 1;
  for (const auto refills : {&Section::refills, &Section::more_refills}) {
    std::erase_if((*head).*refills, [&](int place) { return place >= link; });
    std::erase_if(tail.*refills, [&](int place) { return place < first_refill; });
  }
  sections.insert(head + 1, tail);
  return sections;
}

// A thread that goes through a split's copies itself cannot swap its ray.
std::vector<Section> fused_sections(const Chain& chain, const std::vector<Traffic>& traffic) {
  const std::vector<Section> whole = one_section(chain);
  return chain.has_splits() ? whole : best_cuts(chain, traffic, whole[0], false);
}

std::vector<Section> funnel_sections(const Chain& chain, const std::vector<Traffic>& traffic) {
  std::vector<Section> sections;
  for (const Section& whole : fixed_sections(chain)) {
    const std::vector<Section> parts =
        whole.on_cpu ? std::vector{whole} : best_cuts(chain, traffic, whole, true);
    sections.insert(sections.end(), parts.begin(), parts.end());
  }
  return sections;
}

}  // namespace psim
