// These sources replay a file: source ray i becomes the particles that the i-th source ray left there.
#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "kernels/core/neutron.hpp"
#include "kernels/core/photon.hpp"
#include "kernels/geometry/aim.hpp"
#include "lib/components/arguments.hpp"
#include "lib/components/libraries/host_kernel.hpp"
#include "lib/results/mcpl/input.hpp"

namespace psim {
namespace {

struct Smear {
  double position;  // m
  double speed;     // This is relative to the particle's speed.
  double versine;   // This is 1 - cos of a cone's half-angle.
  bool always;      // If not, the first use of a particle is exact.

  bool changes_rays() const { return position > 0 || speed > 0 || versine > 0; }
};

struct FileSource {
  std::shared_ptr<const mcpl::Input> input;
  std::uint64_t rays;
  std::uint32_t repeats;
  double weight_factor;
  double lowest_energy, highest_energy;  // These are in meV, or for photons in keV.
  Particle kind;
  bool with_spin;
  Smear smear;
  std::optional<kernel::UserCell> flags;

  // Only pilot runs go beyond the file's end.
  mcpl::ParticleRange particles_of(std::uint64_t source) const {
    return input->particles_of(source < rays ? source : source % rays);
  }
};

template <class T>
class FileSourceKernel {
 public:
  explicit FileSourceKernel(const FileSource& source) : source_(source) {}

  void trace(kernel::Ray<T>& ray, cpu::Context<T>& context) {
    if (std::exchange(last_source_, ray.stream.source) != ray.stream.source)
      range_ = source_.particles_of(ray.stream.source);
    const std::uint32_t copy = ray.stream.lineage;
    const mcpl::Particle& particle =
        fetch(range_.first + (copy == 0 ? 0 : copy / source_.repeats % range_.count));
    const kernel::State<double>& state = particle.state;
    const bool is_photon = source_.kind == Particle::kXray;
    const double energy = is_photon ? kernel::photon_energy(state) : kernel::energy(state.velocity);
    if (particle.kind != source_.kind || energy < source_.lowest_energy || energy > source_.highest_energy)
      return ray.absorb(true);
    ray.position = state.position.as<T>();
    ray.velocity = state.velocity.as<T>();
    ray.start_flight();
    ray.spin = source_.with_spin ? state.spin.as<T>() : kernel::Vec3<T>{};
    ray.time = static_cast<T>(state.time);
    ray.wavenumber = static_cast<T>(state.wavenumber);
    if (is_photon)
      ray.phase_shift = ray.uniforms(context)[0] * T(2 * kernel::kPi);  // The file has no phases.
    ray.weight = static_cast<T>(state.weight * source_.weight_factor);
    if (source_.smear.changes_rays() && (source_.smear.always || copy % source_.repeats > 0))
      smear(ray, context);
    if (const auto& flags = source_.flags) {
      context.set_cell(flags->cell, flags->is_integer
                                        ? kernel::Cell{.integer = particle.flags}
                                        : kernel::Cell{.real = static_cast<double>(particle.flags)});
    }
    ray.lose(!ray.is_sound(), kernel::kNotANumber);
    ray.scatter(true);
  }

 private:
  const mcpl::Particle& fetch(std::uint64_t number) {
    if (!chunk_ || number / mcpl::kParticlesPerChunk != chunk_number_) {
      chunk_number_ = number / mcpl::kParticlesPerChunk;
      chunk_ = source_.input->chunk(chunk_number_);
    }
    return (*chunk_)[number % mcpl::kParticlesPerChunk];
  }

  // The step is in any direction, with each of its components shortened by a uniform factor of its own.
  void smear(kernel::Ray<T>& ray, const cpu::Context<T>& context) const {
    const Smear& by = source_.smear;
    const kernel::Array<T, 4> u = ray.uniforms(context);
    const kernel::Array<T, 4> v = ray.uniforms(context);
    const kernel::Vec3<T> way = kernel::aim_anywhere(u[0], u[1]).direction * static_cast<T>(by.position);
    ray.position = ray.position + kernel::Vec3<T>{way.x * v[0], way.y * v[1], way.z * v[2]};
    const T speed = length(ray.velocity);
    if (speed == 0) return;
    const kernel::Vec3<T> turn = kernel::direction_in_cap(static_cast<T>(by.versine), u[2], u[3]);
    const T factor = 1 + static_cast<T>(by.speed) * (2 * v[3] - 1);
    ray.wavenumber *= factor;
    ray.velocity = kernel::basis_about(ray.velocity * (1 / speed))(turn.x, turn.y, turn.z) *
                   (source_.kind == Particle::kXray ? speed : speed * factor);
  }

  const FileSource& source_;
  std::uint64_t last_source_ = ~std::uint64_t{0};
  mcpl::ParticleRange range_;  // These are the particles of last_source_.
  mcpl::Chunk chunk_;
  std::uint64_t chunk_number_ = 0;
};

// Any of NAME, NAME.mcpl and NAME.mcpl.gz stands for whichever of the last two exists.
std::string input_file_name(const Arguments& arguments) {
  std::string name = arguments.text("filename");
  if (name.empty()) arguments.refuse("filename", "no file is named. Give an MCPL file.");
  if (arguments.files().has(name)) return name;
  std::string stem = name;
  for (const std::string_view suffix : {".gz", ".mcpl"}) {
    if (stem.ends_with(suffix)) stem.resize(stem.size() - suffix.size());
  }
  const bool has_plain = arguments.files().has(stem + ".mcpl");
  const bool has_gzipped = arguments.files().has(stem + ".mcpl.gz");
  if (has_plain && has_gzipped)
    arguments.refuse("filename", fmt::format("there are both {0}.mcpl and {0}.mcpl.gz. Name one.", stem));
  return has_plain ? stem + ".mcpl" : has_gzipped ? stem + ".mcpl.gz" : name;
}

std::shared_ptr<const mcpl::Input> open_particles(const Arguments& arguments) {
  const std::string name = input_file_name(arguments);
  try {
    auto input = mcpl::open_input(arguments.files().locate(name, arguments.use_of("filename")));
    if (input->header().particles > 0) return input;
  } catch (const InputError& error) {
    arguments.refuse("filename", error.what());
  }
  arguments.refuse("filename",
                   "the file has no particles. If its writer was stopped, `mcpltool --repair` finds them.");
}

double weight_divisor(const Arguments& arguments, const mcpl::Header& header) {
  if (arguments.number("initial_ray_count") > 0) return arguments.number("initial_ray_count");
  if (header.program.starts_with("mcpl_forcemerge_files")) {
    arguments.refuse(
        "filename",
        "a forced merge has dropped the comments that say what the weights mean. Use `psim merge` or "
        "`mcpltool --merge`, or give initial_ray_count, the number that makes intensities of them.");
  }
  if (!(header.weight_divisor.value_or(1) > 0)) {
    arguments.refuse(
        "filename",
        "the file has lost its initial_ray_count, without which its weights mean nothing. It was cut "
        "short or never finished: write it again, or give initial_ray_count.");
  }
  return header.weight_divisor.value_or(1);
}

// The default is the uservar that the flags came from, unless the scripts have another use for that name.
std::optional<kernel::UserCell> uservar_for_flags(const Arguments& arguments, const mcpl::Header& header) {
  if (!arguments.text("userflag").empty()) {
    if (!header.has_flags)
      arguments.refuse("userflag", "the file has no user flags. Write it with a userflag.");
    return arguments.uservar("userflag");
  }
  const auto namesake = header.has_flags ? arguments.unwritten_uservar(header.flags_uservar) : std::nullopt;
  if (namesake)
    arguments.correct_mcstas(
        fmt::format("which does not read '{}' from the file's user flags", header.flags_uservar));
  return namesake;
}

Kernel build_file_source(const Arguments& arguments, int repeats, bool always_smear) {
  if (arguments.number("Emax") < arguments.number("Emin"))
    arguments.refuse("Emax", "this is below Emin. Swap them.");
  const auto input = open_particles(arguments);
  const mcpl::Header& header = input->header();
  const char* wanted = names_of(arguments.particle()).plural;
  if (header.only == other_than(arguments.particle()))
    arguments.refuse("filename", fmt::format("the file holds only {}. Give one of {}.",
                                             names_of(*header.only).plural, wanted));
  if (!header.only)
    arguments.warn(fmt::format("the file may hold other particles than {}, which are passed over.", wanted));
  if (header.program.starts_with("psim ") && !header.marks_rays) {
    arguments.warn(
        "the file has particles from psim 0.1, which did not keep their source rays. If they were written "
        "after a split, the errors are too small: write it again.");
  }
  const double half_angle = std::min(arguments.number("dir_smear"), 180.0) * kernel::kDegree;
  const auto rays = static_cast<double>(input->rays());
  const FileSource source{.input = input,
                          .rays = input->rays(),
                          .repeats = static_cast<std::uint32_t>(repeats),
                          .weight_factor = rays / weight_divisor(arguments, header) / repeats,
                          .lowest_energy = arguments.number("Emin"),
                          .highest_energy = arguments.number("Emax"),
                          .kind = arguments.particle(),
                          .with_spin = arguments.flag("polarisationuse") && header.has_spin,
                          .smear = {arguments.number("pos_smear"),
                                    arguments.number(arguments.has_photons() ? "E_smear" : "v_smear"),
                                    2 * std::pow(std::sin(half_angle / 2), 2), always_smear},
                          .flags = uservar_for_flags(arguments, header)};
  Kernel made = make_host_kernel<FileSourceKernel>(source);
  if (source.with_spin) made.traits = kernel::kPolarises;
  made.traits |= kernel::kSetsWeight;
  // Fewer emitted rays than the file seems to have would mean that it does not say which particles share one.
  made.replay = {source.rays, header.rays_emitted >= rays ? header.rays_emitted : 0,
                 static_cast<double>(input->most_particles_of_a_ray()) * repeats};
  if (source.rays < header.particles) {
    made.replay.copies_of = [source](std::uint64_t ray) {
      return static_cast<std::uint32_t>(source.particles_of(ray).count * source.repeats);
    };
  }
  return made;
}

Kernel build_mcpl_input(Arguments& arguments) {
  const double repeats = arguments.number("repeat_count");
  if (repeats < 0 || repeats > 1e9) arguments.refuse("repeat_count", "give a number from 1 to 1e9.");
  return build_file_source(arguments, std::max(arguments.integer("repeat_count"), 1), false);
}

Kernel build_mcpl_input_once(Arguments& arguments) {
  return build_file_source(arguments, 1, arguments.flag("always_smear"));
}

ParameterTypes file_source_parameters(double verbose) {
  return {
      {"filename", "", "", kFile, "An MCPL file; .mcpl or .mcpl.gz may be left out"},
      {"polarisationuse", "", 1.0, kFlag, "Whether to take the spin from the file"},
      {"Emin", "meV", 0.0, kAny, "Slower neutrons are passed over"},
      {"Emax", "meV", double{std::numeric_limits<float>::max()}, kAny, "Faster neutrons are passed over"},
      {"v_smear", "", 0.0, kFraction, "Smearing changes the speed by up to this share"},
      {"pos_smear", "m", 0.0, kNonNegative, "Smearing moves a particle by up to this"},
      {"dir_smear", "deg", 0.0, kNonNegative, "Smearing turns a particle by up to this"},
      not_in_mcstas(
          {"userflag", "", "", kText,
           "A uservar that gets the user flag; by default the one that psim stored, if no script sets it. "
           "Not in McStas"}),
      not_in_mcstas({"initial_ray_count", "", 0.0, kNonNegative,
                     "What the weights are divided by; 0 leaves that to the file. Not in McStas"}),
      {"preload", "", 0.0, kAny, "No effect: the file is read as the rays need it"},
      {"verbose", "", verbose, kAny, "No effect"}};
}

}  // namespace

ComponentType mcpl_input_type() {
  return {.name = "MCPL_input",
          .summary = "Emits the neutrons of an MCPL file, and smeared repeats of them. Sets the ncount",
          .parameters = file_source_parameters(1) +
                        ParameterTypes{{"repeat_count", "", 1.0, kInteger,
                                        "Uses of each particle; all but the first are smeared"}},
          .example = "filename = \"guide_exit.mcpl.gz\"",
          .build = build_mcpl_input,
          .cpu_only = true,
          .role = Role::kSource};
}

ComponentType mcpl_input_once_type() {
  return {.name = "MCPL_input_once",
          .summary = "Emits each neutron of an MCPL file once. Sets the ncount",
          .parameters = file_source_parameters(0) +
                        ParameterTypes{{"always_smear", "", 0.0, kFlag, "Whether to smear the particles"}},
          .example = "filename = \"guide_exit.mcpl.gz\"",
          .build = build_mcpl_input_once,
          .cpu_only = true,
          .role = Role::kSource};
}

}  // namespace psim
