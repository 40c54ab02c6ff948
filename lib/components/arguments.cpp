#include "lib/components/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/core/neutron.hpp"
#include "lib/components/volumes/history.hpp"
#include "lib/script/weight_power.hpp"

namespace psim {
namespace {

// Bin numbers are computed in the rays' precision, and a float counts exactly to 2^24.
constexpr double kMaxBins = 16e6;
constexpr double kMaxSlots = 200e6;

kernel::Axis<double> kernel_axis(const AxisLayout& axis) {
  return {axis.low, axis.bins / (axis.high - axis.low), static_cast<double>(axis.bins), false};
}

}  // namespace

std::string show(const script::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return '"' + *text + '"';
  return std::visit([](const auto& number) { return fmt::format("{}", number); }, value);
}

std::size_t Arguments::position_of(std::string_view name) const {
  const ParameterTypes& parameters = instance().type->parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name == name) return i;
  }
  throw std::logic_error(fmt::format("{} does not declare '{}'", instance().type->name, name));
}

double Arguments::number(std::string_view name) const {
  return std::get<double>(argument(name).value.value());
}

Vector Arguments::vector(const std::string& prefix) const {
  return {number(prefix + 'x'), number(prefix + 'y'), number(prefix + 'z')};
}

std::string Arguments::text(std::string_view name) const {
  const std::string& text = std::get<std::string>(argument(name).value.value());
  return names_nothing(text) ? "" : text;
}

bool Arguments::may_differ_from_default(std::string_view name) const {
  if (!given(name)) return false;
  const auto* usual = std::get_if<double>(&instance().type->parameters[position_of(name)].default_value);
  return argument(name).computed || usual == nullptr || number(name) != *usual;
}

void Arguments::refuse(std::string_view name, std::string_view reason) const {
  const Argument& refused = argument(name);
  const std::string value = refused.value ? " = " + show(*refused.value) : "";
  throw InputError(refused.where, fmt::format("{}{}: {}", name, value, reason));
}

void Arguments::refuse(std::string_view reason) const { throw InputError(instance().where, reason); }

void Arguments::require_less(std::string_view low, std::string_view high) const {
  if (number(low) >= number(high))
    refuse(low, fmt::format("it must be less than {} = {}.", high, number(high)));
}

void Arguments::warn(std::string_view message) const {
  if (!context_.quiet) psim::warn(instance().where, message);
}

void Arguments::object_to(std::string_view name, std::string_view reason) const {
  if (!context_.mcstas_rules) refuse(name, reason);
  warn(fmt::format("in {}, {}", name, reason));
}

void Arguments::warn_once(const std::string& message) const {
  // A build after a pilot run may have something new to say.
  const bool is_new = context_.said_once.insert(message).second;
  if (is_new && (!context_.quiet || context_.ranges != nullptr)) psim::warn(instance().where, message);
}

void Arguments::neglect_gravity(std::string_view where) const {
  if (gravity()) warn_once(fmt::format("{} neglects gravity {}.", instance().type->name, where));
}

void Arguments::correct_mcstas(std::string_view difference) const {
  if (!follows_mcstas()) return;
  const ParticleNames names = names_of(has_photons() ? Particle::kXray : Particle::kNeutron);
  warn_once(fmt::format("expect another result than {} {}'s, {}.", names.program, names.version, difference));
}

void Arguments::refuse_what_is_left_out() const {
  for (const ParameterType& parameter : instance().type->parameters) {
    if (!parameter.left_out || !given(parameter.name)) continue;
    const auto* usual_number = std::get_if<double>(&parameter.default_value);
    const auto* usual_text = std::get_if<std::string_view>(&parameter.default_value);
    if (usual_number != nullptr && number(parameter.name) == *usual_number) continue;
    if (usual_text != nullptr && text(parameter.name) == (names_nothing(*usual_text) ? "" : *usual_text))
      continue;
    refuse(parameter.name, fmt::format("psim's {0} does not have this parameter of McStas's. Leave it at its "
                                       "default, or add --use-comp {0}.",
                                       instance().type->name));
  }
}

Vector Arguments::target_by_index(std::string_view name, int places_for_zero) const {
  const std::vector<Instance>& instances = context_.instances;
  auto target = static_cast<std::ptrdiff_t>(index_);
  for (int places = flag(name) ? integer(name) : places_for_zero; places != 0;) {
    const int step = places > 0 ? 1 : -1;
    target += step;
    if (target < 0 || target >= std::ssize(instances)) {
      refuse(name, "no component stands there. Add the target to the instrument, or give its position.");
    }
    if (!instances[target].is_implied) places -= step;
  }
  return placement().to_local(instances[target].placement.origin);
}

Arguments::Output Arguments::add_monitor(MonitorLayout layout) {
  if (layout.name.empty()) layout.name = name();
  layout.component = name();
  // A compiled monitor has obeyed these parameters itself.
  const auto has = [&](std::string_view parameter) {
    return !instance().type->compiled &&
           std::ranges::count(instance().type->parameters, parameter, &ParameterType::name) > 0;
  };
  if (layout.mccode.file.empty() && has("filename")) layout.mccode.file = text("filename");
  if (has("nowritefile") && flag("nowritefile")) layout.mccode.is_written = false;
  double bins = 1;
  for (const AxisLayout& axis : layout.axes) {
    if (!(axis.low < axis.high) || !std::isfinite(axis.high - axis.low)) {
      refuse(fmt::format("the axis '{}' runs from {} to {} {}. Give a lower limit below the upper.",
                         axis.name, axis.low, axis.high, axis.unit));
    }
    bins *= axis.bins;
  }
  if (bins > kMaxBins || static_cast<double>(context_.plan.slots()) + bins > kMaxSlots) {
    refuse(fmt::format("{} bins are too many: a monitor may have {} and an instrument {}. Use an event list.",
                       bins, kMaxBins, kMaxSlots));
  }
  const MonitorLayout& added = context_.plan.add(std::move(layout));
  const auto axis = [&](std::size_t i) {
    return kernel_axis(i < added.axes.size() ? added.axes[i] : AxisLayout{});
  };
  const Output output{{added.tally, axis(0), axis(1)}, added.event_list};
  if (volumes::is_divided_by_history(*this)) volumes::add_history_outputs(*this);
  return output;
}

Arguments::AutomaticRange Arguments::automatic_range() {
  const int id = context_.plan.ranges++;
  if (context_.ranges == nullptr || id >= std::ssize(*context_.ranges)) return {id, std::nullopt};
  return {id, (*context_.ranges)[id]};
}

Arguments::AutomaticRange Arguments::check_of_default_range() {
  context_.plan.default_ranges.insert(context_.plan.ranges);
  return automatic_range();
}

std::optional<double> Arguments::power_of_weight(kernel::UserCell variable) const {
  return script::power_of_weight(context_.scripts, variable.cell, ncount());
}

kernel::UserCell Arguments::uservar(std::string_view name) const {
  const auto found = context_.scripts.find_uservar(text(name));
  if (!found) {
    refuse(name, "no such scalar is among the instrument's uservars." +
                     did_you_mean(text(name), context_.scripts.uservar_names()));
  }
  return {found->cell, found->is_integer};
}

std::optional<kernel::UserCell> Arguments::unwritten_uservar(const std::string& uservar_name) const {
  const auto found = context_.scripts.find_uservar(uservar_name);
  if (!found || context_.scripts.writes_to(*found)) return std::nullopt;
  return kernel::UserCell{found->cell, found->is_integer};
}

std::optional<kernel::UserCell> Arguments::uservar_or_zero(std::string_view name) const {
  if (!follows_mcstas() || context_.scripts.find_uservar(text(name))) return uservar(name);
  object_to(name, "no such scalar is among the USERVARS, so it reads as 0, as in McStas." +
                      did_you_mean(text(name), context_.scripts.uservar_names()));
  return std::nullopt;
}

int Arguments::cells(const std::string& key, int count) {
  for (const auto& [known, first] : context_.named_cells) {
    if (known == key) return first;
  }
  context_.named_cells.emplace_back(key, context_.cells_per_ray);
  context_.cells_per_ray += count;
  return context_.named_cells.back().second;
}

std::optional<Vector> Arguments::origin_of_beam() const {
  for (std::size_t i = index_; i-- > 0;) {
    const Instance& earlier = context_.instances[i];
    const Vector offset = earlier.placement.origin - placement().origin;
    if (!earlier.type->leaves_rays_alone && !earlier.is_switched_off && length(offset) > 0)
      return placement().rotation(offset);
  }
  return std::nullopt;
}

bool Arguments::has_sample_nearby() const {
  return std::ranges::any_of(context_.instances, [&](const Instance& other) {
    return &other != &instance() && other.type->role == Role::kSample && !other.is_switched_off &&
           length(other.placement.origin - placement().origin) < 1;
  });
}

std::vector<std::string> Arguments::names_of_type(std::string_view type) const {
  std::vector<std::string> names;
  for (const Instance& other : context_.instances) {
    if (other.type->name == type) names.push_back(other.name);
  }
  return names;
}

kernel::CompiledLink Arguments::compiled_link() const {
  const Vector down = placement().rotation(Vector{0, -kernel::kEarthGravity, 0});
  const auto acts = [](const Instance& other) {
    return !other.is_switched_off && other.type->role != Role::kMarker;
  };
  const auto next = std::find_if(context_.instances.begin() + static_cast<std::ptrdiff_t>(index_) + 1,
                                 context_.instances.end(), acts);
  const auto rays = static_cast<double>(ncount());
  return {{down.x, down.y, down.z},
          rays,
          1 / rays,
          component_number(),
          context_.magnet_cell,
          next != context_.instances.end() && !next->type->compiled,
          context_.has_changed_weight,
          has_photons()};
}

int Arguments::add_field(const kernel::MagneticField<double>& field) {
  constexpr int kMost = kernel::FieldStack::kMostFields;
  if (std::ssize(context_.fields) == kMost)
    refuse(fmt::format("an instrument may have {} magnetic fields. Use fewer.", kMost));
  context_.fields.push_back(field);
  return static_cast<int>(context_.fields.size()) - 1;
}

}  // namespace psim
