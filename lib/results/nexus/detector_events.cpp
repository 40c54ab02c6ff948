// Mantid reads the weights of NXevent_data, and looks for it in the entry. scippnexus gives every event the
// weight 1, and looks in the detector. So the entry gets all rays with their weights, and the detector gets
// events of equal weight, drawn from those rays.
#include <algorithm>
#include <bit>
#include <cmath>

#include "lib/results/nexus/layout.hpp"
#include "lib/results/pixels.hpp"

namespace psim::nexus {
namespace {

struct DetectorHit {
  std::uint32_t pixel;
  float time;  // us
  double weight;
  double uniform;  // This random number follows from the ray, so the order of the rows does not matter.
};

// Gives the list's hits, some at a time. A list without times has NaN for them.
template <class Visit>
void visit_hits(const MonitorLayout& list, const Overview& overview, const EventSpool& events,
                const Visit& visit) {
  const std::size_t pixel_cell = list.cell_named(kPixelColumn).value();
  const std::optional<std::size_t> time_cell = list.cell_named("time");
  const auto ncount = static_cast<double>(overview.points[0].ncount());
  std::vector<DetectorHit> hits;
  events.replay(list.event_list, [&](RowOrigin origin, std::span<const kernel::Cell> rows) {
    hits.clear();
    for (; !rows.empty(); rows = rows.subspan(list.row_cells())) {
      if (!list.pixels->has(rows[pixel_cell].integer)) continue;
      const auto pixel = static_cast<std::uint32_t>(rows[pixel_cell].integer);
      const float time = time_cell ? static_cast<float>(1e6 * rows[*time_cell].real) : NAN;
      const std::uint32_t of_hit = kernel::spread(origin.seed, pixel) ^ std::bit_cast<std::uint32_t>(time);
      hits.push_back({pixel, time, rows[kernel::kEventWeightCell].real / ncount,
                      kernel::spread(rows[kernel::kEventRayCell].integer, of_hit) * 0x1p-32});
    }
    visit(hits);
  });
}

// This fills one NXevent_data group. Mantid takes a lone pulse for an empty bank, so an empty one follows.
class EventDataWriter {
 public:
  EventDataWriter(const hdf5::Group& group, std::size_t count)
      : ids_(group.add_column<std::uint32_t>("event_id", count)),
        times_(group.add_column<float>("event_time_offset", count)) {
    times_.set("units", "us");
    group.add_array<std::int64_t>("event_index", {0, static_cast<std::int64_t>(count)});
    group.add_array<std::int64_t>("event_time_zero", {0, 1'000'000'000})
        .set("units", "ns")
        .set("offset", "1970-01-01T00:00:00Z");
  }

  void add(const std::vector<DetectorHit>& hits, const hdf5::Dataset* weights = nullptr) {
    ids_.write_rows(written_, column<std::uint32_t>(hits, &DetectorHit::pixel));
    times_.write_rows(written_, column<float>(hits, &DetectorHit::time));
    if (weights != nullptr) weights->write_rows(written_, column<float>(hits, &DetectorHit::weight));
    written_ += hits.size();
  }

 private:
  template <class T, class Member>
  static std::vector<T> column(const std::vector<DetectorHit>& hits, Member DetectorHit::*member) {
    std::vector<T> values(hits.size());
    for (std::size_t i = 0; i < hits.size(); ++i) values[i] = static_cast<T>(hits[i].*member);
    return values;
  }

  hdf5::Dataset ids_, times_;
  std::size_t written_ = 0;
};

void write_timed_events(const hdf5::Group& entry, const hdf5::Group& detector, const MonitorLayout& list,
                        const Overview& overview, const EventSpool& events, double heaviest) {
  const auto is_dropped = [&](const DetectorHit& hit) { return hit.uniform * heaviest >= hit.weight; };
  std::size_t all = 0, dropped = 0;
  visit_hits(list, overview, events, [&](const std::vector<DetectorHit>& hits) {
    all += hits.size();
    dropped += std::ranges::count_if(hits, is_dropped);
  });
  const auto add_group = [&](const std::string& name) { return entry.add_group(name, "NXevent_data"); };
  const hdf5::Group weighted = add_named(entry, list.name + "_events", add_group);
  const hdf5::Group drawn = detector.add_group("events", "NXevent_data");
  const hdf5::Dataset weights = weighted.add_column<float>("event_weight", all);
  weights.set("units", list.unit);
  drawn.add_constant_column("event_weight", all - dropped, static_cast<float>(heaviest))
      .set("units", list.unit);
  EventDataWriter weighted_writer(weighted, all), drawn_writer(drawn, all - dropped);
  visit_hits(list, overview, events, [&](std::vector<DetectorHit>& hits) {
    weighted_writer.add(hits, &weights);
    std::erase_if(hits, is_dropped);
    drawn_writer.add(hits);
  });
  const double counting_time = overview.heading.counting_time;
  if (heaviest > 0)
    detector.add("count_time", counting_time > 0 ? counting_time : 1 / heaviest).set("units", "s");
}

void write_pixel_sums(const hdf5::Group& detector, const MonitorLayout& list, const Overview& overview,
                      const EventSpool& events) {
  std::vector<double> sums(list.pixels->size());
  visit_hits(list, overview, events, [&](const std::vector<DetectorHit>& hits) {
    for (const DetectorHit& hit : hits) sums[hit.pixel - list.pixels->first_id] += hit.weight;
  });
  detector.add_array("data", sums).set("units", list.unit);
}

}  // namespace

void write_detector_events(const hdf5::Group& entry, const std::vector<hdf5::Group>& detectors,
                           const std::vector<const MonitorLayout*>& lists, const Overview& overview,
                           const EventSpool& events) {
  double heaviest = 0;  // All detectors share this, so that their counts can be compared.
  for (const MonitorLayout* list : lists) {
    if (!list->cell_named("time")) continue;
    visit_hits(*list, overview, events, [&](const std::vector<DetectorHit>& hits) {
      for (const DetectorHit& hit : hits) heaviest = std::max(heaviest, hit.weight);
    });
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (lists[i]->cell_named("time")) {
      write_timed_events(entry, detectors[i], *lists[i], overview, events, heaviest);
    } else {
      write_pixel_sums(detectors[i], *lists[i], overview, events);
    }
  }
}

}  // namespace psim::nexus
