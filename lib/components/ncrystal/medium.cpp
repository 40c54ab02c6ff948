#include "lib/components/ncrystal/medium.hpp"

#include <fmt/core.h>

#include <cmath>

#include "lib/components/ncrystal/session.hpp"

namespace psim::ncrystal {
namespace {

class LoadedMedium : public Medium {
 public:
  LoadedMedium(const Session& session, std::string component_name)
      : component(std::move(component_name)),
        per_barn(100 * ncrystal_info_getnumberdensity(session.create(ncrystal_create_info).get())),
        scattering(session.create(ncrystal_create_scatter)),
        absorption(session.create(ncrystal_create_absorption)) {}

  std::unique_ptr<Sampler> sampler(Random random) const override;

  std::string component;
  double per_barn;  // A cross-section of one barn per atom gives this attenuation in 1/m.
  double energy_per_speed2 = ncrystal::energy_per_speed2();
  Owned<ncrystal_scatter_t> scattering;
  Owned<ncrystal_absorption_t> absorption;
};

// Clones share the physics, and have caches of their own.
class ClonedSampler : public Sampler {
 public:
  ClonedSampler(const LoadedMedium& medium, Random random)
      : lock_(library_mutex()),
        medium_(medium),
        scope_(std::move(random)),
        scattering_(ncrystal_clone_scatter(medium.scattering.get())),
        absorption_(ncrystal_clone_absorption(medium.absorption.get())) {}

  Attenuation attenuation(const Vector& velocity) override {
    const Neutron neutron = neutron_with(velocity);
    double scattering = 0, absorption = 0;
    ncrystal_crosssection(ncrystal_cast_scat2proc(scattering_.get()), neutron.energy, &neutron.direction,
                          &scattering);
    ncrystal_crosssection(ncrystal_cast_abs2proc(absorption_.get()), neutron.energy, &neutron.direction,
                          &absorption);
    throw_on_error();
    return {scattering * medium_.per_barn, absorption * medium_.per_barn};
  }

  Vector scatter(const Vector& velocity) override {
    const Neutron before = neutron_with(velocity);
    Neutron after{};
    ncrystal_samplescatter(scattering_.get(), before.energy, &before.direction, &after.energy,
                           &after.direction);
    throw_on_error();
    return Vector{after.direction[0], after.direction[1], after.direction[2]} *
           std::sqrt(after.energy / medium_.energy_per_speed2);
  }

 private:
  struct Neutron {
    double energy;  // eV
    double direction[3];
  };

  Neutron neutron_with(const Vector& velocity) const {
    const Vector direction = normalized(velocity);
    return {dot(velocity, velocity) * medium_.energy_per_speed2, {direction.x, direction.y, direction.z}};
  }

  void throw_on_error() const {
    if (ncrystal_error() != 0) throw RunError(Location{.component = medium_.component}, last_error());
  }

  std::shared_lock<std::shared_mutex> lock_;
  const LoadedMedium& medium_;
  CallScope scope_;
  Owned<ncrystal_scatter_t> scattering_;
  Owned<ncrystal_absorption_t> absorption_;
};

std::unique_ptr<Sampler> LoadedMedium::sampler(Random random) const {
  return std::make_unique<ClonedSampler>(*this, std::move(random));
}

// With a negative lcmode, a cross-section is itself random, and the cache hands it on to the next ray.
bool has_random_cross_sections(const Session& session) {
  const OwnedText normal(ncrystal_normalisecfg(session.configuration().c_str()), ncrystal_dealloc_string);
  session.refuse_on_error();
  return std::string_view(normal.get()).find("lcmode=-") != std::string_view::npos;
}

}  // namespace

std::shared_ptr<const Medium> read_medium(const Arguments& arguments, std::string_view parameter) {
  const Session session(arguments, parameter);
  if (has_random_cross_sections(session))
    arguments.refuse(parameter, "with a negative lcmode, one ray would affect the next. Leave lcmode out.");
  return std::make_shared<LoadedMedium>(session, arguments.name());
}

}  // namespace psim::ncrystal
