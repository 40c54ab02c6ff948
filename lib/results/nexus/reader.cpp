#include "lib/results/nexus/reader.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/base/read_file.hpp"
#include "lib/results/nexus/layout.hpp"
#include "lib/results/nexus/particle_files.hpp"

namespace psim {
namespace {

template <class Read>
auto reading(const std::string& path, const Read& read) {
  try {
    return read();
  } catch (const hdf5::Error& error) {
    throw InputError(
        {path},
        fmt::format(
            "this is not a NeXus file from psim, or it is damaged ({}). Name another, or copy it again.",
            error.what()));
  }
}

void require_known_layout(const hdf5::File& file, const std::string& path) {
  if (file.text_attribute("creator") != "psim")
    throw InputError({path}, "psim did not write this HDF5 file; give the .nxs file of a psim run");
  const auto version = file.scalar<std::int64_t>("entry/provenance/run/layout_version");
  if (version < nexus::kFirstReleasedLayout)
    throw InputError({path},
                     fmt::format("no release of psim wrote layout version {}. Repeat the run.", version));
  if (version > nexus::kLayoutVersion) {
    throw InputError(
        {path}, fmt::format("this file has layout version {}, and psim {} reads up to {}; use a newer psim",
                            version, PSIM_VERSION, nexus::kLayoutVersion));
  }
}

}  // namespace

ResultFile::ResultFile(std::string path) : path_(std::move(path)) {
  if (access(path_.c_str(), R_OK) != 0) {
    const char* reason = std::strerror(errno);
    throw InputError({path_}, fmt::format("cannot read this file: {}", reason));
  }
  if (const std::string_view kind = kind_of_special_file(path_); !kind.empty())
    throw InputError({path_}, fmt::format("this is {}; give the .nxs file of a psim run", kind));
  reading(path_, [&] {
    file_ = std::make_unique<hdf5::File>(hdf5::File::open(path_));
    require_known_layout(*file_, path_);
    const hdf5::Group entry = file_->group("entry");
    overview_.start_time = entry.scalar<std::string>("start_time");
    nexus::read_instrument(entry, overview_);
    nexus::read_provenance(entry, overview_);
    nexus::read_settings(entry, overview_);
    nexus::read_choppers(entry, overview_.heading);
    nexus::read_monitors(entry, overview_);
    overview_.search = nexus::read_search(entry);
    kept_events_ = nexus::read_kept_events(entry);
    overview_.heading.lost_rays_past_entrance =
        overview_.heading.model_revision == 0 && nexus::counts_rays_past_entrance(entry, overview_);
  });
}

ResultFile::~ResultFile() = default;

RunResult ResultFile::result(std::size_t point,
                             const std::function<bool(const MonitorLayout&)>& wanted) const {
  RunResult result = overview_.heading;
  overview_.describe_point(point, result);
  if (wanted)
    std::erase_if(result.monitors, [&](const MonitorResult& monitor) { return !wanted(monitor.layout); });
  reading(path_, [&] {
    const hdf5::Group entry = file_->group("entry");
    nexus::read_bins(entry, overview_.sweep, point, result);
    nexus::read_losses(entry, overview_.sweep, point, result);
  });
  return result;
}

void ResultFile::copy_events(EventSpool& into) const {
  const std::size_t mark = into.mark();
  if (!overview_.lacks_events) nexus::read_particle_files(path_, overview_, into);
  for (const MonitorResult& monitor : overview_.heading.monitors) {
    const MonitorLayout& layout = monitor.layout;
    if (layout.event_list < 0) continue;
    scan_events(layout, [&](RowOrigin origin, std::span<const kernel::Cell> rows) {
      into.set_origin(origin);
      into.append(layout.event_list, rows);
    });
  }
  require_its_events(into, mark);
}

void ResultFile::scan_events(const MonitorLayout& list, const EventSpool::Reader& reader,
                             std::optional<std::size_t> only_point) const {
  if (kept_events_) {
    EventSpool beside(path_);
    beside.reopen(*kept_events_, overview_.heading.seed, false);
    beside.replay(list.event_list, reader, only_point);
  }
  if (list.particle_file) return;
  std::size_t first = 0, end = only_point ? 0 : SIZE_MAX;
  const std::size_t monitor = overview_.index_of(list.name);
  for (std::size_t point = 0; only_point && point <= *only_point; ++point) {
    const PointSummary& summary = overview_.points[point];
    first = std::exchange(end, end + (summary.has_result() ? summary.monitors[monitor].total.rays : 0));
  }
  reading(path_, [&] {
    nexus::read_event_rows(file_->group("entry/" + list.name), list, overview_, reader, first, end);
  });
}

void ResultFile::require_its_events(const EventSpool& events, std::size_t since_mark) const {
  for (std::size_t i = 0; i < overview_.heading.monitors.size(); ++i) {
    const MonitorLayout& layout = overview_.heading.monitors[i].layout;
    if (layout.event_list < 0) continue;
    std::map<std::size_t, std::uint64_t> counted;
    for (std::size_t point = 0; point < overview_.points.size(); ++point) {
      const PointSummary& summary = overview_.points[point];
      if (summary.has_result() && summary.monitors[i].total.rays > 0)
        counted[point] = summary.monitors[i].total.rays;
    }
    if (events.rows_by_point(layout.event_list, layout.row_cells(), since_mark) != counted)
      throw InputError(
          {path_},
          fmt::format("the events of '{}' are damaged: they are not those that it counted.", layout.name));
  }
}

RunResult read_result(const std::string& path) {
  const ResultFile file(path);
  if (!file.overview().sweep.is_plain_run() || !file.overview().points[0].has_result())
    throw InputError({path}, "this file holds a sweep, or an unfinished search. Give that of a single run.");
  return file.result(0);
}

}  // namespace psim
