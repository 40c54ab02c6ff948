#include "lib/results/mcpl/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <limits>
#include <set>

#include "kernels/particles/particle_writer.hpp"
#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/base/sha256.hpp"
#include "lib/results/mcpl/columns.hpp"
#include "lib/results/mcpl/file_writer.hpp"
#include "lib/results/mcpl/format.hpp"
#include "lib/results/mcpl/reader.hpp"
#include "lib/results/mcpl/sorted_rows.hpp"

namespace psim::mcpl {
namespace {

// The header states these counts.
struct RowCounts {
  bool knows_rays = true;
  std::uint64_t particles = 0, rays = 0, negative_flags = 0;
};

// This holds some of a file's particles, as the file stores them.
struct Records {
  std::string bytes;
  RowCounts counts;
};

// Returns a hash of 48 bits, which a double holds.
std::int64_t origin_number(const std::string& origin) {
  return std::stoll(sha256(origin).substr(0, 12), nullptr, 16);
}

// Returns how many rays the first source emitted for those that this run traced, or -1 if that is unknown.
double rays_emitted(const MonitorResult& monitor) {
  const auto ncount = static_cast<double>(monitor.ncount);
  const ReplayedRays& replayed = monitor.replayed;
  if (replayed.in_file == 0) return ncount;
  return replayed.emitted > 0 ? ncount / replayed.in_file * replayed.emitted : -1;
}

// Whatever differs between runs of one instrument is a sum, so that their files can be merged.
void write_header(mcpl_outfile_t file, const MonitorResult& monitor, const RowCounts& counts) {
  const ParticleFile& settings = *monitor.layout.particle_file;
  const auto comment = [&](std::string_view start, const std::string& rest = "") {
    mcpl_hdr_add_comment(file, fmt::format("{}{}", start, rest).c_str());
  };
  const auto sum = [&](std::string_view start, auto value) {
    comment(start, fmt::format("{:24.17g}", static_cast<double>(value)));
  };
  mcpl_hdr_set_srcname(file, "psim " PSIM_VERSION);
  mcpl_enable_universal_pdgcode(file, has_column(monitor.layout, "kx") ? kPhotonCode : kNeutronCode);
  comment(kComponentComment, monitor.layout.name);
  if (settings.divides_weights) comment(kIntensitiesComment);
  sum(kDivisorSum, settings.divides_weights ? 1 : monitor.ncount);
  sum(kNcountSum, monitor.ncount);
  sum(kEmittedSum, rays_emitted(monitor));
  sum(kOriginSum, origin_number(settings.origin));
  if (counts.knows_rays) {
    comment(kMarksComment);
    sum(kRaysSum, counts.rays);
  }
  if (settings.double_precision) mcpl_enable_doubleprec(file);
  if (has_polarisation(monitor.layout)) mcpl_enable_polarisation(file);
  if (has_column(monitor.layout, "flags")) {
    mcpl_enable_userflags(file);
    comment(kFlagsComment, settings.flags_comment);
    comment(kUservarComment, settings.flags_uservar);
    sum(kNegativeFlagsSum, counts.negative_flags);
  }
}

// Fills in all but the particle's weight and flags.
mcpl_particle_t particle_of(const kernel::Cell* columns, bool is_photon, bool with_spin) {
  const kernel::Cell* velocity = columns + kernel::kVelocityColumn;
  const double speed = std::hypot(velocity[0].real, velocity[1].real, velocity[2].real);
  mcpl_particle_t particle{
      .ekin = is_photon ? speed * kFileEnergyPerWavenumber : speed * speed * kFileEnergyPerSpeed2,
      .direction = {0, 0, 1},
      .time = columns[kernel::kTimeColumn].real / kTimeUnit,
      .pdgcode = is_photon ? kPhotonCode : kNeutronCode};
  for (int i = 0; i < 3; ++i) {
    particle.position[i] = columns[kernel::kPositionColumn + i].real / kLengthUnit;
    if (speed > 0) particle.direction[i] = velocity[i].real / speed;
    if (with_spin) particle.polarisation[i] = columns[kernel::kSpinColumn + i].real;
  }
  return particle;
}

// Returns the bytes of the MCPL file that `fill` makes. The library writes only to names that end in .mcpl.
// This one is unlinked at once, so that the file goes with the process.
std::string bytes_from_library(const std::string& path, const std::function<void(mcpl_outfile_t)>& fill) {
  make_library_throw();
  try {
    std::optional<TemporaryName> name(temporary_path_beside(path) + ".mcpl");
    const mcpl_outfile_t file = mcpl_create_outfile(name->path().c_str());
    const FileBytes scratch(name->path());
    name.reset();
    fill(file);
    mcpl_close_outfile(file);
    return scratch.read(0, scratch.stored_size());
  } catch (const LibraryError&) {
    throw_write_error(path);
  }
}

std::string header_of(const std::string& path, const MonitorResult& monitor, const RowCounts& counts) {
  constexpr std::size_t kParticleCountAt = 8;
  std::string header =
      bytes_from_library(path, [&](mcpl_outfile_t file) { write_header(file, monitor, counts); });
  if (header.size() < kParticleCountAt + sizeof counts.particles) throw_write_error(path);
  std::memcpy(&header[kParticleCountAt], &counts.particles, sizeof counts.particles);
  return header;
}

// The library encodes a file on one thread. So each part is a file of its own, whose header is then cut off.
Records records_of(const std::string& path, const MonitorResult& monitor, const SortedRows& rows,
                   std::size_t part, std::size_t header_size) {
  const MonitorLayout& layout = monitor.layout;
  const bool is_photon = has_column(layout, "kx");
  const bool with_spin = has_polarisation(layout), with_flags = has_column(layout, "flags");
  const bool is_double = layout.particle_file->double_precision;
  const double divisor = layout.particle_file->divides_weights ? static_cast<double>(monitor.ncount) : 1;
  const auto marked = is_double ? TimeMark<double>::marked : TimeMark<float>::marked;
  RowCounts counts{rows.knows_rays()};
  std::string bytes = bytes_from_library(path, [&](mcpl_outfile_t file) {
    write_header(file, monitor, counts);
    rows.for_each(part, [&](const kernel::Cell* row, bool follows) {
      const kernel::Cell* columns = row + kernel::kEventHeaderCells;
      const kernel::I64 flags = with_flags ? columns[layout.columns.size() - 1].integer : 0;
      mcpl_particle_t particle = particle_of(columns, is_photon, with_spin);
      particle.time = marked(particle.time, follows);
      particle.weight = row[kernel::kEventWeightCell].real / divisor;
      particle.userflags = static_cast<std::uint32_t>(flags);
      mcpl_add_particle(file, &particle);
      ++counts.particles;
      counts.rays += follows ? 0 : 1;
      counts.negative_flags += flags < 0 ? 1 : 0;
    });
  });
  // The library does not notice if the disk is full when it closes a file.
  const std::size_t particle_size = (with_spin ? 11 : 8) * (is_double ? sizeof(double) : sizeof(float)) +
                                    (with_flags ? sizeof(std::uint32_t) : 0);
  if (bytes.size() != header_size + counts.particles * particle_size) throw_write_error(path);
  return {std::move(bytes.erase(0, header_size)), counts};
}

// Only the files of psim 0.1 hold the text itself, and not its hash.
std::optional<std::string> stored_origin(const Reader& reader) {
  const std::optional<double> number = reader.sum(kOriginSum);
  return number ? fmt::format("{:.0f}", *number) : reader.comment_after(kOldOriginComment);
}

// One spelling for each file, whether or not it exists.
std::filesystem::path real_path_of(const std::string& path) {
  std::error_code unreachable;
  const auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
  return unreachable ? std::filesystem::path(path) : real;
}

}  // namespace

void require_writable_files(const std::vector<MonitorLayout>& monitors, const std::string& nexus_path,
                            const std::vector<DataFileNote>& inputs) {
  std::set<std::filesystem::path> paths = {real_path_of(nexus_path)};
  for (const MonitorLayout& layout : monitors) {
    if (!layout.particle_file) continue;
    const std::string path = path_beside(nexus_path, *layout.particle_file);
    const auto refuse = [&](std::string_view reason) {
      throw InputError({path, 0, layout.name},
                       fmt::format("{}, or give the component another filename.", reason));
    };
    if (!paths.insert(real_path_of(path)).second) refuse("another output goes to this file. Rename that");
    for (const DataFileNote& input : inputs) {
      if (std::error_code absent; std::filesystem::equivalent(input.path, path, absent))
        refuse("the instrument reads this file, so it cannot be replaced. Name another folder with -o");
    }
    try {
      require_writable(path, true);
    } catch (const InputError&) {
      refuse("this file cannot be written. Name another folder with -o");
    }
  }
}

std::string write_file(const std::string& path, bool replace, const MonitorResult& monitor,
                       const EventSpool& events, std::size_t point) {
  const SortedRows rows(events, monitor.layout.event_list, point, monitor.layout.row_cells());
  RowCounts counts{rows.knows_rays()};
  const std::size_t header_size = header_of(path, monitor, counts).size();
  FileWriter file(path, header_size);
  OrderedTasks<Records> parts([&](const Records& records) {
    file.append(records.bytes);
    counts.particles += records.counts.particles;
    counts.rays += records.counts.rays;
    counts.negative_flags += records.counts.negative_flags;
  });
  for (std::size_t part = 0; part < rows.parts(); ++part)
    parts.add([&, part] { return records_of(path, monitor, rows, part, header_size); });
  parts.finish();
  const std::string header = header_of(path, monitor, counts);
  if (header.size() != header_size) throw_write_error(path);
  return file.commit(header, replace);
}

MonitorResult read_file(const std::string& path, int list, EventSink& events) {
  const Reader reader(path);
  const Header& header = reader.header();
  const std::optional<std::string> name = reader.comment_after(kComponentComment);
  const double ncount = reader.sum(kNcountSum).value_or(header.rays_emitted);
  if (!name || !(ncount >= 0 && ncount < 0x1p64))
    throw InputError({path}, "psim did not write this file. Put the run's own back.");

  MonitorResult monitor;
  monitor.ncount = static_cast<std::uint64_t>(ncount);
  monitor.layout.name = *name;
  monitor.layout.columns =
      particle_columns(header.only.value_or(psim::Particle::kNeutron), header.has_spin, header.has_flags);
  monitor.layout.event_list = list;
  const bool is_divided = !header.weight_divisor || reader.comment_after(kIntensitiesComment);
  monitor.layout.particle_file = {path.substr(path.rfind('/') + 1),
                                  header.double_precision,
                                  is_divided,
                                  reader.comment_after(kFlagsComment).value_or(""),
                                  stored_origin(reader).value_or(""),
                                  header.flags_uservar};

  // The rays are numbered from a negative place that follows from the file, so that they keep their order and
  // share no number with another file's rays or with new ones.
  kernel::I64 ray =
      std::numeric_limits<kernel::I64>::min() + (origin_number(monitor.layout.particle_file->origin) << 14);
  const double factor = is_divided ? ncount : 1;
  const std::size_t width = kernel::kEventHeaderCells + monitor.layout.columns.size();
  for (std::uint64_t number = 0; number < reader.chunks(); ++number) {
    const Chunk chunk = reader.read(number);
    std::vector<kernel::Cell> rows(chunk->size() * width);
    kernel::Cell* row = rows.data();
    for (const Particle& particle : *chunk) {
      ray += particle.follows ? 0 : 1;
      row[kernel::kEventRayCell].integer = header.marks_rays ? ray : SortedRows::kUnknownRay;
      row[kernel::kEventWeightCell].real = particle.state.weight * factor;
      kernel::put_particle(row + kernel::kEventHeaderCells, particle.state, header.has_spin);
      if (header.has_flags) row[width - 1].integer = particle.flags;
      row += width;
    }
    events.append(list, rows);
  }
  return monitor;
}

}  // namespace psim::mcpl
