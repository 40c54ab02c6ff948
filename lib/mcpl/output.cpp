#include "lib/mcpl/output.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "kernels/particles/particle_writer.hpp"
#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/mcpl/columns.hpp"
#include "lib/mcpl/format.hpp"
#include "lib/mcpl/reader.hpp"

namespace psim::mcpl {
namespace {

constexpr std::string_view kComponentComment = "component: ";
constexpr std::string_view kNcountComment = "weights divided by source rays: ";
constexpr std::string_view kOriginComment = "source rays: ";
constexpr std::string_view kFlagsComment = "userflags: ";

void write_header(mcpl_outfile_t file, const MonitorResult& monitor) {
  const ParticleFile& settings = *monitor.layout.particle_file;
  const auto comment = [&](std::string_view start, const std::string& rest) {
    mcpl_hdr_add_comment(file, fmt::format("{}{}", start, rest).c_str());
  };
  mcpl_hdr_set_srcname(file, "psim " PSIM_VERSION);
  mcpl_enable_universal_pdgcode(file, kNeutronCode);
  comment(kComponentComment, monitor.layout.name);
  if (!settings.origin.empty()) comment(kOriginComment, settings.origin);
  if (settings.divides_weights) {
    comment(kNcountComment, std::to_string(monitor.ncount));
  } else {
    comment(kDivisorComment, fmt::format("{:24}", monitor.ncount));
  }
  if (settings.double_precision) mcpl_enable_doubleprec(file);
  if (has_column(monitor.layout, "sx")) mcpl_enable_polarisation(file);
  if (has_column(monitor.layout, "flags")) {
    mcpl_enable_userflags(file);
    comment(kFlagsComment, settings.flags_comment);
  }
}

// All but its weight and flags.
mcpl_particle_t particle_of(const kernel::Cell* columns, bool with_spin) {
  const kernel::Cell* velocity = columns + kernel::kVelocityColumn;
  const double speed = std::hypot(velocity[0].real, velocity[1].real, velocity[2].real);
  mcpl_particle_t particle{.ekin = speed * speed * kFileEnergyPerSpeed2,
                           .direction = {0, 0, 1},
                           .time = columns[kernel::kTimeColumn].real / kTimeUnit,
                           .pdgcode = kNeutronCode};
  for (int i = 0; i < 3; ++i) {
    particle.position[i] = columns[kernel::kPositionColumn + i].real / kLengthUnit;
    if (speed > 0) particle.direction[i] = velocity[i].real / speed;
    if (with_spin) particle.polarisation[i] = columns[kernel::kSpinColumn + i].real;
  }
  return particle;
}

void write_particles(mcpl_outfile_t file, const MonitorResult& monitor, const EventSpool& events,
                     std::size_t point) {
  const MonitorLayout& layout = monitor.layout;
  const bool with_spin = has_column(layout, "sx"), with_flags = has_column(layout, "flags");
  const double divisor = layout.particle_file->divides_weights ? static_cast<double>(monitor.ncount) : 1;
  const std::size_t width = kernel::kEventHeaderCells + layout.columns.size();
  const auto add_rows = [&](RowOrigin /*origin*/, std::span<const kernel::Cell> rows) {
    for (std::size_t row = 0; row < rows.size(); row += width) {
      mcpl_particle_t particle = particle_of(&rows[row + kernel::kEventHeaderCells], with_spin);
      particle.weight = rows[row + kernel::kEventWeightCell].real / divisor;
      if (with_flags) particle.userflags = static_cast<std::uint32_t>(rows[row + width - 1].integer);
      mcpl_add_particle(file, &particle);
    }
  };
  events.replay(layout.event_list, add_rows, point);
}

// More than the quickest compression gains only a per cent or two on such numbers.
void copy_to(const AtomicFile& output, const std::string& path, const FileBytes& plain) {
  constexpr std::size_t kBlock = 1 << 20;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      gzopen(output.temporary_path().c_str(), path.ends_with(".gz") ? "wb1" : "wbT"), gzclose);
  if (!file) throw_write_error(path);
  for (std::uint64_t offset = 0;; offset += kBlock) {
    const std::string block = plain.read(offset, kBlock);
    if (block.empty()) break;
    if (gzwrite(file.get(), block.data(), static_cast<unsigned>(block.size())) == 0) throw_write_error(path);
  }
  if (gzclose(file.release()) != Z_OK) throw_write_error(path);
}

bool is_own_file(const std::string& path) {
  try {
    return Reader(path).comment_after(kOriginComment).has_value();
  } catch (const InputError&) {
    return false;
  }
}

// One spelling for each file, whether or not it exists.
std::filesystem::path real_path_of(const std::string& path) {
  std::error_code unreachable;
  const auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
  return unreachable ? std::filesystem::path(path) : real;
}

}  // namespace

void require_writable_files(const std::vector<MonitorLayout>& monitors, const std::string& nexus_path,
                            bool force, bool own_only, const std::vector<DataFileNote>& inputs) {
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
    if (!force && name_is_taken(path)) refuse("this file exists. Replace it with --force");
    try {
      require_writable(path, true);
    } catch (const InputError&) {
      refuse("this file cannot be written. Name another folder with -o");
    }
    if (own_only && name_is_taken(path) && !is_own_file(path))
      refuse("this file exists, and psim did not write it. Replace it with --force on the command line");
  }
}

void write_file(const std::string& path, bool replace, const MonitorResult& monitor, const EventSpool& events,
                std::size_t point) {
  AtomicFile output(path);
  make_library_throw();
  try {
    // The library takes only names that end so. This one goes at once, so that the file goes with the
    // process.
    const std::string scratch_path = output.temporary_path() + ".mcpl";
    const mcpl_outfile_t file = mcpl_create_outfile(scratch_path.c_str());
    const FileBytes scratch(scratch_path);
    unlink(scratch_path.c_str());
    write_header(file, monitor);
    write_particles(file, monitor, events, point);
    mcpl_close_outfile(file);
    copy_to(output, path, scratch);
  } catch (const LibraryError&) {
    throw_write_error(path);
  }
  output.commit(replace);
}

MonitorResult read_file(const std::string& path, int list, EventSink& events) {
  const Reader reader(path);
  const Header& header = reader.header();
  const std::optional<std::string> name = reader.comment_after(kComponentComment);
  const std::optional<std::string> ncount =
      reader.comment_after(header.weight_divisor ? kDivisorComment : kNcountComment);
  if (!name || !ncount) throw InputError({path}, "psim did not write this file. Put the run's own back.");

  MonitorResult monitor;
  monitor.ncount = std::strtoull(ncount->c_str(), nullptr, 10);
  monitor.layout.name = *name;
  monitor.layout.columns = particle_columns(header.has_spin, header.has_flags);
  monitor.layout.event_list = list;
  monitor.layout.particle_file = {path.substr(path.rfind('/') + 1), header.double_precision,
                                  !header.weight_divisor, reader.comment_after(kFlagsComment).value_or(""),
                                  reader.comment_after(kOriginComment).value_or("")};

  const double factor = header.weight_divisor ? 1 : static_cast<double>(monitor.ncount);
  const std::size_t width = kernel::kEventHeaderCells + monitor.layout.columns.size();
  for (std::uint64_t number = 0; number < reader.chunks(); ++number) {
    const Chunk chunk = reader.read(number);
    std::vector<kernel::Cell> rows(chunk->size() * width);
    kernel::Cell* row = rows.data();
    for (const Particle& particle : *chunk) {
      row[kernel::kEventRayCell].integer = -1;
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
