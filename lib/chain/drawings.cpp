#include "lib/chain/drawings.hpp"

#include "lib/components/drawing/subject.hpp"

namespace psim {

std::vector<draw::Drawing> draw_components(const Chain& chain, std::optional<Role> only) {
  // The builders' readers serve here too. What they add goes into these locals, and they do not warn again.
  TallyPlan plan;
  DataFiles files = chain.files;
  Pools pools;
  int cells = 0;
  std::vector<std::pair<std::string, int>> named_cells;
  BuildContext context{.instances = chain.instances,
                       .scripts = chain.scripts,
                       .gravity = chain.gravity,
                       .quiet = true,
                       .ranges = nullptr,
                       .plan = plan,
                       .files = files,
                       .pools = pools,
                       .mcstas_rules = chain.mcstas_rules,
                       .cells_per_ray = cells,
                       .named_cells = named_cells,
                       .compiled = chain.compiled.get()};
  std::vector<draw::Drawing> drawings(chain.size());
  for (int link = 0; link < chain.size(); ++link) {
    const Instance& instance = chain.instances[link];
    drawings[link].role = instance.type->role;
    if (!instance.type->outline || (only && (instance.type->role != only || instance.type->compiled)))
      continue;
    instance.type->outline({instance, Arguments(context, link), chain.links[link].kernel, chain.pools},
                           drawings[link]);
  }
  return drawings;
}

}  // namespace psim
