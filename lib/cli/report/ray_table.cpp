#include "lib/cli/report/ray_table.hpp"

#include <fmt/core.h>

#include <ostream>

#include "kernels/core/photon.hpp"
#include "lib/engine/cpu/ray_follower.hpp"

namespace psim {
namespace {

constexpr const char* kFateNames[kernel::kFates] = {"", "absorbed", "absorbed: already past the entrance",
                                                    "lost to a loop limit", "lost to a NaN or an infinity"};

template <class T>
std::string remarks(const Chain& chain, const kernel::Ray<T>& ray, const kernel::Cell* cells, bool skipped) {
  std::string text;
  for (const std::string& name : chain.scripts.uservar_names()) {
    const auto variable = chain.scripts.find_uservar(name);
    if (!variable) continue;
    const kernel::Cell cell = cells[variable->cell];
    text +=
        fmt::format("  {}={:g}", name, variable->is_integer ? static_cast<double>(cell.integer) : cell.real);
  }
  if (!skipped && ray.scattered != 0) text += fmt::format("  SCATTERED={}", ray.scattered);
  if (const int fate = kernel::cause_of_end(ray); fate != kernel::kAlive)
    text += fmt::format("  {}", kFateNames[fate]);
  return text;
}

template <class T>
void print_path(std::ostream& out, const Simulation& simulation, std::uint64_t number) {
  const Chain& chain = simulation.chain();
  std::size_t width = 9;
  for (const Instance& instance : chain.instances) width = std::max(width, instance.name.size());
  out << fmt::format("Ray {} after each component, in that component's frame\n{:{}} {:>5}", number,
                     "Component", width, "copy");
  const bool is_photon = chain.particle == Particle::kXray;
  const auto motion = is_photon ? std::array{"kx (1/AA)", "ky (1/AA)", "kz (1/AA)"}
                                : std::array{"vx (m/s)", "vy (m/s)", "vz (m/s)"};
  for (const char* heading :
       {"x (m)", "y (m)", "z (m)", motion[0], motion[1], motion[2], "t (s)", "p (1/s)"}) {
    out << fmt::format(" {:>12}", heading);
  }
  out << '\n';

  const auto print_row = [&](int link, const kernel::Ray<T>& ray, const kernel::Cell* cells, bool skipped) {
    // A link that does nothing may hold the ray in another link's frame.
    if (skipped && ray.alive()) return;
    out << fmt::format("{:{}} {:5}", chain.instances[link].name, width, ray.stream.lineage);
    const kernel::Vec3<T> v = is_photon ? kernel::wave_vector<T>(ray) : ray.velocity;
    for (const double value : {ray.position.x, ray.position.y, ray.position.z, v.x, v.y, v.z, ray.time,
                               static_cast<T>(ray.weight / static_cast<double>(chain.ncount))}) {
      out << fmt::format(" {:12.6g}", value);
    }
    out << remarks(chain, ray, cells, skipped) << '\n';
  };
  cpu::RayFollower<T>(chain, simulation.key(), false).follow({number, 1}, print_row);
}

}  // namespace

void print_ray(std::ostream& out, const Simulation& simulation, std::uint64_t ray) {
  if (simulation.options().precision == Precision::kDouble) return print_path<double>(out, simulation, ray);
  print_path<float>(out, simulation, ray);
}

}  // namespace psim
