#include "lib/results/nexus/bin_writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "lib/results/deflate.hpp"
#include "lib/results/nexus/units.hpp"

namespace psim::nexus {
namespace {

constexpr std::array kEstimateNames{"intensity", "intensity_errors", "rays"};

// Calls `visit` with each of the monitor's arrays in turn. They have `size` values, and zeros after the bins.
template <class Visit>
void for_each_array(const MonitorResult& monitor, std::span<const Sums> bins, std::size_t size,
                    const Visit& visit) {
  std::vector<double> values(size);
  for (const Accumulator& sum : accumulators_of(monitor.layout.kind)) {
    for (std::size_t i = 0; i < bins.size(); ++i) values[i] = bins[i].*sum.member;
    visit(values);
  }
  if (monitor.layout.kind == MonitorLayout::Kind::kEvents) return;
  std::vector<double> errors(size);
  std::vector<std::int64_t> rays(size);
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Estimate estimate = bins[i].rays > 0 ? monitor.estimate(bins[i]) : Estimate{};
    values[i] = estimate.value;
    errors[i] = estimate.error;
    rays[i] = static_cast<std::int64_t>(bins[i].rays);
  }
  visit(values);
  visit(errors);
  visit(rays);
}

template <class T>
std::string_view bytes_in(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Only zeros compress well, and a sample of the bytes shows how many there are.
std::string deflated_chunk(std::string_view bytes, double least_zeros) {
  constexpr std::size_t kStride = 61;
  if (bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0) return "";
  std::size_t zeros = 0;
  for (std::size_t i = 0; i < bytes.size(); i += kStride) zeros += bytes[i] == 0 ? kStride : 0;
  return deflated(bytes, DeflateFormat::kZlib, zeros >= least_zeros * bytes.size());
}

}  // namespace

std::span<const Accumulator> accumulators_of(MonitorLayout::Kind kind) {
  static constexpr std::array<Accumulator, 5> kAll{{{"sum_w", &Sums::w},
                                                    {"sum_w2", &Sums::w2},
                                                    {"sum_a", &Sums::a},
                                                    {"sum_a2", &Sums::a2},
                                                    {"sum_aw", &Sums::aw}}};
  return std::span(kAll).first(MonitorLayout::has_two_sums(kind) ? kAll.size() : 2);
}

BinWriter::BinWriter(const hdf5::Group& file, const Overview& overview, EarlyFlush& flush, bool is_hurried)
    : points_(overview.sweep.shape()),
      is_written_(overview.points.size()),
      flush_(flush),
      least_zeros_(is_hurried ? 0.9 : 0.25),
      chunks_([this](const Chunks& chunks) { store(chunks); }) {
  constexpr std::size_t kLeastCompressed = 1 << 12, kBinsInChunk = 1 << 15;
  for (const MonitorResult& monitor : overview.heading.monitors) {
    const MonitorLayout& layout = monitor.layout;
    hdf5::Shape shape;
    for (const AxisLayout& axis : layout.axes) shape.push_back(axis.bins);
    Arrays& arrays = monitors_.emplace_back();
    std::size_t rows = 0;
    if (layout.bin_count() >= kLeastCompressed) {
      arrays.bins_in_row = layout.bin_count() / shape[0];
      // The chunks are made equal, since the last one is stored whole.
      const std::size_t chunks = (layout.bin_count() + kBinsInChunk - 1) / kBinsInChunk;
      rows = (shape[0] + chunks - 1) / chunks;
      arrays.bins_in_chunk = rows * arrays.bins_in_row;
    }
    const auto add = [&](auto unwritten) -> const hdf5::Dataset& {
      return arrays.datasets.emplace_back(file.add_blocks("", points_, shape, unwritten, rows));
    };
    arrays.accumulators = accumulators_of(layout.kind).size();
    for (std::size_t i = 0; i < arrays.accumulators; ++i) add(0.0);
    if (layout.kind == MonitorLayout::Kind::kEvents) continue;
    for (int i = 0; i < 2; ++i) add(double{NAN}).set("units", nexus_unit(layout.unit));
    add(std::int64_t{0}).set("units", "counts");
  }
}

void BinWriter::write(std::size_t point, const std::shared_ptr<const RunResult>& result) {
  for (std::size_t i = 0; i < monitors_.size(); ++i) {
    const MonitorResult& monitor = result->monitors[i];
    const std::size_t size = monitors_[i].bins_in_chunk;
    if (size == 0) {
      auto dataset = monitors_[i].datasets.begin();
      for_each_array(monitor, monitor.bins, monitor.bins.size(), [&](const auto& values) {
        // Where the block is a chunk, writing it as such takes a quarter of the time.
        if (points_.empty() || values.size() == 1) return (dataset++)->write_block(points_, point, values);
        (dataset++)->write_chunk(points_, point, 0, bytes_in(values));
      });
      continue;
    }
    for (std::size_t first = 0; first < monitor.bins.size(); first += size) {
      const auto bins = std::span(monitor.bins).subspan(first, std::min(size, monitor.bins.size() - first));
      const MonitorResult of_its_kind{
          .layout = {.kind = monitor.layout.kind}, .ncount = monitor.ncount, .replayed = monitor.replayed};
      Chunks chunks{point, i, first / monitors_[i].bins_in_row};
      chunks_.add([this, result, of_its_kind, bins, size, chunks]() mutable {
        for_each_array(of_its_kind, bins, size, [&](const auto& values) {
          chunks.deflated.push_back(deflated_chunk(bytes_in(values), least_zeros_));
        });
        return std::move(chunks);
      });
    }
  }
  is_written_[point] = true;
}

void BinWriter::store(const Chunks& chunks) {
  Arrays& arrays = monitors_[chunks.monitor];
  for (std::size_t i = 0; i < chunks.deflated.size(); ++i) {
    const bool is_empty = chunks.deflated[i].empty();
    if (is_empty && arrays.empty_chunk.empty())
      arrays.empty_chunk =
          deflated(std::string(arrays.bins_in_chunk * sizeof(double), '\0'), DeflateFormat::kZlib);
    const std::string& bytes = is_empty ? arrays.empty_chunk : chunks.deflated[i];
    arrays.datasets[i].write_chunk(points_, chunks.point, chunks.row, bytes);
    flush_.note_written(bytes.size());
  }
}

void BinWriter::add_links(std::size_t monitor, const hdf5::Group& data, const hdf5::Group& sums) const {
  const Arrays& arrays = monitors_[monitor];
  for (std::size_t i = 0; i < arrays.datasets.size(); ++i) {
    if (i < arrays.accumulators) {
      sums.add_link(accumulators_of(MonitorLayout::Kind::kMean)[i].name, arrays.datasets[i]);
    } else {
      data.add_link(kEstimateNames.at(i - arrays.accumulators), arrays.datasets[i]);
    }
  }
}

}  // namespace psim::nexus
