#include "lib/results/mcpl/reader.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "lib/base/error.hpp"
#include "lib/results/mcpl/format.hpp"

namespace psim::mcpl {
namespace {

// The header is 48 bytes, a weight if all particles have the same, and strings that begin with their lengths:
// the source's name, the comments, and a key and a value for each blob.
std::string read_header_bytes(const FileBytes& file) {
  constexpr std::size_t kCommentsAt = 16, kBlobsAt = 20, kHasWeightAt = 44, kFixedSize = 48, kBlock = 1 << 16;
  std::string bytes = file.read(0, kBlock);
  if (!bytes.starts_with("MCPL")) throw InputError({file.path()}, "this is no MCPL file, plain or gzipped.");
  const auto read_up_to = [&](std::size_t size) {
    while (bytes.size() < size) {
      const std::string more = file.read(bytes.size(), kBlock);
      if (more.empty()) throw InputError({file.path()}, "the file ends within its header. Copy it again.");
      bytes += more;
    }
  };
  const auto word_at = [&](std::size_t offset) {
    std::uint32_t word = 0;
    read_up_to(offset + sizeof word);
    std::memcpy(&word, bytes.data() + offset, sizeof word);
    return std::size_t{word};
  };
  std::size_t size = kFixedSize + (word_at(kHasWeightAt) != 0 ? sizeof(double) : 0);
  for (std::size_t strings = 1 + word_at(kCommentsAt) + 2 * word_at(kBlobsAt); strings > 0; --strings)
    size += sizeof(std::uint32_t) + word_at(size);
  read_up_to(size);
  return bytes.substr(0, size);
}

// Opens these bytes with the library, for the length of one call.
template <class Use>
void with_file_in_memory(const std::string& path, const std::string& bytes, const Use& use) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> memory(
      fdopen(memfd_create("mcpl", MFD_CLOEXEC), "wb"), std::fclose);
  if (!memory || std::fwrite(bytes.data(), 1, bytes.size(), memory.get()) != bytes.size() ||
      std::fflush(memory.get()) != 0) {
    throw RunError({path}, fmt::format("cannot hold the particles in memory: {}.", std::strerror(errno)));
  }
  make_library_throw();
  try {
    mcpl_file_t file = mcpl_open_file(fmt::format("/proc/self/fd/{}", fileno(memory.get())).c_str());
    const std::unique_ptr<mcpl_file_t, void (*)(mcpl_file_t*)> closer(
        &file, [](mcpl_file_t* open) { mcpl_close_file(*open); });
    use(file);
  } catch (const LibraryError& error) {
    throw InputError({path}, fmt::format("MCPL {} says: {}", MCPL_VERSION_STR, error.what()));
  }
}

template <class Real>
void take_mark(double time, Particle& particle) {
  particle.follows = TimeMark<Real>::follows(time);
  particle.state.time = TimeMark<Real>::unmarked(time) * kTimeUnit;
}

std::optional<psim::Particle> kind_of(int code) {
  if (code == kNeutronCode) return psim::Particle::kNeutron;
  if (code == kPhotonCode) return psim::Particle::kXray;
  return std::nullopt;
}

Particle in_si_units(const mcpl_particle_t& stored) {
  using Triple = kernel::Vec3<double>;
  const bool is_photon = stored.pdgcode == kPhotonCode;
  const double speed = is_photon ? kernel::kLightSpeed : std::sqrt(stored.ekin / kFileEnergyPerSpeed2);
  return {{Triple{stored.position[0], stored.position[1], stored.position[2]} * kLengthUnit,
           Triple{stored.direction[0], stored.direction[1], stored.direction[2]} * speed,
           {stored.polarisation[0], stored.polarisation[1], stored.polarisation[2]},
           stored.time * kTimeUnit,
           stored.weight,
           0,
           is_photon ? stored.ekin / kFileEnergyPerWavenumber : 0},
          stored.userflags,
          kind_of(stored.pdgcode)};
}

}  // namespace

Reader::Reader(const std::string& path) : bytes_(path), header_bytes_(read_header_bytes(bytes_)) {
  with_file_in_memory(path, header_bytes_, [&](mcpl_file_t file) {
    header_.particles = mcpl_hdr_nparticles(file);
    header_.program = mcpl_hdr_srcname(file);
    header_.only = kind_of(mcpl_hdr_universal_pdgcode(file));
    header_.has_spin = mcpl_hdr_has_polarisation(file) != 0;
    header_.has_flags = mcpl_hdr_has_userflags(file) != 0;
    header_.double_precision = mcpl_hdr_has_doubleprec(file) != 0;
    for (unsigned i = 0; i < mcpl_hdr_ncomments(file); ++i)
      header_.comments.emplace_back(mcpl_hdr_comment(file, i));
    particle_size_ = mcpl_hdr_particle_size(file);
  });
  header_.weight_divisor = sum(kDivisorSum);
  header_.rays_emitted =
      sum(kEmittedSum).value_or(sum(kOldNcountComment).value_or(header_.weight_divisor.value_or(0)));
  header_.marks_rays = comment_after(kMarksComment).has_value();
  header_.flags_uservar = comment_after(kUservarComment).value_or("");
  has_signed_flags_ = sum(kNegativeFlagsSum).value_or(0) != 0;
}

std::optional<double> Reader::sum(std::string_view start) const {
  const std::optional<std::string> text = comment_after(start);
  return text ? std::optional(std::strtod(text->c_str(), nullptr)) : std::nullopt;
}

std::optional<std::string> Reader::comment_after(std::string_view start) const {
  for (const std::string& comment : header_.comments) {
    if (comment.starts_with(start)) return comment.substr(start.size());
  }
  return std::nullopt;
}

Chunk Reader::read(std::uint64_t chunk) const {
  const std::uint64_t first = chunk * kParticlesPerChunk;
  const std::size_t count = std::min(kParticlesPerChunk, header_.particles - first);
  const std::size_t beyond = chunk + 1 == chunks() ? 1 : 0;  // Reading past the end makes gzip check its sum.
  const std::string records =
      bytes_.read(header_bytes_.size() + first * particle_size_, count * particle_size_ + beyond);
  if (records.size() < count * particle_size_) {
    throw InputError(
        {bytes_.path()},
        fmt::format("the file ends before the last of its {} particles. Copy it again.", header_.particles));
  }
  auto particles = std::make_shared<std::vector<Particle>>();
  particles->reserve(count);
  with_file_in_memory(bytes_.path(), header_bytes_ + records, [&](mcpl_file_t file) {
    while (particles->size() < count) {
      const mcpl_particle_t& stored = *mcpl_read(file);
      Particle& particle = particles->emplace_back(in_si_units(stored));
      if (has_signed_flags_) particle.flags = static_cast<std::int32_t>(stored.userflags);
      if (header_.marks_rays)
        (header_.double_precision ? take_mark<double> : take_mark<float>)(stored.time, particle);
    }
  });
  return particles;
}

}  // namespace psim::mcpl
