#include "lib/script/program.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/script/compiler.hpp"
#include "lib/script/dead_code.hpp"
#include "lib/script/interpreter.hpp"
#include "lib/script/library.hpp"
#include "lib/script/prelude.hpp"

namespace psim::script {
namespace {

// A setup may write a longer string into a parameter.
constexpr std::size_t kParameterCapacity = 1024;

// Compiles a per-ray script, unless the same has been compiled before.
int entry_for(Contents& contents, const Source& source, const Bindings& bindings,
              const std::vector<std::string>& outputs, bool is_condition) {
  std::string key = is_condition ? "when " : "extend ";
  for (const Binding& binding : bindings)
    key += contents.type_of(binding.value)->name + ' ' + binding.name + ',';
  for (const std::string& output : outputs) key += output + ',';
  key += '\n' + source.text;
  if (const auto known = contents.entry_by_text.find(key); known != contents.entry_by_text.end()) {
    return known->second;
  }
  Compiler compiler(contents, source, {&bindings, &outputs});
  Function function = is_condition ? compiler.compile_condition() : compiler.compile_statements();
  Effects effects = effects_of(contents, function);
  Function live_code = without_dead_code(contents, function);
  contents.entries.push_back(
      {std::move(function), compiler.bindings_read(), std::move(effects), std::move(live_code)});
  return contents.entry_by_text[key] = static_cast<int>(contents.entries.size()) - 1;
}

RayScript bind_entry(Contents& contents, int number, const Bindings& bindings, const Location& where) {
  const Entry& entry = contents.entries[number];
  RayScript script;
  script.entry = number;
  // At least one cell is taken, because its address also tells which component a fault belongs to.
  script.bindings = contents.add_to_heap(std::max<std::int64_t>(std::ssize(entry.bindings), 1), where);
  contents.script_by_bindings[script.bindings] = where;
  for (std::size_t i = 0; i < entry.bindings.size(); ++i) {
    const Cell value = contents.cell_of(bindings[entry.bindings[i]].value, 0, where);
    contents.heap[script.bindings + i] = value;
  }
  const Effects& effects = entry.effects;
  script.uses_spin = (effects.reads & kernel::kSpinCells) != 0;
  script.may_restore = (effects.writes >> kernel::kCellRestoring & 1) != 0;
  script.changes_ray = effects.writes != 0 || !effects.uservars_written.empty() || effects.draws;
  script.prints = effects.prints;
  script.draws = effects.draws;
  script.changes_weight = (effects.writes >> kernel::kCellWeight & 1) != 0;
  script.assigns_weight = entry.function.assigns_weight;
  script.inspects_weight = effects.inspects_weight;
  script.needs_cpu = effects.needs_cpu;
  return script;
}

// Returns whether a function can have left a pointer in shared memory.
bool may_keep_pointers(const Contents& contents, const Function& function) {
  return std::ranges::any_of(function.code, [&](const Instruction& instruction) {
    if (instruction.op == Op::kCall) return !contents.functions[function.lists[instruction.b]].is_library;
    return instruction.op == Op::kStore || instruction.op == Op::kStoreStatic;
  });
}

// Returns the numbers from the pointer to the end of its array.
std::vector<double> numbers_at(const kernel::ScriptMemory& memory, Cell pointer, const Type& element) {
  std::vector<double> numbers;
  while (const Cell* cell =
             memory.readable(kernel::Pointer::from(pointer).advanced(std::ssize(numbers)).cell()))
    numbers.push_back(element.kind == Type::kReal ? cell->real : static_cast<double>(cell->integer));
  return numbers;
}

void add_variable(const Contents& contents, const std::string& name, const Type& type, const Operand& place,
                  Bindings& variables) {
  const std::vector<Cell>& home = place.home == Operand::kStatics ? contents.statics : contents.heap;
  const Cell cell = home[place.cell()];
  if (type.kind == Type::kReal) variables.push_back({name, cell.real});
  if (type.kind == Type::kInteger) variables.push_back({name, std::int64_t{cell.integer}});
  if (type.kind == Type::kPointer && type.holds_characters()) {
    const kernel::ScriptMemory memory = shared_view(contents);
    if (cell.integer != 0 && memory.string_length(cell) >= 0)
      variables.push_back({name, read_string(memory, cell)});
  } else if (type.holds_characters()) {
    std::string text;
    for (int i = 0; i < type.count && home[place.cell() + i].integer != 0; ++i)
      text += static_cast<char>(home[place.cell() + i].integer);
    variables.push_back({name, text});
  }
  for (const Member& member : type.members) {
    Operand part = place;
    part.offset += member.cell;
    if (member.type->cells > 0)
      add_variable(contents, name + '.' + member.name, *member.type, part, variables);
  }
}

}  // namespace

ComponentQuery::ComponentQuery(const Location& place, std::string component_name, std::string parameter_name)
    : InputError(place,
                 "COMP_GETPAR and its kin can stand only in a component's own expressions and scripts"),
      where(place),
      component(std::move(component_name)),
      parameter(std::move(parameter_name)) {}

Program::Program(const Options& options) : contents_(std::make_unique<Contents>(options)) {
  Compiler(*contents_, {std::string(kPreludeTypes), {}}, {nullptr, nullptr, true})
      .compile_setup(contents_->library);
}

Program::Program(Program&&) noexcept = default;
Program& Program::operator=(Program&&) noexcept = default;
Program::~Program() = default;

void Program::define(const std::string& name, const Value& value, const Location& where) {
  if (contents_->globals.names.contains(name)) {
    throw InputError(where, fmt::format("'{}' is declared twice; rename one of the two", name));
  }
  const int cell = contents_->add_static(name, 1, where);
  contents_->statics[cell] = contents_->cell_of(value, kParameterCapacity, where);
  contents_->globals.names[name] = {Symbol::kValue,
                                    Operand::variable(contents_->type_of(value), Operand::kStatics, cell)};
  contents_->defined_outside.insert(name);
  contents_->entry_by_text.clear();
}

void Program::declare_uservar(const Source& declaration) {
  Compiler(*contents_, declaration, {}).compile_uservars();
  contents_->entry_by_text.clear();
}

void Program::run_setup(const Source& source, bool more_follows) {
  Compiler compiler(*contents_, source, {.carried_conditions = &contents_->open_conditions});
  if (!more_follows) require_closed(contents_->open_conditions);
  run_before_rays(*contents_, compiler.compile_setup(contents_->globals));
  contents_->entry_by_text.clear();
}

void Program::add_final_script(const Source& source) {
  contents_->final_scripts.push_back(Compiler(*contents_, source, {}).compile_statements());
}

void Program::run_final_scripts() {
  for (const Function& script : contents_->final_scripts) run_before_rays(*contents_, script);
}

bool Program::shadow_with_uservar(const std::string& name) {
  const auto shared = contents_->globals.names.find(name);
  if (shared == contents_->globals.names.end() || contents_->uservars.names.contains(name)) return false;
  const Operand& variable = shared->second.operand;
  if (!variable.is_variable || variable.is_const || !variable.type->is_number()) return false;
  const int cell = kernel::kRayCells + contents_->uservar_cells++;
  contents_->uservars.names[name] = {Symbol::kValue, Operand::variable(variable.type, Operand::kRay, cell)};
  contents_->uservar_order.push_back(name);
  contents_->entry_by_text.clear();
  return true;
}

void Program::watch_uservar(const std::string& name) {
  contents_->watched_uservars[contents_->uservars.names.at(name).operand.cell()] = name;
  contents_->entry_by_text.clear();
}

bool Program::knows(const std::string& name) const {
  if (contents_->globals.names.contains(name) || contents_->macros.contains(name)) return true;
  return !is_library_call(name) && (contents_->library.names.contains(name) || library_constant(name) ||
                                    library_macro(name, contents_->options.particle) != nullptr);
}

Value Program::evaluate(const Source& expression, const Bindings& bindings, bool wants_whole_number) {
  const auto result = evaluate_or_list(expression, bindings, wants_whole_number);
  if (const auto* value = std::get_if<Value>(&result)) return *value;
  throw InputError(expression.where, "a number or a string is needed here, not an array");
}

std::variant<Value, std::vector<double>> Program::evaluate_or_list(const Source& expression,
                                                                   const Bindings& bindings,
                                                                   bool wants_whole_number) {
  const std::size_t heap_before = contents_->heap.size();
  const Function function =
      Compiler(*contents_, expression, {&bindings}).compile_expression(wants_whole_number);
  const Cell result = run_before_rays(*contents_, function);
  Value value = std::int64_t{result.integer};
  if (function.result->kind == Type::kReal) value = result.real;
  if (function.result->kind == Type::kPointer) {
    const kernel::ScriptMemory memory = shared_view(*contents_);
    if (!function.result->holds_characters()) return numbers_at(memory, result, *function.result->element);
    if (result.integer != 0 && memory.string_length(result) < 0) {
      throw InputError(expression.where, "the string has no closing zero, or was local to a function");
    }
    value = result.integer == 0 ? "" : read_string(memory, result);
  }
  if (contents_->heap.size() > heap_before && !may_keep_pointers(*contents_, function)) {
    contents_->shrink_heap(static_cast<int>(heap_before));
  }
  return value;
}

Bindings Program::variables() const {
  std::multimap<std::pair<int, int>, const std::pair<const std::string, Symbol>*> in_order;
  for (const auto& named : contents_->globals.names) {
    const Operand& place = named.second.operand;
    const bool is_shared = place.home == Operand::kStatics || place.home == Operand::kHeap;
    if (named.second.kind == Symbol::kValue && place.kind == Operand::kObject && is_shared &&
        place.type->cells > 0 && !contents_->uservars.names.contains(named.first))
      in_order.insert({{place.home, place.cell()}, &named});
  }
  Bindings variables;
  for (const auto& [place, named] : in_order)
    add_variable(*contents_, named->first, *named->second.operand.type, named->second.operand, variables);
  return variables;
}

RayScript Program::compile_condition(const Source& expression, const Bindings& bindings) {
  const int number = entry_for(*contents_, expression, bindings, {}, true);
  RayScript script = bind_entry(*contents_, number, bindings, expression.where);
  const Entry& entry = contents_->entries[number];
  const Effects& effects = entry.effects;
  if (effects.reads == 0 && effects.uservars.empty() && !effects.draws && !effects.reads_run &&
      !effects.prints && !effects.exits) {
    try {
      script.constant = Interpreter(*contents_, 0, true).run(entry.function, script.bindings).integer != 0;
    } catch (const RunError& error) {
      throw InputError(error.what());
    }
  }
  return script;
}

RayScript Program::compile_statements(const Source& source, const Bindings& bindings,
                                      const std::vector<std::string>& outputs) {
  return bind_entry(*contents_, entry_for(*contents_, source, bindings, outputs, false), bindings,
                    source.where);
}

int Program::uservar_cells() const { return contents_->uservar_cells; }

std::optional<UserVariable> Program::find_uservar(const std::string& name) const {
  const auto found = contents_->uservars.names.find(name);
  if (found == contents_->uservars.names.end()) return std::nullopt;
  const Operand& variable = found->second.operand;
  if (!variable.is_variable || !variable.type->is_number()) return std::nullopt;
  return UserVariable{variable.cell() - kernel::kRayCells, variable.type->kind == Type::kInteger};
}

std::vector<std::string> Program::uservar_names() const { return contents_->uservar_order; }

bool Program::writes_to(const UserVariable& uservar) const {
  return std::ranges::any_of(contents_->entries, [&](const Entry& entry) {
    return entry.effects.uservars_written.contains(uservar.cell);
  });
}

bool Program::has_fractions() const { return contents_->has_fractions; }

std::optional<std::uint64_t> Program::requested_ncount() const { return contents_->requested_ncount; }

const std::map<std::string, std::string>& Program::written_files() const { return contents_->written_files; }

std::span<const Cell> Program::shared_memory() const {
  const std::lock_guard lock(contents_->joining);
  std::vector<Cell>& joined = contents_->joined_memory;
  std::vector<Cell> current = contents_->statics;
  current[0] = kernel::integer_cell(std::ssize(current));
  current.insert(current.end(), contents_->heap.begin(), contents_->heap.end());
  // The copy is left alone while it is up to date, so that each GPU's thread may hold on to it.
  const auto same = [](Cell a, Cell b) { return a.integer == b.integer; };
  if (!std::ranges::equal(current, joined, same)) joined = std::move(current);
  return joined;
}

std::vector<std::string> names_in(const Source& source) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  const Tokens tokens = tokenize(source.text);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& name = tokens[i].text;
    if (tokens[i].kind != Token::kName || is_keyword(name)) continue;
    const bool is_member = i > 0 && (tokens[i - 1].text == "." || tokens[i - 1].text == "->");
    const bool is_called = i + 1 < tokens.size() && tokens[i + 1].text == "(";
    if (!is_member && !(is_called && is_library_call(name)) && seen.insert(name).second)
      names.push_back(name);
  }
  return names;
}

}  // namespace psim::script
