#include "lib/results/nexus/layout.hpp"

namespace psim::nexus {

void write_search(const hdf5::Group& entry, const Search& search) {
  const hdf5::Group group = entry.group("provenance").add_group("optimization", "NXcollection");
  group.add("expression", search.expression);
  group.add("goal", search.maximizes ? "maximize" : "minimize");
  group.add("seed", static_cast<std::int64_t>(search.seed));
  group.add_array("merit", search.merits);
  if (search.merits.empty()) return;
  write_parameter_table(group.add_group("parameters", "NXcollection"), search.trials);
  if (const auto best = search.best()) group.add("best", static_cast<std::int64_t>(*best));
  if (!search.confirmed) return;
  group.add("confirmed_merit", search.confirmed->value);
  group.add("confirmed_merit_error", search.confirmed->error);
}

std::optional<Search> read_search(const hdf5::Group& entry) {
  if (!entry.group("provenance").has("optimization")) return std::nullopt;
  const hdf5::Group group = entry.group("provenance/optimization");
  Search search;
  search.expression = group.scalar<std::string>("expression");
  search.maximizes = group.scalar<std::string>("goal") == "maximize";
  search.seed = group.scalar<std::int64_t>("seed");
  if (!group.has("parameters")) return search;
  search.trials = read_parameter_table(group.group("parameters"));
  search.merits = group.dataset("merit").read<double>(search.trials.size());
  if (group.has("confirmed_merit"))
    search.confirmed = {group.scalar<double>("confirmed_merit"),
                        group.scalar<double>("confirmed_merit_error")};
  return search;
}

}  // namespace psim::nexus
