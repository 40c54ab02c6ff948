#include "lib/components/volumes/declarations.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "lib/components/catalogue.hpp"
#include "lib/components/volumes/family.hpp"

namespace psim::volumes {

Declarations& declarations_of(const Arguments& arguments) {
  std::shared_ptr<Declarations>& shared = arguments.context().volumes;
  if (!shared) shared = std::make_shared<Declarations>();
  return *shared;
}

const Argument* argument_named(const Instance& instance, std::string_view name) {
  const ParameterTypes& parameters = instance.type->parameters;
  const auto found = std::ranges::find(parameters, name, &ParameterType::name);
  return found == parameters.end() ? nullptr : &instance.arguments[found - parameters.begin()];
}

ComponentType declaring_type(ComponentType type, std::function<void(Arguments&)> declare) {
  type.parameters.push_back(kInitParameter);
  type.leaves_rays_alone = true;
  type.build = [declare = std::move(declare)](Arguments& arguments) {
    if (arguments.instance().asks_each_ray && !arguments.follows_mcstas())
      arguments.refuse(
          "its `when` differs from ray to ray, but it only declares itself. Move that to the master.");
    declare(arguments);
    return arm_kernel();
  };
  return type;
}

bool is_taken_out(const Arguments& arguments) {
  return arguments.instance().is_switched_off && !arguments.follows_mcstas();
}

void require_master(const Arguments& arguments) {
  const auto later = std::span(arguments.context().instances).subspan(arguments.index());
  if (std::ranges::any_of(later, [](const Instance& instance) { return is_master(*instance.type); })) return;
  const char* fault =
      "no Union_master follows it, so no ray meets it. Add one after the last volume and logger.";
  if (!arguments.follows_mcstas()) arguments.refuse(fault);
  arguments.warn(fault);
}

std::vector<std::string> listed_names(const Arguments& arguments, std::string_view parameter) {
  std::vector<std::string> names;
  boost::split(names, arguments.text(parameter), boost::is_any_of(", \t\r\n"));
  std::erase(names, "");
  return names;
}

kernel::Pose<double> pose_within(const Placement& outer, const Placement& inner) {
  constexpr double kRounding = 1e-14;
  const Rotation turn{outer.rotation(inner.rotation.x), outer.rotation(inner.rotation.y),
                      outer.rotation(inner.rotation.z)};
  return {outer.to_local(inner.origin), turn,
          length(turn.x - Vector{1, 0, 0}) > kRounding || length(turn.y - Vector{0, 1, 0}) > kRounding};
}

}  // namespace psim::volumes

namespace psim {

ComponentType union_init_type() {
  return {.name = "Union_init",
          .summary = "An Arm: McStas needs it before all other Union components, and psim does not",
          .build = [](Arguments& /*arguments*/) { return arm_kernel(); },
          .leaves_rays_alone = true};
}

ComponentType union_stop_type() {
  ComponentType type = union_init_type();
  type.name = "Union_stop";
  type.summary = "An Arm: McStas needs it after all other Union components, and psim does not";
  return type;
}

}  // namespace psim
