// One run has one kind of particle. Each kind has its own component types, and its own twin of McStas.
#pragma once

#include <cstdlib>
#include <string>

namespace psim {

enum class Particle { kNeutron, kXray };

// Returns the name that users type.
constexpr const char* name_of(Particle particle) {
  return particle == Particle::kNeutron ? "neutron" : "xray";
}

struct ParticleNames {
  const char *singular, *plural;
  const char *program, *runner;
  const char* version;   // psim is compared with this version of the program.
  const char* variable;  // This environment variable names the program's folder of components and data.
};

constexpr ParticleNames names_of(Particle particle) {
  return particle == Particle::kNeutron
             ? ParticleNames{"neutron", "neutrons", "McStas", "mcrun", "3.7", "MCSTAS"}
             : ParticleNames{"photon", "X-rays", "McXtrace", "mxrun", "3.4", "MCXTRACE"};
}

constexpr Particle other_than(Particle particle) {
  return particle == Particle::kNeutron ? Particle::kXray : Particle::kNeutron;
}

// Returns $MCSTAS or $MCXTRACE, or "" if that is not set.
inline std::string resources_of(Particle particle) {
  const char* folder = std::getenv(names_of(particle).variable);
  return folder != nullptr ? folder : "";
}

}  // namespace psim
