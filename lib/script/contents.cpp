#include "lib/script/contents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/script/natives.hpp"
#include "lib/script/library.hpp"

namespace psim::script {
namespace {

constexpr std::int64_t kSetupSteps = 2000000000;

int grow(std::vector<Cell>& space, std::int64_t cells, const Location& where) {
  const auto first = static_cast<int>(space.size());
  if (cells < 0 || cells > kernel::kObjectCells || first + cells >= kernel::kSpaceCells) {
    throw InputError(where,
                     fmt::format("no room for {} more values: an array holds at most {}, and all together {}",
                                 cells, kernel::kObjectCells, kernel::kSpaceCells));
  }
  space.resize(first + cells);
  return first;
}

}  // namespace

Program::Contents::Contents(const Options& chosen)
    : options(chosen),
      setup_steps(kSetupSteps),
      ray_steps(kernel::kRaySteps),
      functions(library_functions().size()),
      statics(1) {
  options.plain_c = options.plain_c || options.mcstas_rules;
  const auto add_variable = [&](const std::string& name, const Type* type, const Value& value) {
    const Operand variable = Operand::variable(type, Operand::kStatics, add_static(name, 1, {}));
    statics[variable.cell()] = cell_of(value, 0, {});
    library.names[name] = {Symbol::kValue, variable};
  };
  add_variable("mcseed", types.integer(8), static_cast<std::int64_t>(options.seed));
  add_variable("mcgravitation", types.integer(), std::int64_t{options.gravity ? 1 : 0});
  add_variable("instrument_name", types.string(), options.instrument_name);
  add_variable("instrument_source", types.string(), options.instrument_path);
}

int Contents::add_static(const std::string& name, int cells, const Location& where) {
  const int first = grow(statics, cells, where);
  static_names[first] = name;
  return first;
}

int Contents::add_to_heap(std::int64_t cells, const Location& where) { return grow(heap, cells, where); }

kernel::Pointer Contents::add_string(const std::string& text, std::size_t capacity, const Location& where) {
  const auto cells = static_cast<std::int64_t>(std::max(text.size(), capacity) + 1);
  const int first = add_to_heap(cells, where);
  std::ranges::transform(text, heap.begin() + first, character_cell);
  return {kernel::kHeapSpace, first, static_cast<int>(cells), 0};
}

kernel::Pointer Contents::allocate(std::int64_t cells, const Location& where) {
  const kernel::Pointer block{kernel::kHeapSpace, add_to_heap(cells, where), static_cast<int>(cells), 0};
  if (cells > 0) allocations[block.begin] = {block.size};
  return block;
}

void Contents::release(kernel::Pointer block) {
  const auto found = allocations.find(block.begin);
  if (block.space != kernel::kHeapSpace || found == allocations.end() || found->second.cells != block.size)
    return;
  found->second.is_freed = true;
  while (!allocations.empty()) {
    const auto& [first, last_block] = *allocations.rbegin();
    if (!last_block.is_freed || first + last_block.cells != std::ssize(heap)) return;
    shrink_heap(first);
  }
}

void Contents::shrink_heap(int cells) {
  heap.resize(cells);
  allocations.erase(allocations.lower_bound(cells), allocations.end());
}

const Type* Contents::type_of(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    return types.integer(*whole == static_cast<int>(*whole) ? 4 : 8);
  }
  return std::holds_alternative<double>(value) ? types.real() : types.string();
}

Cell Contents::cell_of(const Value& value, std::size_t string_capacity, const Location& where) {
  if (const auto* real = std::get_if<double>(&value)) return kernel::real_cell(*real);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return kernel::integer_cell(*whole);
  return add_string(std::get<std::string>(value), string_capacity, where).cell();
}

Location Contents::locate(Site site, const Location& script) const {
  const auto number = static_cast<int>(site >> 32);
  Location place =
      below(number == Function::kScript ? script : functions[number].where, static_cast<int>(site));
  place.component = script.component;
  return place;
}

int Contents::refusal(const std::string& message) {
  const auto number = std::ranges::find(refusals, message) - refusals.begin();
  if (number == std::ssize(refusals)) refusals.push_back(message);
  return static_cast<int>(number);
}

}  // namespace psim::script
